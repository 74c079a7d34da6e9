"""A list of moves, performed in simulation for a film, an animation or a table."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nakmuay.arena.disturb import SHOVE_SECONDS
from nakmuay.body import props
from nakmuay.errors import InputError, require_choice
from nakmuay.fighter import Fighter
from nakmuay.geometry import yawed
from nakmuay.handle import ONLY_WORLD
from nakmuay.measure.trial import AFTERMATH_SECONDS, WARM_UP_SECONDS, ticks
from nakmuay.motion.clip import STANCE
from nakmuay.policy.policy import Policy

GET_UP = "get_up"
"""As a move, he is knocked down and gets up. `STANCE` ends a combination, and any other move is a button."""

_LEAD_SECONDS, _TAIL_SECONDS = 0.5, 0.8
_PATIENCE_SECONDS = 4.0
"""How long he may take to find the stance again after a technique, or to step to the next one's target."""
_STANDING_SECONDS = 1.7
"""In place of the moves, when there are none."""
_KNOCKDOWN_N, _LONGEST_RISE_SECONDS = 1200.0, 15.0


def parse_moves(listed: str, policy: Policy) -> list[str]:
    """The names in `jab,cross`."""
    known = [*dict.fromkeys([*policy.buttons, STANCE, GET_UP])]
    moves = [require_choice("technique", name.strip(), known) for name in listed.split(",")]
    if gets_up(moves, policy) and not policy.rising:
        raise InputError(f"This policy has not learnt to get up. Leave {GET_UP} out.")
    return moves


def gets_up(moves: Sequence[str], policy: Policy) -> bool:
    """A user's button may be called `get_up`, and then keeps its name."""
    return GET_UP in moves and GET_UP not in policy.buttons


def pressing(fighter: Fighter, moves: Sequence[str], on: str) -> Iterator[int]:
    """Press buttons that follow one another as one combination or, if he cannot flow, each from the stance.

    It yields how many techniques have begun, and the caller steps him one tick each time.
    """
    flows, begun = fighter.policy.settings.flow is not None, 0
    if flows and on == "bag":
        _hang_bag(fighter, moves)
    yield from [0] * ticks(_LEAD_SECONDS if moves else _LEAD_SECONDS + _STANDING_SECONDS)
    for are_buttons, run in itertools.groupby(moves, fighter.techniques.__contains__):
        for together in [list(run)] if flows and are_buttons else ([move] for move in run):
            if are_buttons:
                before = begun
                for count in _combination(fighter, together, on):
                    yield (begun := before + count)
            elif together == [GET_UP]:
                yield from (begun for _ in _knockdown(fighter))
            else:
                yield from [begun] * ticks(_LEAD_SECONDS)
            if fighter.mode == "down":
                yield from [begun] * ticks(_TAIL_SECONDS)
                return
    yield from [begun] * ticks(_TAIL_SECONDS)


def play(fighter: Fighter, moves: Sequence[str], on: str, watch: Callable[[int], None]) -> None:
    """`watch` is called after every physics step, with the number of techniques that have begun."""
    fighter.step(ticks(WARM_UP_SECONDS))
    for begun in pressing(fighter, moves, on):
        fighter.step(watcher=functools.partial(watch, begun))


def _combination(fighter: Fighter, names: Sequence[str], on: str) -> Iterator[int]:
    for name in names:
        fighter.press(name, on=on)
    waited = 0
    while fighter.mode != "down" and (fighter.queue or fighter.mode != "stance"):
        yield len(names) - len(fighter.queue)
        waited = 0 if fighter.controller.state.in_technique[0] else waited + 1
        if waited >= ticks(_PATIENCE_SECONDS):
            fighter.cancel()
            return


def _knockdown(fighter: Fighter) -> Iterator[None]:
    fighter.shove(_KNOCKDOWN_N, 0)
    for tick in range(ticks(AFTERMATH_SECONDS + _LONGEST_RISE_SECONDS)):
        if tick > ticks(SHOVE_SECONDS) and fighter.mode == "stance":
            return
        fighter.get_up()
        yield


def _hang_bag(fighter: Fighter, moves: Sequence[str]) -> None:
    """Where the first strike at it needs no step. A press would hang it only as that strike began."""
    strikes = {clip.info.name: clip.info.strike for clip in fighter.policy.clips}
    controller = fighter.controller
    for strike in map(strikes.get, moves):
        if strike and strike.prop == "bag":
            centre = props.hanging_centre(props.BAG, np.append(strike.target, 0), np.array(strike.approach))
            ahead = yawed(centre[:2], controller.state.heading[0])
            fighter.hang_bag(*(controller.standing_place(ONLY_WORLD)[0] + ahead).tolist())
            return
