"""What the report's replay draws from, packed small enough to sit inside the page."""

import base64

import numpy as np
from matplotlib.colors import Colormap

from nakmuay.arrays import Floats
from nakmuay.body.look import GLOW_COLOUR, GLOWS
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import SEGMENTS
from nakmuay.brain.analysis import signals
from nakmuay.brain.analysis.analyse import rest_of
from nakmuay.brain.analysis.signals import Rest, Table, rounded
from nakmuay.brain.analysis.words import layer_label
from nakmuay.brain.joints import JOINTS
from nakmuay.brain.muscles import muscle_groups, muscle_label
from nakmuay.brain.recording import LEAD_TICKS, Recording, Segment
from nakmuay.brain.report import style
from nakmuay.brain.report.frames import segment_cameras, segment_frames
from nakmuay.brain.report.muscle_chart import ACTIVATION_GAMMA
from nakmuay.brain.report.panel import forecast_range, title_of
from nakmuay.control.modes import MODES
from nakmuay.render.matcap import matcap
from nakmuay.render.mesh import merged_meshes
from nakmuay.render.staging import MATERIALS, PARTS, Camera, Stage

_THINGS = [*(segment.name for segment in SEGMENTS), "block", "target"]
_SIDES, _MATCAP_PIXELS = 16, 128
_RASTER_BUDGET_BYTES = 5_000_000
"""A wider network keeps fewer of its ticks in the raster, so that the page stays a sensible size."""

# Whole numbers pack smaller than floats. These are their units.
_VERTEX_M, _POSITION_M, _UNIT = 1e-4, 1e-3, 1 / 32767


def replay_data(recording: Recording, layer: str, lit_above: float) -> Table:
    stage, rests = Stage(), {name: rest_of(recording, name) for name in recording.widths}
    raster_bytes = sum(recording.widths.values()) * sum(len(s.seconds) for s in recording.segments)
    stride = -(-raster_bytes // _RASTER_BUDGET_BYTES)
    return {
        "tickSeconds": TICK_SECONDS,
        "eventTick": LEAD_TICKS,
        "rasterStride": stride,
        "units": {"vertex": _VERTEX_M, "position": _POSITION_M, "rotation": _UNIT},
        "joints": JOINTS,
        "muscles": [muscle_label(name) for name in recording.muscles],
        "muscleGroups": [
            {"label": group.label, "muscles": group.muscles, "rows": group.band_rows}
            for group in muscle_groups(recording.body)
        ],
        "activationGamma": ACTIVATION_GAMMA,
        "modes": MODES,
        "layers": [{"label": layer_label(name), "width": size} for name, size in recording.widths.items()],
        "layer": list(recording.widths).index(layer),
        "forecastRange": forecast_range(recording),
        "colours": {
            "effort": _ramp(style.EFFORT),
            "response": _ramp(style.RESPONSE),
            "activation": _ramp(style.ACTIVATION),
            "glow": GLOW_COLOUR,
        },
        "body": _body(),
        "segments": [_segment(segment, stage, rests, lit_above, stride) for segment in recording.segments],
    }


def _packed(values: Floats, kind: str, unit: float = 1) -> str:
    """Base64 of little-endian whole numbers."""
    limits = np.iinfo(kind)
    whole = np.clip(np.round(np.asarray(values, float) / unit), limits.min, limits.max)
    return base64.b64encode(whole.astype(f"<{kind}").tobytes()).decode()


def _ramp(colours: Colormap) -> str:
    return _packed(colours(np.arange(256), bytes=True), "u1")


def _body() -> Table:
    meshes = merged_meshes((part for part in PARTS if part.segment in _THINGS), _SIDES)
    used = {material for _, material in meshes}
    return {
        "things": len(_THINGS),
        "segments": len(SEGMENTS),
        "bearingDeg": Camera().bearing_deg,
        "elevationDeg": Camera().elevation_deg,
        "matcapPixels": _MATCAP_PIXELS,
        "matcaps": {m.name: _packed(matcap(m, _MATCAP_PIXELS), "u1") for m in MATERIALS if m.name in used},
        "meshes": [
            {
                "thing": _THINGS.index(thing),
                "material": material,
                # The shorts are open at the hem, so their inside shows.
                "twoSided": material == "satin",
                "vertices": _packed(mesh.vertices, "i2", _VERTEX_M),
                "normals": _packed(mesh.normals, "i1", 1 / 127),
                "triangles": _packed(mesh.triangles, "u2"),
            }
            for (thing, material), mesh in meshes.items()
        ],
        "glows": [{"thing": _THINGS.index(g.segment), "at": g.position, "radius": g.radius} for g in GLOWS],
    }


def _segment(segment: Segment, stage: Stage, rests: dict[str, Rest], lit_above: float, stride: int) -> Table:
    frames = segment_frames(segment, stage, 1 / TICK_SECONDS)
    cameras = segment_cameras(frames, stage, 0.9, 1 / TICK_SECONDS)
    # A thing that is out of sight has a rotation of zeros.
    places = np.array(
        [[seen.get(thing, np.zeros((4, 4))) for thing in _THINGS] for seen in map(stage.places, frames)]
    )
    responses = [rest.response(segment.neurons[name][0]) for name, rest in rests.items()]
    shades = segment.tick_activation**ACTIVATION_GAMMA if segment.activation.size else np.zeros(0)
    return {
        "title": title_of(segment),
        "kind": segment.event.kind,
        "ticks": len(frames),
        "positions": _packed(places[..., :3, 3], "i2", _POSITION_M),
        "rotations": _packed(places[..., :2, :3], "i2", _UNIT),
        "lookAt": _packed(np.array([camera.look_at for camera in cameras]), "i2", _POSITION_M),
        "viewHeightM": cameras[0].height_m,
        "effort": _packed(segment.tick_share, "u1", 1 / 255),
        "activation": _packed(shades, "u1", 1 / 255),
        "forecast": rounded(segment.forecast[0]),
        "mode": segment.mode[0].tolist(),
        "layers": [
            {
                "response": _packed(style.brightness(response[::stride], lit_above), "u1", 1 / 255),
                "order": signals.peak_order(response).tolist(),
                "lit": (response > lit_above).sum(axis=1).tolist(),
            }
            for response in responses
        ],
    }
