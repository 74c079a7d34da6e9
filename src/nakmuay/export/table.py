"""A routine as CSV: one row for each physics step, with the unit in each column's name."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats
from nakmuay.body.scene import PLAY_HZ
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, SIDES
from nakmuay.control.drive import MuscleDrive
from nakmuay.export.routine import play
from nakmuay.fighter import Fighter


@dataclass(frozen=True)
class _Columns:
    names: Sequence[str]
    read: Callable[[], ArrayLike]
    of_state: bool = False
    """After a step the state has moved on, while all else still describes the moment that the step began."""


def encode_csv(fighter: Fighter, names: Sequence[str], on: str) -> bytes:
    """Simulate the techniques. Times are those of an animation of the same routine."""
    groups = _body_columns(fighter) + _muscle_columns(fighter)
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


def _body_columns(fighter: Fighter) -> list[_Columns]:
    data, supports = fighter.data, [*(f"{side}_ground_force" for side in SIDES), "total_ground_force"]
    com, com_velocity = data.sensor("com").data, data.sensor("com_velocity").data
    return [
        _Columns(_axes("com", "m"), lambda: com),
        _Columns(_axes("com_velocity", "m/s"), lambda: com_velocity),
        _Columns([name for support in supports for name in _axes(support, "N")], _ground_forces(fighter)),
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


def _ground_forces(fighter: Fighter) -> Callable[[], Floats]:
    """What gives the floor's force on each foot, and on all of him, which is more when he has fallen."""
    model, data = fighter.model, fighter.data
    floor = model.geom("floor").id
    feet = [
        np.isin(model.geom_bodyid, [model.body(f"{side}_{part}").id for part in ("foot", "toes")])
        for side in SIDES
    ]
    counted = np.array([*feet, model.body_rootid[model.geom_bodyid] == model.body("pelvis").id])

    def read() -> Floats:
        contacts, forces_n, wrench = data.contact, np.zeros((len(counted), 3)), np.zeros(6)
        # A plane is always a contact's first geom, and the force is the one on the second.
        for index in np.flatnonzero(contacts.geom1 == floor).tolist():
            mujoco.mj_contactForce(model, data, index, wrench)
            forces_n[counted[:, contacts.geom2[index]]] += wrench[:3] @ contacts.frame[index].reshape(3, 3)
        return forces_n.ravel()

    return read


def _axes(name: str, unit: str, axes: str = "xyz") -> list[str]:
    return [f"{name}_{axis} ({unit})" for axis in axes]


def _each(names: Sequence[str], quantity: str) -> list[str]:
    return [f"{name}_{quantity}" for name in names]
