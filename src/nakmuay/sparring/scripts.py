"""Corners that follow a fixed style. They see and choose as a tactician does."""

from dataclasses import dataclass, field

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.control.command import NO_BUTTON
from nakmuay.control.library import Library
from nakmuay.policy.policy import FIRST_BUTTON
from nakmuay.sparring.sight import BACK, IN, LEFT, RIGHT, STAY, Choice, Sight, draw

NEAR_ENOUGH_M, KEEPS_CIRCLING = 0.14, 0.88
OPENING_SECONDS = (-0.5, 0.1)
"""He counters a strike that looks to be due within these times."""
ANSWERS = {
    "fist": ("cover", "parry", "slip_left", "slip_right", "lean_back"),
    "elbow": ("cover", "lean_back"),
    "knee": ("cover",),
    "shin": ("check",),
    "instep": ("block_left", "block_right", "lean_back"),
    "sole": ("check",),
}
"""What a strike lands with, and the defences that a script draws from against it."""


@dataclass(frozen=True)
class Script:
    """Chances are for each decision at which the thing is possible."""

    description: str
    range_m: float | None = None
    """The distance that he keeps. Without one he stands still."""
    attacks: float = 0.0
    follows_up: float = 0.0
    counters: float = 0.0
    defends: float = 0.0
    circles: float = 0.0
    favours: dict[str, float] = field(default_factory=dict)
    """What a strike lands with -> how many times more often than others he draws it."""

    def choose(self, sight: Sight, random: np.random.Generator) -> Choice:
        count, due, library = len(sight.clip), sight.due_seconds, sight.library
        open_to_a_counter = (due > OPENING_SECONDS[0]) & (due < OPENING_SECONDS[1])
        eagerness = np.where(open_to_a_counter, max(self.counters, self.attacks), self.attacks)
        eagerness = np.where(library.strikes[sight.own_clip], self.follows_up, eagerness)
        favour = np.array([self.favours.get(limb, 1.0) for limb in library.limb]) * library.strikes
        striking = (random.random(count) < eagerness)[:, None] * favour
        defending = (random.random(count) < self.defends) & (due >= OPENING_SECONDS[1])
        defending &= sight.own_clip < FIRST_BUTTON
        fitting = answers(library, sight.opponents_library)[sight.clip] if defending.any() else 0
        button = draw(np.where(defending[:, None], fitting, striking) * sight.may_press, random)

        circling = np.isin(sight.step, (LEFT, RIGHT))
        around = np.where(circling, sight.step, random.integers(LEFT, RIGHT + 1, count))
        step = np.where(random.random(count) < np.where(circling, KEEPS_CIRCLING, self.circles), around, STAY)
        too_far = sight.distance - self.range_m if self.range_m else np.zeros(count)
        step = np.where(too_far > NEAR_ENOUGH_M, IN, np.where(too_far < -NEAR_ENOUGH_M, BACK, step))
        return Choice(button, random.integers(3, size=count), step * (sight.may_step & (button == NO_BUTTON)))


def answers(own: Library, opponents: Library) -> Floats:
    """1 where his clip answers the opponent's (the opponent's clips, his own)."""
    names = [info.name for info in own.infos] + [""] * (len(own.seconds) - len(own.infos))
    return np.array([[name in ANSWERS[limb] for name in names] for limb in opponents.limb], float)


SCRIPTS = {
    "dummy": Script("He stands in his guard and faces you."),
    "basic": Script("He finds his range, and draws evenly from all his strikes.", 1.0, attacks=0.065),
    "pressure": Script(
        "He walks you down, and throws combinations with hands, elbows and knees.",
        0.85, attacks=0.08, follows_up=0.13, defends=0.05,
        favours={"fist": 3, "elbow": 2, "knee": 3, "instep": 0.2, "sole": 0.2},
    ),
    "counter": Script(
        "He circles and waits, defends what he sees coming, and strikes back.",
        1.12, attacks=0.02, follows_up=0.1, counters=0.3, defends=0.5, circles=0.04,
        favours={"fist": 2, "shin": 2},
    ),
    "kicker": Script(
        "He stays long, and kicks and teeps.",
        1.2, attacks=0.1, follows_up=0.02, defends=0.15, circles=0.02,
        favours={"shin": 8, "instep": 4, "sole": 6, "elbow": 0.1},
    ),
}  # fmt: skip
