"""Two fighters in each of many rings, stepped from one decision to the next. There is no referee here."""

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.geometry import length
from nakmuay.physics.worlds import Watcher, Worlds
from nakmuay.policy.policy import Policy
from nakmuay.sparring.side import DECISION_TICKS, Side


class Pair:
    def __init__(self, worlds: Worlds, red: Policy, blue: Policy, counts_blows: bool = True) -> None:
        """`worlds` are those of a `Ring`. Reset them before the first step."""
        self.arena = Arena(worlds, red, blue, counts_blows=counts_blows)
        self.sides = Side(self.arena, 0), Side(self.arena, 1)

    @property
    def floored(self) -> Mask:
        """(worlds, 2): who is down or rising."""
        return np.column_stack([each.state.down | each.state.rising for each in self.arena.controllers])

    @property
    def staggering(self) -> Mask:
        """(worlds, 2): who is off balance."""
        return np.column_stack([each.state.surviving for each in self.arena.controllers])

    @property
    def distance(self) -> Floats:
        """Between their centres of mass, over the floor."""
        red, blue = (each.senses.com_world[:, :2] for each in self.arena.controllers)
        return length(red - blue)

    def reset(self, ids: Ints, random: np.random.Generator) -> None:
        self.arena.reset(ids, random)
        for side in self.sides:
            side.reset(ids)

    def tick(self, *actions: Floats, watcher: Watcher | None = None) -> None:
        """Without `actions`, each one's policy acts."""
        actions = actions or tuple(each.policy.act(each.observation()) for each in self.arena.controllers)
        self.arena.step(*actions, watcher=watcher)
        for side in self.sides:
            side.after_tick()

    def glance(self) -> None:
        for side in self.sides:
            side.glance()

    def play_to_next_decision(self) -> None:
        for _ in range(DECISION_TICKS):
            self.tick()
        self.glance()

    def arrays(self) -> dict[str, Floats]:
        """As `Arena.arrays`, with the physics."""
        arena = self.arena
        sides = {
            f"side{n}.{name}": each
            for n, side in enumerate(self.sides)
            for name, each in side.arrays().items()
        }
        counts = {"physics": arena.worlds.saved_state(), "seconds": arena.seconds, "falls": arena.falls}
        return arena.arrays() | sides | counts
