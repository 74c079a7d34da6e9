"""Scores each strike: how near and how fast it passed the target, and what it did to the bag."""

from dataclasses import dataclass, fields

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.library import Library
from nakmuay.control.state import ControlState
from nakmuay.geometry import length, nearest_on_segment
from nakmuay.physics.view import View
from nakmuay.policy.settings import ControlSettings

UNREACHED_M = 9.0
TOUCH_RADIUS_M = 0.1
_COMING_BACK_SECONDS, _LAST_WINDING_SECONDS = 0.15, 0.1


@dataclass(frozen=True)
class StrikeResult:
    technique: str
    hit: bool
    miss: float
    """Metres from the target: of the striking site as it passed, or of the first touch on a prop."""
    speed: float
    """Of the striking site at that moment, in m/s."""
    peak_speed: float
    impulse: float
    """Given to the prop by the striking limb, in N·s."""


@dataclass(frozen=True)
class StrikeState:
    """The latest strike in each world."""

    clip: Ints
    on_prop: Mask
    outward: Mask
    """Whether it is still on its first way out."""
    position: Floats
    """Of the striking site, at the last tick."""
    off_target: Floats
    """From the target to its nearest pass so far."""
    miss: Floats
    speed: Floats
    peak_speed: Floats
    substep_position: Floats
    touched: Mask
    touch_miss: Floats
    touch_speed: Floats
    impulse: Floats

    @staticmethod
    def zeros(count: int) -> "StrikeState":
        kinds = {"clip": int, "on_prop": bool, "outward": bool, "touched": bool}
        vectors = ("position", "off_target", "substep_position", "impulse")
        names = (field.name for field in fields(StrikeState))
        return StrikeState(
            *(np.zeros((count, 3) if n in vectors else count, kinds.get(n, float)) for n in names)
        )


class StrikeScorer:
    def __init__(self, view: View, library: Library, settings: ControlSettings) -> None:
        self._view, self._library, self._settings = view, library, settings
        worlds = view.worlds
        self.state = StrikeState.zeros(worlds.count)
        self.just_ended = np.zeros(worlds.count, bool)
        # The training scene has no touch sensors: there, every strike is scored as if in the air.
        sensors = {worlds.model.sensor(index).name for index in range(worlds.model.nsensor)}
        names = [
            f"{info.strike.prop}_{info.strike.striker}_touch" if info.strike else "" for info in library.infos
        ]
        self.feels_touch = not sensors.isdisjoint(names)
        starts = [worlds.sensor_columns(name).start if name in sensors else 0 for name in names]
        self._touch_columns = np.array(starts)[:, None] + np.arange(6)

    def clear(self, ids: Ints) -> None:
        for array in vars(self.state).values():
            array[ids] = 0

    def begin(self, control: ControlState, ids: Ints) -> None:
        score, clip = self.state, control.clip[ids]
        self.clear(ids)
        score.clip[ids], score.on_prop[ids] = clip, control.on_prop[ids]
        score.outward[ids], score.miss[ids] = self._library.strikes[clip], UNREACHED_M
        score.position[ids] = score.substep_position[ids] = self.striker_positions()[ids]

    def striker_positions(self) -> Floats:
        view = self._view
        return view.worlds.site_xpos[view.everyone, view.site_ids[self._library.striker[self.state.clip]]]

    def after_tick(self, control: ControlState) -> None:
        score, library, settings = self.state, self._library, self._settings
        self.just_ended[:] = False
        if not score.outward.any():
            return
        position = self.striker_positions()
        speed = length(position - score.position) / TICK_SECONDS
        off_target = nearest_on_segment(control.target, score.position, position) - control.target
        miss = length(off_target)
        overdue = control.progress * library.seconds[score.clip] - library.strike_time[score.clip]
        # A limb that starts near its target and draws back has not passed it.
        winding_up = overdue < -settings.strike_window_seconds - 1e-6
        if settings.flow:
            # Nor has one that is still coming back from the last strike, or dipping for an uppercut.
            winding_up |= control.progress * library.seconds[score.clip] < _COMING_BACK_SECONDS
            winding_up |= overdue < -_LAST_WINDING_SECONDS - 1e-6
        winding_up &= control.clip == score.clip
        nearer = score.outward & (winding_up | (miss < score.miss - 1e-9))
        score.miss[nearer], score.speed[nearer] = miss[nearer], speed[nearer]
        score.off_target[nearer] = off_target[nearer]
        score.peak_speed[:] = np.maximum(score.peak_speed, speed * score.outward)
        score.position[:] = position

        passed = ~nearer & (score.miss < settings.passing_distance_m)
        late = overdue > settings.strike_window_seconds + 1e-6
        self.just_ended[:] = score.outward & (passed | late | (control.clip != score.clip))
        score.outward[self.just_ended] = False

    def after_substep(self, control: ControlState) -> None:
        """Watch for the striking limb's touch on its prop."""
        score, worlds = self.state, self._view.worlds
        sensed = worlds.sensordata[worlds.everyone[:, None], self._touch_columns[score.clip]]
        force = sensed[:, :3] * (score.on_prop & control.in_technique)[:, None]
        position = self.striker_positions()
        first = score.outward & ~score.touched & force.any(axis=1)
        if first.any():
            score.touched[first] = True
            score.touch_miss[first] = length(sensed[:, 3:] - control.target)[first]
            score.touch_speed[first] = (
                length(position - score.substep_position)[first] / worlds.model.opt.timestep
            )
        score.impulse[:] += force * worlds.model.opt.timestep
        score.substep_position[:] = position

    def result(self, world: int) -> StrikeResult | None:
        """The latest strike so far, or None if the latest technique was not one."""
        score, clip = self.state, self.state.clip[world]
        strike = self._library.infos[clip].strike
        if strike is None:
            return None
        miss, speed, radius = score.miss[world], score.speed[world], strike.radius
        if score.touched[world]:
            miss, speed, radius = score.touch_miss[world], score.touch_speed[world], TOUCH_RADIUS_M
        reached = score.touched[world] or not (score.on_prop[world] and self.feels_touch)
        return StrikeResult(
            technique=self._library.infos[clip].name,
            hit=bool(reached and miss <= radius and speed >= strike.speed),
            miss=float(miss),
            speed=float(speed),
            peak_speed=float(max(score.peak_speed[world], speed)),
            impulse=float(length(score.impulse[world])),
        )
