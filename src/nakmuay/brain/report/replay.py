"""What the report's replay plays: each segment's first take. web/src/replay/recording.ts unpacks it."""

import base64
from pathlib import Path

import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import Scene
from nakmuay.body.skeleton import HINGE_ANGLES, POSE, SEGMENTS
from nakmuay.brain.analysis.analyse import rest_of
from nakmuay.brain.analysis.signals import Table, rounded
from nakmuay.brain.analysis.words import layer_label
from nakmuay.brain.legend import chart_settings
from nakmuay.brain.recording import LEAD_TICKS, STEPS_PER_TICK, Recording, Segment
from nakmuay.brain.report.panel import title_of
from nakmuay.control.modes import MODES
from nakmuay.geometry import length
from nakmuay.render.look_data import look_data

BUILT = Path(__file__).parents[2] / "assets" / "replay"
"""Where building web/ puts replay.js and replay.css."""

_LAYER_BUDGET_BYTES = 2_000_000
"""A wider layer keeps only some of its ticks, so that the report stays a sensible size."""


def is_built() -> bool:
    return (BUILT / "replay.js").is_file()


def replay_data(recording: Recording, layer: str, lit_above: float, first: Segment) -> Table:
    """It opens on `first`, when his pose is furthest from the stance."""
    model, ticks = Scene().compile(), sum(len(segment.seconds) for segment in recording.segments)
    strides = {name: -(-width * ticks // _LAYER_BUDGET_BYTES) for name, width in recording.widths.items()}
    rests = {name: rest_of(recording, name) for name in strides}
    angles = first.pose[::STEPS_PER_TICK, HINGE_ANGLES]

    def responses(segment: Segment, name: str) -> str:
        # Bytes from 128 up are exactly the lit neurons, so the replay counts as the tables do.
        z = rests[name].response(segment.neurons[name][0, :: strides[name]]).astype(float)
        return _packed(np.ceil(256 * z / (z + lit_above)) - 1, "u1")

    return {
        "look": look_data(bare=False),
        "charts": chart_settings(recording.body, lit_above),
        "bodies": [segment.name for segment in SEGMENTS],
        "event_tick": LEAD_TICKS,
        "layers": [
            {"label": layer_label(name), "width": width, "stride": strides[name]}
            for name, width in recording.widths.items()
        ],
        "opening": {
            "segment": [segment.event for segment in recording.segments].index(first.event),
            "layer": list(recording.widths).index(layer),
            "tick": int(length(angles - angles[0]).argmax()),
        },
        "segments": [
            _motion(segment, model) | {"responses": [responses(segment, name) for name in strides]}
            for segment in recording.segments
        ],
    }


def _motion(segment: Segment, model: mujoco.MjModel) -> Table:
    data, event = mujoco.MjData(model), segment.event
    bodies, positions, turns = [model.body(each.name).id for each in SEGMENTS], [], []
    for pose in segment.pose[::STEPS_PER_TICK]:
        data.qpos[POSE] = pose
        mujoco.mj_kinematics(model, data)
        positions.append(data.xpos[bodies])
        turns.append(data.xquat[bodies])
    return {
        "title": title_of(segment),
        "event": {key: getattr(event, key) for key in ("kind", "seconds", "newtons", "heading_deg")},
        "target": rounded(segment.target),
        "millimetres": _packed(1000 * np.array(positions), "i2"),
        "quaternions": _packed(32767 * np.array(turns), "i2"),
        "effort": _packed(255 * segment.tick_share, "u1"),
        "activation": _packed(255 * segment.tick_activation, "u1") if segment.activation.size else "",
        "forecast": rounded(segment.forecast[0]),
        "modes": [MODES[mode] for mode in segment.mode[0]],
    }


def _packed(values: Floats, kind: str) -> str:
    """Base64 of little-endian whole numbers."""
    limits = np.iinfo(kind)
    return base64.b64encode(
        np.clip(values.round(), limits.min, limits.max).astype(f"<{kind}").tobytes()
    ).decode()
