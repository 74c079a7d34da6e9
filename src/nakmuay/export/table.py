"""A routine as CSV: one row for each physics step, with the unit in each column's name."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats
from nakmuay.body.scene import PLAY_HZ
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, SIDES
from nakmuay.control.drive import MuscleDrive
from nakmuay.export.routine import play
from nakmuay.fighter import Fighter
from nakmuay.measure.metabolism import BASAL_W, Calorimeter
from nakmuay.measure.reactions import Reactions


@dataclass(frozen=True)
class _Columns:
    names: Sequence[str]
    read: Callable[[], ArrayLike]
    of_state: bool = False
    """After a step the state has moved on, while all else still describes the moment that the step began."""


def encode_csv(fighter: Fighter, names: Sequence[str], on: str) -> bytes:
    """Simulate the techniques. Times are those of an animation of the same routine."""
    reactions = Reactions(fighter.model, fighter.data)
    # New columns go last, for programs that read by position.
    groups = _body_columns(fighter, reactions) + _muscle_columns(fighter)
    groups += _load_columns(fighter, reactions) + _power_columns(fighter)
    rows = []
    play(fighter, names, on, lambda presses: rows.append(np.hstack([presses, *(g.read() for g in groups)])))
    steps = np.array(rows)
    of_state = [False, *(group.of_state for group in groups for _ in group.names)]
    values = np.column_stack([np.arange(len(steps) - 1) / PLAY_HZ, np.where(of_state, steps[:-1], steps[1:])])
    header = ",".join(["time (s)", "presses (count)", *(name for group in groups for name in group.names)])
    text = io.BytesIO()
    # Adding zero turns -0 into 0.
    np.savetxt(text, values + 0.0, "%.7g", ",", header=header, comments="")
    return text.getvalue()


def _body_columns(fighter: Fighter, reactions: Reactions) -> list[_Columns]:
    data, feet = fighter.data, [name for side in SIDES for name in _axes(f"{side}_ground_force", "N")]
    com, com_velocity = data.sensor("com").data, data.sensor("com_velocity").data
    return [
        _Columns(_axes("com", "m"), lambda: com),
        _Columns(_axes("com_velocity", "m/s"), lambda: com_velocity),
        _Columns(feet, lambda: reactions.on_feet().force_n.ravel()),
        _Columns(_axes("total_ground_force", "N"), reactions.from_floor_n),
        _Columns(_axes("pelvis", "m") + _axes("pelvis_quat", "1", "wxyz"), lambda: data.qpos[:7], True),
        _Columns(_each(HINGE_NAMES, "angle (rad)"), lambda: data.qpos[HINGE_ANGLES], True),
        _Columns(_each(HINGE_NAMES, "speed (rad/s)"), lambda: data.qvel[HINGE_SPEEDS], True),
        _Columns(_each(HINGE_NAMES, "torque (Nm)"), lambda: data.qfrc_actuator[HINGE_SPEEDS]),
    ]


def _muscle_columns(fighter: Fighter) -> list[_Columns]:
    drive, data, names = fighter.controller.drive, fighter.data, list(fighter.activations)
    if not isinstance(drive, MuscleDrive):
        return []
    muscles = drive.muscles
    return [
        _Columns(_each(names, "activation (0-1)"), lambda: data.act, True),
        _Columns(
            _each(names, "fibre_length (m)"), lambda: muscles.fibre_lengths()[0] * muscles.optimal_length_m
        ),
        # A pair has a lever, but no path.
        _Columns(_each(names[muscles.legs], "path_length (m)"), lambda: data.actuator_length[muscles.legs]),
        # MuJoCo counts a pull as negative.
        _Columns(_each(names, "force (N)"), lambda: -data.actuator_force),
    ]


def _load_columns(fighter: Fighter, reactions: Reactions) -> list[_Columns]:
    def under_feet() -> Floats:
        ground = reactions.on_feet()
        return np.append(ground.centre_m[:, :2], ground.free_moment_nm[:, 2])

    centres = [name for side in SIDES for name in _axes(f"{side}_cop", "m", "xy")]
    return [
        _Columns(["fallen (0-1)"], lambda: fighter.controller.state.down),
        _Columns(_axes("bag_force", "N"), reactions.on_prop_n),
        _Columns(centres + _each(SIDES, "free_moment (Nm)"), under_feet),
        # Not `_limit_torque`, which a program that picks the hinges' torques by their ending would take too.
        _Columns(_each(HINGE_NAMES, "limit_load (Nm)"), reactions.from_limits_nm),
    ]


def _power_columns(fighter: Fighter) -> list[_Columns]:
    drive = fighter.controller.drive
    if not isinstance(drive, MuscleDrive):
        return []
    meter = Calorimeter(drive.muscles, fighter.body)

    def read() -> Floats:
        each_w = meter.read()[0].sum(axis=1)
        return np.append(BASAL_W + each_w.sum(), each_w)

    return [_Columns(["metabolic_power (W)", *_each(list(fighter.activations), "metabolic_power (W)")], read)]


def _axes(name: str, unit: str, axes: str = "xyz") -> list[str]:
    return [f"{name}_{axis} ({unit})" for axis in axes]


def _each(names: Sequence[str], quantity: str) -> list[str]:
    return [f"{name}_{quantity}" for name in names]
