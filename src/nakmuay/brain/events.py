"""What is done to him, and the means to do it to many copies of one start."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arena.disturb import SHOVE_SECONDS, towards_him
from nakmuay.arrays import Ints
from nakmuay.control.command import Command
from nakmuay.measure.trial import AFTERMATH_SECONDS, ticks
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.policy import FIRST_BUTTON, Policy

STANCE, SHOVE, KNOCKDOWN, TECHNIQUE = "stance", "shove", "knockdown", "technique"
SHOVE_N, FIRST_KNOCKDOWN_N = 260.0, 900.0
SHOVE_HEADINGS_DEG = {"front": 0.0, "behind": 180.0, "left": 90.0, "right": -90.0}


@dataclass(frozen=True)
class Event:
    name: str
    kind: str
    seconds: float = 0.0
    newtons: float = 0.0
    heading_deg: float = 0.0
    """Where a push comes from: 0 front, 90 his left."""
    family: str = ""

    @property
    def label(self) -> str:
        return label(self.name)

    @property
    def watched_ticks(self) -> int:
        """From its start until a fall no longer counts."""
        return ticks(self.seconds + AFTERMATH_SECONDS)


def label(name: str) -> str:
    return name.replace("_", " ")


def plan_events(policy: Policy, techniques: tuple[str, ...]) -> list[Event]:
    """The stance, the four shoves, the knockdown at its first force, and these techniques."""

    def free(name: str) -> str:
        # A technique may be called anything, "knockdown" included.
        return free(f"{name}*") if name in policy.buttons else name

    events = [Event(free(STANCE), STANCE)]
    for side, heading in SHOVE_HEADINGS_DEG.items():
        events.append(Event(free(f"shove_{side}"), SHOVE, SHOVE_SECONDS, SHOVE_N, heading))
    events.append(Event(free(KNOCKDOWN), KNOCKDOWN, SHOVE_SECONDS, FIRST_KNOCKDOWN_N))
    for name in techniques:
        info = policy.clips[FIRST_BUTTON + policy.buttons.index(name)].info
        events.append(Event(name, TECHNIQUE, info.seconds[0], family=info.family))
    return events


def fork(source: Arena, ids: Ints, threads: int) -> Arena:
    """An arena of new worlds, which are exact copies of `ids` in `source`. An id may repeat."""
    return source.copied_into(CpuWorlds(source.worlds.model, len(ids), threads), ids)


def begin_event(arena: Arena, event: Event) -> None:
    """Press its button or start its push, in every world."""
    controller, policy = arena.controller, arena.controller.policy
    if event.kind == TECHNIQUE:
        clip = FIRST_BUTTON + policy.buttons.index(event.name)
        arena.command(
            arena.worlds.everyone, Command(clip, policy.clips[clip].info.height_in_metres("middle"))
        )
    elif event.newtons:
        bearing = np.radians(event.heading_deg) + controller.senses.facing
        arena.shove(event.newtons * towards_him(bearing), event.seconds)
