"""The files that make up the page: the built app, and the data that it needs to run one policy."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nakmuay.arena import aim, arena, blows, disturb, hanging
from nakmuay.body import props, ropes
from nakmuay.body.muscle_names import common_names
from nakmuay.body.muscles import FORCE_PARAMETER, MAX_STRENGTH, MUSCLE_BODIES, Musculature, musculature
from nakmuay.body.ring import Ring
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.servo import DAMPING_SECONDS, MAX_TORQUE_NM, SPARED_RANGES_RAD, STIFFNESS_NM_PER_RAD
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, SEGMENTS, SITE_NAMES
from nakmuay.brain.analysis.analyse import LIT_ABOVE, WINDOW
from nakmuay.brain.analysis.signals import SPREAD_FLOOR
from nakmuay.brain.analysis.silence import COUNTS
from nakmuay.brain.events import SHOVE_N
from nakmuay.brain.legend import chart_settings
from nakmuay.brain.recording import LEAD_TICKS
from nakmuay.control import (
    allocation,
    controller,
    drive,
    flow,
    footwork,
    library,
    modes,
    observation,
    spin,
    strike,
)
from nakmuay.control.muscles import LEG_HINGES
from nakmuay.errors import InputError
from nakmuay.export.muscle_look import muscle_look
from nakmuay.export.page_sparring import corners, sparring_constants, tactics_files
from nakmuay.export.scene_xml import scene_xml
from nakmuay.fighter import _ROOM_FOR_THE_BAG_M
from nakmuay.handle import QUIET_STANCE_SECONDS
from nakmuay.measure.trial import WARM_UP_SECONDS, ticks
from nakmuay.motion import clip
from nakmuay.physics.single import SingleWorld
from nakmuay.policy.drive import DriveSettings
from nakmuay.policy.file import encode_policy
from nakmuay.policy.policy import INPUT_LIMIT, Policy
from nakmuay.render.look_data import look_data
from nakmuay.sparring.tactics import Tactics

APP = Path(__file__).parent.parent / "assets" / "page"
DATA_NAMES = ("scene.xml", "ring.xml", "policy.safetensors", "manifest.json")

PICKS = {
    "servo": ("Servos", "A motor on each hinge"),
    "joint-muscles": ("Pairs", "Two opposing muscles on each hinge"),
    "myoleg26": ("MyoLeg26", "13 real muscles in each leg, and pairs elsewhere"),
    "myoleg80": ("MyoLeg80", "40 real muscles in each leg, and pairs elsewhere"),
    "myoleg26-direct": ("Direct", "MyoLeg26, with the network exciting each muscle by itself"),
}
"""What the body picker can offer: a shipped policy's name -> its label and its description."""


def pick_of(policy: Policy) -> str:
    """The shipped policy that it stands in for."""
    direct = f"{policy.body}-direct"
    return direct if policy.drive.direct and direct in PICKS else policy.body


def page_files(
    policy: Policy, other_bodies: Sequence[str] = (), tactics: Mapping[str, Tactics] | None = None
) -> dict[str, bytes]:
    """Relative URL -> content, for a page of one body. Any static host can serve these from any folder.

    It offers `tactics`, by name, as opponents. Without them it offers the shipped ones.
    """
    tacticians = tactics_files(tactics)
    return app_files() | data_files(policy, other_bodies, tacticians) | tacticians


def app_files() -> dict[str, bytes]:
    if not (APP / "index.html").is_file():
        raise InputError(
            "The page has not been built. Install Node 20 or later, then install nakmuay again "
            "or, in a checkout, run `npm ci` and `npm run build` in web/."
        )
    paths = sorted(path for path in APP.rglob("*") if path.is_file())
    return {path.relative_to(APP).as_posix(): path.read_bytes() for path in paths}


def data_files(
    policy: Policy, other_bodies: Sequence[str] = (), tacticians: Mapping[str, bytes] | None = None
) -> dict[str, bytes]:
    """The picker also offers `other_bodies`, and looks for each one's data files in its `body_folder`."""
    spec = dataclasses.replace(policy.scene, ropes=True).spec()
    model = spec.compile()
    # A policy that the controller cannot run is refused here, with a message, and not in the browser.
    arena.Arena(SingleWorld(model), policy)
    scene, ring, weights = scene_xml(spec, model), ring_xml(policy, policy), encode_policy(policy)
    muscles = musculature(policy.body) if policy.body in MUSCLE_BODIES else Musculature((), None)
    folders = {body: body_folder(body) for body in other_bodies} | {pick_of(policy): ""}
    constants = _constants() | _flow_constants() | _arena_constants() | _prop_constants(policy)
    manifest = {
        "body": policy.body,
        "bodies": [
            {"name": name, "label": label, "description": description, "folder": folders[name]}
            for name, (label, description) in PICKS.items()
            if name in folders
        ],
        "picked": pick_of(policy),
        "corners": corners(tacticians or {}),
        # A compressed response does not tell the progress bar how much it will unpack to.
        "bytes": {"scene": len(scene), "ring": len(ring), "policy": len(weights)},
        "constants": constants | {"muscles": _muscle_constants(muscles)},
        "look": look_data(bare=bool(muscles.names)) | {"muscles": muscle_look(muscles)},
        "brain": chart_settings(policy.body, LIT_ABOVE) | _brain(),
    }
    contents = scene, ring, weights, json.dumps(manifest, separators=(",", ":")).encode()
    return dict(zip(DATA_NAMES, contents, strict=True))


def ring_xml(red: Policy, blue: Policy) -> bytes:
    spec = Ring(red.scene, blue.scene).spec()
    return scene_xml(spec, spec.compile())


def body_folder(body: str) -> str:
    return f"bodies/{body}/"


def _constants() -> dict[str, Any]:
    """Everything that the port would otherwise have to repeat. web/src/manifest.ts has the types."""
    return {
        "tick_seconds": TICK_SECONDS,
        "modes": modes.MODES,
        "transitions": [dataclasses.asdict(transition) for transition in modes.TRANSITIONS],
        "hinges": HINGE_NAMES,
        "sites": SITE_NAMES,
        "max_torque_nm": MAX_TORQUE_NM.tolist(),
        "stiffness_nm_per_rad": STIFFNESS_NM_PER_RAD.tolist(),
        "spared_ranges_rad": SPARED_RANGES_RAD.tolist(),
        "damping_seconds": DAMPING_SECONDS,
        "leg_hinges": LEG_HINGES.tolist(),
        "drive_defaults": dataclasses.asdict(DriveSettings()),
        "hinge_angles": _span(HINGE_ANGLES),
        "hinge_speeds": _span(HINGE_SPEEDS),
        "input_limit": INPUT_LIMIT,
        "columns": {name: _span(columns) for name, columns in clip.COLUMNS.items()},
        "row_width": clip.ROW_WIDTH,
        "point_sites": clip.POINT_SITES,
        "point_bodies": clip.POINT_BODIES,
        "first_sole": clip.SOLES.start,
        "first_ankle": clip.ANKLES.start,
        "head_point": clip.HEAD,
        "pelvis_point": clip.PELVIS,
        "aims": clip.AIMS,
        "aim_left_m": clip.AIM_LEFT_M,
        "gaits": clip.GAITS,
        "weight_n": observation.WEIGHT_N,
        "clock_marks": observation.CLOCK_MARKS,
        "rising_marks": observation.RISING_MARKS,
        "strike_marks_seconds": observation.STRIKE_MARKS_SECONDS,
        "strike_mark_width_seconds": observation.STRIKE_MARK_WIDTH_SECONDS,
        "unreached_m": strike.UNREACHED_M,
        "touch_radius_m": strike.TOUCH_RADIUS_M,
        "coming_back_seconds": strike._COMING_BACK_SECONDS,
        "last_winding_seconds": strike._LAST_WINDING_SECONDS,
        "shove_seconds": disturb.SHOVE_SECONDS,
    }


def _flow_constants() -> dict[str, Any]:
    return {
        "flow": {
            "stalled_spin_rad": controller.STALLED_SPIN_RAD,
            "familiar_turn_rad": spin.FAMILIAR_TURN_RAD,
            "level_vectors": list(spin.LEVEL_VECTORS.items()),
            "stick_a_metre": flow._STICK_A_METRE,
            "stick_range": flow._STICK_RANGE,
            "turn_a_radian": flow._TURN_A_RADIAN,
            "just_landed_share": flow._JUST_LANDED_SHARE,
            "square_enough_rad": flow._SQUARE_ENOUGH_RAD,
            "well_in_range_m": flow._WELL_IN_RANGE_M.tolist(),
            "one_legged_ticks": flow._ONE_LEGGED_TICKS,
            "poise": flow._POISE.tolist(),
            "easy_twist_rad": flow._EASY_TWIST_RAD,
            "slowing_a_radian": flow._SLOWING_A_RADIAN,
            "twists": flow._TWISTS,
            "anchor_gain": flow._ANCHOR_GAIN,
            "foresight_seconds": flow._FORESIGHT_SECONDS,
            "gentle_turn": footwork._GENTLE_TURN,
            "too_fast_to_turn": footwork._TOO_FAST_TO_TURN,
        },
        "rising": {
            "rolling_seconds": clip.ROLLING_SECONDS,
            "risen_pelvis_m": controller._RISEN_PELVIS_M,
            "retry_ticks": controller._RETRY_TICKS,
            "strayed_tilt_rad": controller._STRAYED_TILT_RAD,
            "strayed_sink_m": controller._STRAYED_SINK_M,
        },
        "lifted_m": library._LIFTED_M,
        "stretch_m": library._STRETCH_M,
        "ropes": {
            "half_width_m": ropes.HALF_WIDTH_M,
            "heights_m": ropes.HEIGHTS_M,
            "radius_m": ropes.RADIUS_M,
            "margin_m": footwork._ROPE_MARGIN_M,
            "braking_m": footwork._BRAKING_M,
        },
    }


def _prop_constants(policy: Policy) -> dict[str, Any]:
    return {
        "hanging_props": [
            dataclasses.asdict(prop) | {"lowest_centre": prop.lowest_centre} for prop in policy.scene.hanging
        ],
        "squareness_of_a_kick": hanging._SQUARENESS_OF_A_KICK,
        "near_bag_m": hanging.NEAR_BAG_M,
        "staying_bag_height_m": props.BAG.lowest_centre,
        "room_for_the_bag_m": _ROOM_FOR_THE_BAG_M,
        "cube": {
            "half_size": props.CUBE_HALF_SIZE,
            "parked_damping": props.CUBE_PARKED_DAMPING,
            "flight_seconds": disturb.CUBE_FLIGHT_SECONDS,
            "descent_rad": disturb.CUBE_DESCENT_RAD,
            "standoff_m": disturb.CUBE_STANDOFF_M,
            "lowest_launch_m": disturb.LOWEST_LAUNCH_M,
        },
    }


def _arena_constants() -> dict[str, Any]:
    return {
        "starts": {
            count: [
                {"prefix": prefix, "place": place, "heading": heading} for prefix, place, heading in starts
            ]
            for count, starts in arena._STARTS.items()
        },
        "blown_up_speed": arena.BLOWN_UP_SPEED,
        "aim": {
            "aimed_at": aim._AIMED_AT,
            "body_radius_m": aim.BODY_RADIUS_M,
            "committed_seconds": aim._COMMITTED_SECONDS,
            "foresight_seconds": aim._FORESIGHT_SECONDS,
        },
        "blows": {
            "segments": [segment.name for segment in SEGMENTS],
            "parts": blows.PARTS,
            "scoring_parts": blows.SCORING_PARTS,
            "clean_speed": blows.CLEAN_SPEED_M_S,
            "clean_teep_speed": blows.CLEAN_TEEP_SPEED_M_S,
        },
        "sparring": sparring_constants(),
    }


def _muscle_constants(muscles: Musculature) -> dict[str, Any]:
    return {
        "names": muscles.names,
        "common_names": list(common_names(tuple(muscles.names)).items()),
        "healthy_force_n": [muscles.peak_force_n(name) for name in muscles.names],
        "paired": [HINGE_NAMES.index(hinge.name) for hinge in muscles.paired],
        "max_strength": MAX_STRENGTH,
        "force_parameter": FORCE_PARAMETER,
        "horizon_seconds": allocation.HORIZON_SECONDS,
        "leg_error_nm": allocation.LEG_ERROR_NM.tolist(),
        "step_iterations": allocation.STEP_ITERATIONS,
        "settling_iterations": allocation.SETTLING_ITERATIONS,
        "feeble_nm": allocation._FEEBLE_NM,
        "tiny": allocation._TINY,
        "excitation_an_action": drive.EXCITATION_AN_ACTION,
    }


def _brain() -> dict[str, Any]:
    """The definitions of `nakmuay brain`. The page does its own measuring, so that `play` starts at once."""
    return {
        "spread_floor": SPREAD_FLOOR,
        "counts": COUNTS,
        "settling_ticks": ticks(WARM_UP_SECONDS) + LEAD_TICKS,
        "quiet_ticks": ticks(QUIET_STANCE_SECONDS),
        "response_ticks": WINDOW.stop - WINDOW.start,
        "shove_n": SHOVE_N,
    }


def _span(columns: slice) -> tuple[int, int]:
    return columns.start, columns.stop
