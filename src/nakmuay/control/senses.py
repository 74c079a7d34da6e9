"""What he feels: the body, measured in the frame of his own facing and against the reference."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_SPEEDS, SITE_NAMES
from nakmuay.control.library import points_of
from nakmuay.control.state import ControlState
from nakmuay.geometry import length, nearest_on_segment, quat_difference, quat_yaw, wrap, yawed, yawed_quat
from nakmuay.motion.clip import ANKLES, COLUMNS, POINT_BODIES, POINT_SITES, SOLES
from nakmuay.physics.view import View
from nakmuay.policy.settings import ControlSettings

_LEVEL = np.array([1.0, 1.0, 0.0])


@dataclass(frozen=True)
class Senses:
    facing: Floats
    """The pelvis's yaw less the reference's, in the world."""
    heading_error: Floats
    tilt: Floats
    """The pelvis's roll and pitch away from the reference's, in radians."""
    com_world: Floats
    com_velocity: Floats
    unplanned_velocity: Floats
    """The same less the footwork's steady travel, so that a dash does not feel like a fall."""
    soles_world: Floats
    points: Floats
    """The clip's key points (n, 8, 3), from the spot on the floor under the centre of mass."""
    point_errors: Floats
    angle_errors: Floats
    speed_errors: Floats
    capture_from_middle: Floats
    """The capture point of the unplanned velocity, from midway between the feet."""
    capture_outside: Floats
    """The same, from the nearest point of the line between the feet's centres."""
    imbalance: Floats
    """How much further outside the feet the true capture point is than the reference's, in metres."""
    spacing_error: Floats
    """How far the soles' spacing is from the reference's at the heading he means to keep, in metres."""


def _capture(points: Floats, com_velocity: Floats, settings: ControlSettings) -> tuple[Floats, Floats]:
    feet = (points[:, SOLES, :2] + points[:, ANKLES, :2]) / 2
    capture, left, right = settings.capture_seconds * com_velocity[:, :2], feet[:, 0], feet[:, 1]
    return capture - (left + right) / 2, capture - nearest_on_segment(capture, left, right)


def _by_column(array: Floats) -> Floats:
    """A copy with the worlds side by side in memory, so that NumPy loops over them and not over x, y, z."""
    return np.array(array, order="F")


class Sensing:
    def __init__(self, view: View, settings: ControlSettings) -> None:
        self._view, self._settings = view, settings
        self._site_ids = view.site_ids[[SITE_NAMES.index(name) for name in POINT_SITES]]
        self._body_ids = np.array([view.body_id(name) for name in POINT_BODIES])
        self._com, self._com_velocity = view.sensor_columns("com"), view.sensor_columns("com_velocity")

    def __call__(self, state: ControlState) -> Senses:
        view, worlds, reference = self._view, self._view.worlds, state.reference
        away = quat_difference(
            _by_column(view.qpos[:, 3:7]), _by_column(reference[:, COLUMNS["pelvis_quat"]])
        )
        facing = quat_yaw(away)
        leaning = yawed_quat(away, -facing)

        com = _by_column(worlds.sensordata[:, self._com])
        com_velocity = yawed(_by_column(worlds.sensordata[:, self._com_velocity]), -facing)
        sites, bodies = (
            worlds.site_xpos.take(self._site_ids, axis=1),
            worlds.xpos.take(self._body_ids, axis=1),
        )
        in_world = _by_column(np.concatenate([sites, bodies], axis=1))
        points = yawed(in_world - (com * _LEVEL)[:, None], -facing)
        wanted = _by_column(points_of(reference))
        unplanned = com_velocity - _by_column(state.velocity) * _LEVEL
        from_middle, outside = _capture(points, unplanned, self._settings)
        _, truly_outside = _capture(points, com_velocity, self._settings)
        _, wanted_outside = _capture(
            wanted, _by_column(reference[:, COLUMNS["com_velocity"]]), self._settings
        )
        spacing = yawed(in_world[:, 0, :2] - in_world[:, 1, :2], -state.heading)
        return Senses(
            facing=facing,
            heading_error=wrap(facing - state.heading),
            tilt=np.where(leaning[:, :1] < 0, -2, 2) * leaning[:, 1:3],
            com_world=com,
            com_velocity=com_velocity,
            unplanned_velocity=unplanned,
            soles_world=in_world[:, SOLES],
            points=points,
            point_errors=points - wanted,
            angle_errors=view.qpos[:, HINGE_ANGLES] - reference[:, COLUMNS["angles"]],
            speed_errors=view.qvel[:, HINGE_SPEEDS] - state.reference_speeds,
            capture_from_middle=from_middle,
            capture_outside=outside,
            imbalance=length(truly_outside) - length(wanted_outside),
            spacing_error=length(spacing - wanted[:, 0, :2] + wanted[:, 1, :2]),
        )
