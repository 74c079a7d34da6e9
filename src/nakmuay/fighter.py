"""The fighter on his own, for use from Python."""

from dataclasses import replace

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from nakmuay.arena.arena import Arena
from nakmuay.arena.disturb import throw_cubes
from nakmuay.arena.hanging import Hanging
from nakmuay.errors import InputError, require_array, require_count, require_number
from nakmuay.geometry import length
from nakmuay.handle import ONLY_WORLD, FighterHandle
from nakmuay.physics.single import SingleWorld
from nakmuay.physics.worlds import Watcher
from nakmuay.policy.file import PolicySource, policy_for

_ROOM_FOR_THE_BAG_M = 0.45


class Fighter(FighterHandle):
    """One fighter at 500 Hz, driven by a policy at 50 Hz. He starts at the origin, facing +x."""

    def __init__(
        self, policy: PolicySource = None, body: str | None = None, seed: int = 0, *, ropes: bool = False
    ) -> None:
        policy = policy_for(policy, body)
        self._world = SingleWorld(replace(policy.scene, ropes=ropes).compile())
        super().__init__(Arena(self._world, policy))
        self._random = np.random.default_rng()
        self.reset(seed)

    @property
    def model(self) -> mujoco.MjModel:
        return self._world.model

    @property
    def data(self) -> mujoco.MjData:
        return self._world.data

    def reset(self, seed: int | None = None) -> None:
        """Stand him up afresh. The seed sets the rhythm's phase and a little pose noise; None draws on."""
        if seed is not None:
            self._random = np.random.default_rng(require_count("seed", seed))
        self._arena.reset(ONLY_WORLD, self._random)
        self.after_reset()

    def step(self, ticks: int = 1, action: ArrayLike | None = None, watcher: Watcher | None = None) -> None:
        """Advance by 20 ms a tick. `action` replaces the policy's; `watcher` is called at 500 Hz."""
        given = None if action is None else require_array("action", action, self.policy.actions)[None]
        for _ in range(require_count("ticks", ticks)):
            self._notice_edits()
            self._arena.step(self.next_action() if given is None else given, watcher=watcher)
            self.after_tick()

    def throw_cube(self, kg: float = 5, speed: float = 7, heading: float = 0) -> None:
        """Throw the cube from `heading`, so that it arrives at the chest at `speed` m/s."""
        mass, arrival = require_number("kg", kg, 0.01, 1000), require_number("speed", speed, 0.5, 100)
        throw_cubes(self._world, ONLY_WORLD, np.array([mass]), np.array([arrival]), self._bearing(heading))

    def hang_bag(self, x: float, y: float) -> None:
        """Hang the bag at rest over this point of the floor. It stays until `remove_bag` or a reset."""
        place = np.array([[require_number("x", x, -50, 50), require_number("y", y, -50, 50)]])
        self._notice_edits()
        if length(place[0] - self.position[:2]) < _ROOM_FOR_THE_BAG_M:
            raise InputError(f"He is standing there. Hang the bag {_ROOM_FOR_THE_BAG_M} m or more from him.")
        self._hanging.hang_bag(ONLY_WORLD, place)
        self._remember_state()

    def remove_bag(self) -> None:
        self._notice_edits()
        self._hanging.remove_bag(ONLY_WORLD)
        self._remember_state()

    @property
    def _hanging(self) -> Hanging:
        assert self._arena.hanging
        return self._arena.hanging
