"""The network's inputs, block by block. Nothing here depends on where in the world he is."""

from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import HINGES, MASS_KG
from nakmuay.control.library import Library
from nakmuay.control.reference import aim
from nakmuay.control.senses import Senses
from nakmuay.control.spin import frame_turn, in_turned_frame
from nakmuay.control.state import STANCE_CLIP, ControlState
from nakmuay.geometry import clipped, up_in_frame, yawed
from nakmuay.motion.clip import AIM_LEFT_M, COLUMNS, FISTS, SOLES
from nakmuay.physics.view import View
from nakmuay.policy.policy import FIRST_BUTTON, Block

WEIGHT_N = 9.81 * MASS_KG
CLOCK_MARKS, RISING_MARKS = 8, 15
STRIKE_MARKS_SECONDS = (-0.16, -0.08, 0.0, 0.08)
STRIKE_MARK_WIDTH_SECONDS = 0.08
_SOLES_AND_FISTS = slice(COLUMNS["points"].start, COLUMNS["points"].start + 3 * FISTS.stop)

# Name -> (size, typical magnitude). The magnitudes are the normaliser: fixed rather than measured, so
# that every teacher shares one, and a policy can start from another with its inputs' meaning intact.
_BLOCKS = {
    "up": (3, 1.0),
    "tilt": (2, 0.07),
    "height_error": (1, 0.025),
    "heading_error": (1, 0.13),
    "com_velocity": (3, 0.35),
    "com_velocity_error": (3, 0.15),
    "spin_error": (3, 1.0),
    "capture_point": (4, 0.07),
    "angle_errors": (len(HINGES), 0.12),
    "speed_errors": (len(HINGES), 2.0),
    "point_errors": (24, 0.06),
    "sole_heights": (2, 0.04),
    "foot_load": (2, 0.5),
    "correction": (len(HINGES), 0.25),
    "rhythm": (2, 1.0),
    "mode": (3, 0.7),
    "step_phase": (4, 0.7),
    "planned_velocity": (3, 0.5),
    "reference_points": (12, 0.25),
    "reference_spin": (3, 3.0),
    "reference_grounded": (2, 0.7),
    "reference_soon": (19, 0.4),
    "technique_clock": (CLOCK_MARKS + len(STRIKE_MARKS_SECONDS), 0.5),
    "target": (3, 1.0),
    "aim": (3, 1.0),
    "striker_error": (3, 0.05),
    "drift": (2, 0.05),
    "buttons": (0, 0.5),
    "activations": (0, 0.3),
    "aim_ahead": (1, 0.08),
    "held": (1, 0.7),
    "rising": (1 + RISING_MARKS, 0.5),
}
_TECHNIQUE_BLOCKS = ("technique_clock", "target", "aim", "striker_error", "drift", "aim_ahead")
_FLOW_BLOCKS = ("aim_ahead", "held", "rising")


def standard_blocks(buttons: int, direct_muscles: int = 0, flows: bool = False) -> tuple[Block, ...]:
    """A policy that excites `direct_muscles` itself has a correction for each, and feels its activation."""
    sizes = {name: size for name, (size, _) in _BLOCKS.items()} | {"buttons": buttons}
    if direct_muscles:
        sizes |= {"correction": direct_muscles, "activations": direct_muscles}
    else:
        del sizes["activations"]
    return tuple(Block(name, size) for name, size in sizes.items() if flows or name not in _FLOW_BLOCKS)


def typical_magnitudes(blocks: Sequence[Block]) -> Floats:
    return np.concatenate([np.full(block.size, _BLOCKS[block.name][1], np.float32) for block in blocks])


def technique_errors(
    state: ControlState, senses: Senses, view: View, library: Library
) -> tuple[Floats, Floats]:
    """How far the striker (n, 3) and the centre of mass (n, 2) are from where the technique puts them.

    Those places are fixed in the world at the press, and the errors are then turned into his own frame.
    """
    com = state.anchor + yawed(state.reference[:, COLUMNS["com"]][:, :2], state.heading)
    wanted = yawed(state.reference[:, COLUMNS["striker"]], state.heading)
    wanted[:, :2] += com
    striker = view.worlds.site_xpos[view.everyone, view.site_ids[library.striker[state.clip]]] - wanted
    return (
        yawed(striker, -senses.facing) * library.strikes[state.clip, None],
        yawed(senses.com_world[:, :2] - com, -senses.facing) * state.in_technique[:, None],
    )


def observe(state: ControlState, senses: Senses, view: View, library: Library) -> dict[str, Floats]:
    """Every block, by name, each (n, size)."""
    reference, count = state.reference, view.count
    angle = 2 * np.pi * state.progress
    sin, cos = np.sin(angle), np.cos(angle)
    cycle = np.array([sin, cos, 2 * sin * cos, cos * cos - sin * sin]).T
    in_rhythm = (state.clip == STANCE_CLIP) & ~state.surviving
    blocks = {
        "up": up_in_frame(view.qpos[:, 3:7]),
        "tilt": senses.tilt,
        "height_error": senses.com_world[:, 2:] - reference[:, COLUMNS["com"]][:, 2:],
        "heading_error": clipped(senses.heading_error, -1, 1)[:, None],
        "com_velocity": senses.unplanned_velocity,
        "com_velocity_error": senses.com_velocity - reference[:, COLUMNS["com_velocity"]],
        "spin_error": view.qvel[:, 3:6] - reference[:, COLUMNS["pelvis_spin"]],
        "capture_point": np.concatenate([senses.capture_from_middle, senses.capture_outside], axis=1),
        "angle_errors": senses.angle_errors,
        "speed_errors": senses.speed_errors,
        "point_errors": senses.point_errors.reshape(count, -1),
        "sole_heights": np.minimum(senses.points[:, SOLES, 2], 0.3),
        "foot_load": np.minimum(view.foot_load_n / WEIGHT_N, 1.5) - 0.5,
        "correction": state.correction,
        "rhythm": cycle[:, :2] * in_rhythm[:, None],
        "mode": np.array([state.surviving, state.stepping, state.in_technique]).T,
        "step_phase": cycle * state.stepping[:, None],
        "planned_velocity": state.velocity,
        "reference_points": reference[:, _SOLES_AND_FISTS],
        "reference_spin": reference[:, COLUMNS["pelvis_spin"]],
        "reference_grounded": reference[:, COLUMNS["grounded"]] - 1,
        "reference_soon": reference[:, COLUMNS["soon"]],
        "activations": view.activation,
        "held": (
            state.held & (state.progress * library.seconds[state.clip] > library.hold[state.clip] - 0.2)
        )[:, None],
        "rising": _rising_clock(state),
    } | _technique_blocks(state, senses, view, library)
    blocks = in_turned_frame(blocks, frame_turn(state, library))
    return blocks | {"reference_points": blocks["reference_points"] - library.guard[_SOLES_AND_FISTS]}


def _ramps(progress: Floats, marks: int) -> Floats:
    """A clock (n, marks): a row of overlapping ramps, each peaking at its own moment of the clip."""
    return np.maximum(1 - np.abs(progress[:, None] * (marks - 1) - np.arange(marks)), 0)


def _rising_clock(state: ControlState) -> Floats:
    clock = np.zeros((len(state.clip), 1 + RISING_MARKS))
    if (ids := state.rising.nonzero()[0]).size:
        clock[ids, 0], clock[ids, 1:] = 1, _ramps(state.progress[ids], RISING_MARKS)
    return clock


def _technique_blocks(state: ControlState, senses: Senses, view: View, library: Library) -> dict[str, Floats]:
    if not state.in_technique.any():
        sizes = {name: _BLOCKS[name][0] for name in _TECHNIQUE_BLOCKS}
        sizes["buttons"] = len(library.infos) - FIRST_BUTTON
        return {name: np.zeros((view.count, size)) for name, size in sizes.items()}
    striking = library.strikes[state.clip, None]
    since_strike = state.progress * library.seconds[state.clip] - library.strike_time[state.clip]
    strike_marks = (since_strike[:, None] - STRIKE_MARKS_SECONDS) / STRIKE_MARK_WIDTH_SECONDS
    clock = [
        _ramps(state.progress, CLOCK_MARKS) * state.in_technique[:, None],
        np.maximum(1 - np.abs(strike_marks), 0) * striking,
    ]
    striker_error, drift = technique_errors(state, senses, view, library)
    height, aside = aim(state, library, view.everyone)
    return {
        "technique_clock": np.concatenate(clock, axis=1),
        "target": yawed(state.target - senses.com_world, -senses.facing) * striking,
        "aim": np.column_stack([height, aside[:, 1] / AIM_LEFT_M, state.on_prop & striking[:, 0]]),
        "aim_ahead": aside[:, :1],
        "striker_error": striker_error,
        "drift": drift,
        "buttons": state.clip[:, None] == np.arange(FIRST_BUTTON, len(library.infos)),
    }
