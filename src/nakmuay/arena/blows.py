"""Turns the contacts between two fighters into blows. docs/bout.md has the definitions."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import SEGMENTS, SITE_NAMES
from nakmuay.control.controller import Controller
from nakmuay.geometry import length, nearest_on_segment, up_in_frame

CLEAN_SPEED_M_S, CLEAN_TEEP_SPEED_M_S = 3.0, 2.5
SCORING_PARTS = ("head", "trunk", "thigh")
"""A first touch anywhere else is blocked."""
_PARTS_BY_NAME = {
    "head": "head", "neck": "head", "thigh": "thigh", "hand": "glove", "upper_arm": "arm", "forearm": "arm",
    "shin": "shin", "foot": "shin", "toes": "shin",
}  # fmt: skip
PARTS = tuple(
    _PARTS_BY_NAME.get(segment.name.removeprefix("left_").removeprefix("right_"), "trunk")
    for segment in SEGMENTS
)
"""What each segment counts as."""


@dataclass(frozen=True)
class Blow:
    time: float
    """Of the first touch, in seconds since the reset."""
    who: str
    """The corner that threw it: red or blue."""
    technique: str
    limb: str
    """What it was to land with: fist, elbow, knee, shin, instep or sole."""
    where: str
    """On the opponent: head, trunk, thigh, glove, arm or shin."""
    clean: bool
    """If not, it was blocked."""
    speed: float
    """Of the striking site at the first touch, in m/s."""
    impulse: float
    """Given to the opponent by the striking limb, in N·s. It grows for as long as the strike lasts."""
    position: tuple[float, float, float]
    """Of the first touch, in the world."""

    @property
    def blocked(self) -> bool:
        return not self.clean


class BlowCounter:
    """Watches one fighter's strikes against the other, and adds them to `blows`, which has a list a world."""

    def __init__(self, own: Controller, other: Controller, blows: list[list[Blow]]) -> None:
        self._own, self._blows, worlds = own, blows, own.worlds
        starts = [own.view.sensor_columns(f"{site}_blow").start for site in SITE_NAMES]
        self._columns = np.array(starts)[:, None] + np.arange(6)
        self._geoms = np.array([worlds.model.geom(other.view.prefix + part.name).id for part in SEGMENTS])
        self._geom_xpos, self._geom_xquat = worlds.field("geom_xpos"), worlds.field("geom_xquat")

        self.touching, self.spent = np.zeros((2, worlds.count), bool)
        """Whether the limb touched him at the last physics step, and whether its first touch is past."""
        self.position, self.impulse = np.zeros((2, worlds.count, 3))
        self.entry = np.full(worlds.count, -1)
        """Where this strike's blow is in `blows`, if it has made one."""

    def begin(self, ids: Ints) -> None:
        # A limb that already rests on him is leaning, and has to come away before it can land.
        self.touching[ids], self.spent[ids], self.impulse[ids], self.entry[ids] = True, False, 0, -1
        self.position[ids] = self._own.scorer.striker_positions()[ids]

    def after_substep(self, seconds: Floats) -> None:
        own, state, library = self._own, self._own.state, self._own.library
        overdue = state.progress * library.seconds[state.clip] - library.strike_time[state.clip]
        striking = library.strikes[state.clip] & (overdue <= own.settings.strike_window_seconds + 1e-6)
        if not striking.any():
            return
        worlds, position = own.worlds, own.scorer.striker_positions()
        step_seconds = worlds.model.opt.timestep
        sensed = worlds.sensordata[worlds.everyone[:, None], self._columns[library.striker[state.clip]]]
        touching = sensed[:, :3].any(axis=1) & striking
        for world in np.flatnonzero(touching & ~self.touching & ~self.spent).tolist():
            speed = float(length(position[world] - self.position[world])) / step_seconds
            self._first_touch(world, float(seconds[world]), sensed[world, 3:], speed)
        for world in np.flatnonzero(touching & (self.entry >= 0)).tolist():
            self.impulse[world] += sensed[world, :3] * step_seconds
            blows, entry = self._blows[world], self.entry[world]
            blows[entry] = dataclasses.replace(blows[entry], impulse=float(length(self.impulse[world])))
        self.touching[:], self.position[:] = touching, position

    def _first_touch(self, world: int, seconds: float, point: Floats, speed: float) -> None:
        self.spent[world] = True
        own = self._own
        info = own.library.infos[own.state.clip[world]]
        where = self._part_at(world, point)
        limb = str(own.library.limb[own.state.clip[world]])
        clean = where in SCORING_PARTS
        if clean and speed < (CLEAN_TEEP_SPEED_M_S if limb == "sole" else CLEAN_SPEED_M_S):
            return
        self.entry[world] = len(self._blows[world])
        who, (x, y, z) = own.view.prefix.rstrip("/"), point.tolist()
        self._blows[world].append(Blow(seconds, who, info.name, limb, where, clean, speed, 0.0, (x, y, z)))

    def _part_at(self, world: int, point: Floats) -> str:
        """Of the segment whose surface is nearest."""
        radius, half_length = self._own.worlds.model.geom_size[self._geoms, :2].T
        centre = self._geom_xpos[world, self._geoms]
        # A capsule lies along its own z, which is up in the inverse of its frame.
        half = up_in_frame(self._geom_xquat[world, self._geoms] * [1, -1, -1, -1]) * half_length[:, None]
        away = length(nearest_on_segment(point, centre - half, centre + half) - point) - radius
        return PARTS[away.argmin()]
