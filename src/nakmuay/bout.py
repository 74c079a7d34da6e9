"""Two fighters in one ring, for use from Python."""

from collections.abc import Callable
from pathlib import Path

import mujoco
import numpy as np

from nakmuay.arena.blows import Blow
from nakmuay.body.ring import CORNERS, Ring
from nakmuay.errors import InputError, require_count, shown
from nakmuay.geometry import length, wrap
from nakmuay.handle import ONLY_WORLD, FighterHandle
from nakmuay.physics.single import SingleWorld
from nakmuay.physics.worlds import Watcher
from nakmuay.policy.file import PolicySource, policy_for
from nakmuay.sparring.contest import Contest
from nakmuay.sparring.file import load_decider
from nakmuay.sparring.pair import Pair
from nakmuay.sparring.referee import ROUND_SECONDS, Referee
from nakmuay.sparring.rules import Scorecard
from nakmuay.sparring.scripts import Script
from nakmuay.sparring.sight import Decider
from nakmuay.sparring.tactics import Tactics


class BoutFighter(FighterHandle):
    """One of the two, who also knows where the other is."""

    def __init__(self, pair: Pair, fighter: int) -> None:
        self._side = pair.sides[fighter]
        super().__init__(pair.arena, fighter)

    @property
    def distance(self) -> float:
        """Between the two centres of mass, over the floor."""
        return float(length(self._to_opponent()))

    @property
    def bearing(self) -> float:
        """How far to the left of his facing the opponent is, in degrees."""
        x, y = self._to_opponent()
        return float(np.degrees(wrap(np.arctan2(y, x) - np.radians(self.facing))))

    def face_opponent(self) -> None:
        """Set the turn, as `turn` does, towards the opponent. Call it again as they move."""
        self._side.face(ONLY_WORLD)

    def _to_opponent(self) -> np.ndarray:
        here = self.position
        return (self._arena.controllers[1 - self._fighter].senses.com_world[0] - here)[:2]


CornerFunction = Callable[[BoutFighter, BoutFighter], object]
"""Given a fighter and his opponent ten times a second. It commands the first, or returns a button's name."""
Corner = str | Path | Tactics | Script | CornerFunction | None


class Bout:
    """Red and blue at 500 Hz. They start face to face on the x axis, out of range.

    `red` and `blue` say who decides: None (you do), a shipped name, a tactics file, or a function of
    `(me, opponent)`. Without `rounds` there is no bell.
    """

    def __init__(
        self,
        red: Corner = None,
        blue: Corner = None,
        seed: int = 0,
        *,
        rounds: int | None = None,
        round_seconds: float = ROUND_SECONDS,
        red_policy: PolicySource = None,
        blue_policy: PolicySource = None,
        red_body: str | None = None,
        blue_body: str | None = None,
    ) -> None:
        deciders = [_decider(corner, who) for corner, who in zip(CORNERS, (red, blue), strict=True)]
        self._functions = [who if callable(who) else None for who in (red, blue)]
        policies = policy_for(red_policy, red_body), policy_for(blue_policy, blue_body)
        self._world = SingleWorld(Ring(*(policy.scene for policy in policies)).compile())
        pair = Pair(self._world, *policies)
        self.contest = Contest(pair, deciders, rounds, round_seconds)
        self.red, self.blue = BoutFighter(pair, 0), BoutFighter(pair, 1)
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
        return tuple(self.contest.pair.arena.blows[0])

    @property
    def referee(self) -> Referee:
        """He has the `phase`, the `round`, the `clock` and the `count`."""
        return self.contest.referees[0]

    @property
    def score(self) -> Scorecard:
        return self.referee.score

    @property
    def over(self) -> bool:
        """Whether the last bell has gone, or one of them has been counted out or stopped."""
        return self.contest.over

    def reset(self, seed: int | None = None) -> None:
        """Stand both up afresh. The seed sets their rhythms and the corners' choices; None draws on."""
        if seed is not None:
            self._random = np.random.default_rng(require_count("seed", seed))
        self.contest.reset(self._random)
        self.red.after_reset()
        self.blue.after_reset()

    def step(self, ticks: int = 1, watcher: Watcher | None = None) -> None:
        """Advance by 20 ms a tick. `watcher` is called at 500 Hz."""
        fighters = self.red, self.blue
        for _ in range(require_count("ticks", ticks)):
            if self.referee.phase != "fight":
                for fighter in fighters:
                    fighter.cancel()
            elif self.contest.deciding:
                for corner, function, pair in zip(
                    CORNERS, self._functions, (fighters, fighters[::-1]), strict=True
                ):
                    if function:
                        _ask(function, corner, *pair)
            if self.contest.deciding:
                with self.red.in_other_hands(), self.blue.in_other_hands():
                    self.contest.decide()
            self.contest.tick(*(fighter.next_action() for fighter in fighters), watcher=watcher)
            for fighter in fighters:
                fighter.after_tick()


def _decider(corner: str, who: Corner) -> Decider | None:
    if isinstance(who, str | Path):
        return load_decider(who, f"corner for {corner}")
    if isinstance(who, Tactics | Script):
        return who
    if who is None or callable(who):
        return None
    raise InputError(
        f"{corner} must be None, a shipped name, a tactics file or a function, not {shown(who)}."
    )


def _ask(function: CornerFunction, corner: str, me: BoutFighter, opponent: BoutFighter) -> None:
    who = f"The {corner} corner's function, {getattr(function, '__name__', shown(function))}(me, opponent),"
    try:
        answer = function(me, opponent)
    except Exception as error:
        raise InputError(f"{who} raised {type(error).__name__}: {error}") from error
    # A function that ends with `return me.press(...)` hands back the target.
    is_a_target = isinstance(answer, np.ndarray) and answer.shape == (3,) and me.target is not None
    if isinstance(answer, str) and answer in me.techniques:
        if not me.queue:
            me.press(answer)
    elif answer is not None and not is_a_target:
        buttons = ", ".join(me.techniques)
        raise InputError(f"{who} returned {shown(answer)}. Return None, or a button to press: {buttons}.")
