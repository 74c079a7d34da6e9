"""The one loop that steps fighters: in play, in training and in every measure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nakmuay.arena.aim import Sights
from nakmuay.arena.blows import Blow, BlowCounter
from nakmuay.arena.disturb import CHEST, SHOVE_SECONDS
from nakmuay.arena.hanging import Hanging
from nakmuay.arrays import Floats, Ints
from nakmuay.body.ring import PREFIXES
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGES
from nakmuay.control import start
from nakmuay.control.command import Command
from nakmuay.control.controller import Controller
from nakmuay.physics.view import View
from nakmuay.physics.worlds import Control, Watcher, Worlds
from nakmuay.policy.policy import Policy

POSE_NOISE_RAD = 0.004
STARTING_GAP_M = 2.0
"""Between two fighters, which is beyond the reach of any strike."""
BLOWN_UP_SPEED = 1e4
"""In m/s or rad/s. MuJoCo only objects at 1e10, by when a world may have given several ticks of nonsense."""

# For each number of fighters: the prefix of each one's names, where he starts, and which way he faces.
_STARTS = {
    1: [("", (0.0, 0.0), 0.0)],
    2: [(PREFIXES[0], (-STARTING_GAP_M / 2, 0.0), 0.0), (PREFIXES[1], (STARTING_GAP_M / 2, 0.0), math.pi)],
}


@dataclass
class _Shove:
    body: Ints
    """(worlds,)"""
    force: Floats
    """(worlds, 3)"""
    seconds_left: float


class Arena:
    """One fighter for worlds of a `Scene`, or two for worlds of a `Ring`. Reset it before the first step.

    `ids` are always worlds, and `fighter` is 0 or, for blue, 1.
    """

    def __init__(self, worlds: Worlds, *policies: Policy, counts_blows: bool = True) -> None:
        self.worlds, self._starts = worlds, _STARTS[len(policies)]
        self.controllers = tuple(
            Controller(policy, View(worlds, prefix))
            for policy, (prefix, _, _) in zip(policies, self._starts, strict=True)
        )
        self.controller = self.controllers[0]
        self.seconds = np.zeros(worlds.count)
        self.falls = np.zeros((worlds.count, len(policies)), int)
        self.blows: list[list[Blow]] = [[] for _ in range(worlds.count)]
        """This, `seconds` and `falls` count from each world's reset."""
        self.diverged = np.zeros(worlds.count, bool)
        """As of the last tick. It counts as a fall."""
        pairs = [self.controllers, self.controllers[::-1]] if len(policies) == 2 else []
        self._counters = [BlowCounter(own, other, self.blows) for own, other in pairs if counts_blows]
        self.hanging = Hanging(self.controller) if worlds.model.nmocap else None
        self._sights = [Sights(own, other, None) for own, other in pairs]
        self._sights += [Sights(self.controller, None, self.hanging)] if self.hanging else []
        self._pelvises = [controller.view.body_id("pelvis") for controller in self.controllers]
        self._shoves: list[_Shove] = []

    def reset(self, ids: Ints, random: np.random.Generator, noise_rad: float = POSE_NOISE_RAD) -> None:
        """Stand the fighters up, each in a random phase of the rhythm and with a little noise in his pose."""
        noises, phases = [], []
        for controller in self.controllers:
            noises.append(random.normal(0, noise_rad, (len(ids), len(HINGES))))
            phases.append(random.random(len(ids)) * controller.rhythm_rate)
        self.stand(ids, phases, noises)

    def stand(self, ids: Ints, phases: Sequence[Floats], noises: Sequence[Floats] | None = None) -> None:
        """The same, given each fighter's phases (n,), from 0 to 1, and the noise in his angles (n, 48)."""
        self.worlds.reset(ids)
        self.seconds[ids], self.falls[ids], self.diverged[ids] = 0, 0, False
        for shove in self._shoves:
            shove.force[ids] = 0
        if self.hanging:
            self.hanging.bag_stays[ids] = False
        for world in ids if self._counters else ():
            self.blows[world].clear()
        for controller, phase, (_, _, heading) in zip(self.controllers, phases, self._starts, strict=True):
            start.start_in_stance(controller, ids, phase, heading)
        self._pose(ids, noises)

    def start_midway(self, striking: Ints, progress: Floats, walking: Ints) -> None:
        """Straight after a reset and a command: begin `progress` through the technique, or at full stride."""
        controller = self.controller
        too_late = start.start_in_technique(controller, striking, progress)
        if self.hanging and too_late.size:
            self.hanging.remove_bag(too_late)
            self.hanging.hang_for_strikes(too_late)
        start.start_in_walk(controller, walking)
        self._pose(np.union1d(striking, walking), None)
        controller.scorer.state.position[striking] = controller.scorer.striker_positions()[striking]

    def start_on_the_floor(self, rising: Ints, progress: Floats, lying: Ints, roll: Floats) -> None:
        """Straight after a reset: begin `progress` through getting up, or lying at `roll` from face down."""
        start.start_in_rising(self.controller, rising, progress)
        start.start_lying(self.controller, lying, roll)
        self._pose(rising, None)
        self.worlds.forward(lying)
        self.controller.sense()

    def command(self, ids: Ints, command: Command, fighter: int = 0) -> None:
        controller, state = self.controllers[fighter], self.controllers[fighter].state
        controller.command(ids, replace(command, target=None))
        if self._sights:
            self._sights[fighter].note(ids, replace(command, target=None))
        if command.button is not None:
            if self._sights:
                self._sights[fighter].follow()
            self._began_techniques(fighter, controller.start_presses(ids))
        elif command.on_prop is not None and self.hanging:
            self.hanging.hang_for_strikes(ids)
        if command.target is not None:
            controller.command(ids, Command(target=command.target))
            if self._sights:
                self._sights[fighter].note(ids, Command(target=command.target))
            if self.hanging:
                self.hanging.hang_for_strikes(ids[(state.on_prop & state.in_technique)[ids]])

    def shove(
        self, force: Floats, seconds: float = SHOVE_SECONDS, fighter: int = 0, segment: Ints | int = CHEST
    ) -> None:
        """Push him with `force` (worlds, 3), in newtons, from the next tick on, on one of `SEGMENTS`."""
        body = np.broadcast_to(self._pelvises[fighter] + segment, self.worlds.count)
        self._shoves.append(_Shove(body, np.array(force, float), seconds))

    def step(self, *actions: Floats, watcher: Watcher | None = None) -> None:
        """Advance one tick, with each fighter's action (worlds, actions)."""
        worlds, controllers = self.worlds, self.controllers
        were_down = [controller.state.down.copy() for controller in controllers]
        controls = [each.before_physics(action) for each, action in zip(controllers, actions, strict=True)]
        callers_forces = worlds.xfrc_applied.copy() if self._shoves else None
        self._apply_shoves()
        try:
            worlds.step(_joined(controls), self._watching(watcher))
        finally:
            if callers_forces is not None:
                worlds.xfrc_applied[:] = callers_forces
        self.seconds += TICK_SECONDS

        # MuJoCo restarts a world that blows up, which must not pass for standing.
        self.diverged[:] = worlds.diverged() | ~(np.abs(worlds.qvel).max(axis=1) < BLOWN_UP_SPEED)
        for fighter, controller in enumerate(controllers):
            if self._sights:
                self._sights[fighter].follow()
            self._began_techniques(fighter, controller.after_physics())
            controller.state.down[:] |= self.diverged
            self.falls[:, fighter] += controller.state.down & ~were_down[fighter]

    def arrays(self) -> dict[str, Floats]:
        """The live arrays that the fighters remember things in, by name, with one row a world.

        With `worlds.saved_state()` they say what happens next, once any shove is over.
        """
        named = {"foot_load_n": self.worlds.foot_load_n}
        for fighter, controller in enumerate(self.controllers):
            parts = {"control": controller.state, "strike": controller.scorer.state}
            parts |= {"blow": self._counters[fighter]} if self._counters else {}
            parts |= {"sights": self._sights[fighter]} if self._sights else {}
            for part, owner in (parts | ({"hanging": self.hanging} if self.hanging else {})).items():
                public = {name: array for name, array in vars(owner).items() if not name.startswith("_")}
                named |= {f"{controller.view.prefix}{part}.{name}": array for name, array in public.items()}
        return named

    def refresh(self) -> None:
        """Call after writing to `arrays` or to the worlds' state."""
        self.worlds.forward(self.worlds.everyone)
        for controller in self.controllers:
            controller.sense()

    def copied_into(self, worlds: Worlds, ids: Ints) -> "Arena":
        """An arena on new batched `worlds`, each an exact copy of one of `ids` here. An id may repeat."""
        copy = Arena(worlds, *(controller.policy for controller in self.controllers))
        worlds.saved_state()[:] = self.worlds.saved_state()[ids]
        copy._remember(self._memory(ids))
        copy.refresh()
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of a live array is a dead one, so a twin is built afresh on a twin of the worlds.
        policies = (controller.policy for controller in self.controllers)
        senses = [controller.senses for controller in self.controllers]
        return Arena, (self.worlds, *policies), (self._memory(self.worlds.everyone), senses)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        memory, senses = state
        self._remember(memory)
        for controller, sensed in zip(self.controllers, senses, strict=True):
            controller.senses = sensed

    def _records(self) -> dict[str, Floats]:
        return self.arrays() | {"seconds": self.seconds, "falls": self.falls, "diverged": self.diverged}

    def _memory(self, ids: Ints) -> tuple[Any, ...]:
        return (
            {name: array[ids] for name, array in self._records().items()},
            [_Shove(shove.body[ids], shove.force[ids], shove.seconds_left) for shove in self._shoves],
            [list(self.blows[world]) for world in ids],
        )

    def _remember(self, memory: tuple[Any, ...]) -> None:
        arrays, self._shoves, self.blows[:] = memory
        for name, live in self._records().items():
            live[:] = arrays[name]

    def _pose(self, ids: Ints, noises: Sequence[Floats] | None) -> None:
        for fighter, (controller, (_, place, _)) in enumerate(
            zip(self.controllers, self._starts, strict=True)
        ):
            start.pose_as_reference(controller, ids, np.array(place), noises[fighter] if noises else 0.0)
        for controller in self.controllers:
            controller.drive.begin(ids)
        self.worlds.forward(ids)
        for controller in self.controllers:
            controller.sense()

    def _began_techniques(self, fighter: int, ids: Ints) -> None:
        if not ids.size:
            return
        if self._sights:
            self._sights[fighter].begin(ids)
        if self.hanging:
            self.hanging.hang_for_strikes(ids)
        if self._counters:
            self._counters[fighter].begin(ids)

    def _apply_shoves(self) -> None:
        """A shove that ends within the tick is spread over it, so that its impulse is exact."""
        for shove in self._shoves:
            self.worlds.xfrc_applied[self.worlds.everyone, shove.body, :3] += shove.force * min(
                1, shove.seconds_left / TICK_SECONDS
            )
            shove.seconds_left -= TICK_SECONDS
        self._shoves = [shove for shove in self._shoves if shove.seconds_left > 1e-9]

    def _watching(self, watcher: Watcher | None) -> Watcher | None:
        """None where nobody watches, since the physics then takes the whole tick in one call."""
        controller, steps = self.controller, 0
        on_prop = (
            controller.scorer.feels_touch and (controller.state.on_prop & controller.state.in_technique).any()
        )
        counters = [
            counter
            for counter, own in zip(self._counters, self.controllers, strict=False)
            if own.state.in_technique.any()
        ]
        if not (on_prop or counters):
            return watcher

        def watch() -> None:
            nonlocal steps
            if on_prop:
                controller.scorer.after_substep(controller.state)
            for counter in counters:
                counter.after_substep(self.seconds + steps * self.worlds.model.opt.timestep)
            steps += 1
            if watcher:
                watcher()

        return watch


def _joined(controls: Sequence[Control]) -> Control:
    if len(controls) == 1:
        return controls[0]

    def side_by_side() -> Floats:
        return np.concatenate([control() if callable(control) else control for control in controls], axis=1)

    return side_by_side if any(map(callable, controls)) else side_by_side()
