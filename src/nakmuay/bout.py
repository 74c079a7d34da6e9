"""Two fighters in one scene, for use from Python."""

import mujoco
import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arena.blows import Blow
from nakmuay.body.ring import CORNERS, Ring
from nakmuay.errors import require_choice, require_count
from nakmuay.fighter import PolicySource, policy_for
from nakmuay.handle import ONLY_WORLD, FighterHandle
from nakmuay.physics.single import SingleWorld
from nakmuay.physics.worlds import Watcher
from nakmuay.sparring.scripts import SCRIPTS, Corner

DECISION_TICKS = 5
"""A corner is asked ten times a second."""


class Bout:
    """Red and blue at 500 Hz. They start face to face on the x axis, out of range.

    `red` and `blue` say who decides: None (you do), a shipped script's name, or a function of
    `(me, opponent)` that commands `me`.
    """

    def __init__(
        self,
        red: str | Corner | None = None,
        blue: str | Corner | None = None,
        seed: int = 0,
        *,
        red_policy: PolicySource = None,
        blue_policy: PolicySource = None,
        red_body: str | None = None,
        blue_body: str | None = None,
    ) -> None:
        self._deciders = [
            who if who is None or callable(who) else require_choice(f"script for {corner}", who, SCRIPTS)
            for corner, who in zip(CORNERS, (red, blue), strict=True)
        ]
        policies = policy_for(red_policy, red_body), policy_for(blue_policy, blue_body)
        self._world = SingleWorld(Ring(*(policy.scene for policy in policies)).compile())
        self._arena = Arena(self._world, *policies)
        self.red, self.blue = FighterHandle(self._arena, 0), FighterHandle(self._arena, 1)
        self._random = np.random.default_rng()
        self.reset(seed)

    @property
    def model(self) -> mujoco.MjModel:
        return self._world.model

    @property
    def data(self) -> mujoco.MjData:
        return self._world.data

    @property
    def blows(self) -> tuple[Blow, ...]:
        """Every blow since the reset, clean or blocked, in the order that they landed."""
        return tuple(self._arena.blows[0])

    @property
    def score(self) -> dict[str, int]:
        """Corner -> the clean blows that it has landed."""
        return {corner: sum(blow.clean and blow.who == corner for blow in self.blows) for corner in CORNERS}

    @property
    def over(self) -> bool:
        """Whether one of them is down and cannot get up. There is no bell, and it can still be stepped."""
        return any(fighter.mode == "down" and not fighter.policy.rising for fighter in (self.red, self.blue))

    def reset(self, seed: int | None = None) -> None:
        """Stand both up afresh. The seed sets their rhythms and the scripts' choices; None draws on."""
        if seed is not None:
            self._random = np.random.default_rng(require_count("seed", seed))
        self._arena.reset(ONLY_WORLD, self._random)
        self.red.after_reset()
        self.blue.after_reset()
        self._corners = [
            SCRIPTS[who](self._random) if isinstance(who, str) else who for who in self._deciders
        ]
        self._ticks = 0

    def step(self, ticks: int = 1, watcher: Watcher | None = None) -> None:
        """Advance by 20 ms a tick. `watcher` is called at 500 Hz."""
        fighters = self.red, self.blue
        for _ in range(require_count("ticks", ticks)):
            if self._ticks % DECISION_TICKS == 0:
                for corner, (me, opponent) in zip(self._corners, (fighters, fighters[::-1]), strict=True):
                    if corner:
                        corner(me, opponent)
            self._arena.step(*(fighter.next_action() for fighter in fighters), watcher=watcher)
            self._ticks += 1
            for fighter in fighters:
                fighter.after_tick()
                if fighter.mode == "down" and fighter.policy.rising:
                    fighter.get_up()
