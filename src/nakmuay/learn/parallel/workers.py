"""A run's worlds, shared out among workers that keep nothing.

A share's whole state goes out with each request and comes back with the batch. Any process can therefore
step any share, and a request that is repeated after a worker's death gives the very same batch.
"""

import dataclasses
import threading
import uuid
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.errors import InputError, require_count
from nakmuay.learn.algorithms.motor_task import Experience, joined
from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run.gatherer import Gatherer, Orders
from nakmuay.policy.network import Network
from nakmuay.policy.policy import Policy

FEWEST_WORLDS = 32
"""For each worker, unless more workers are asked for: a tick has a fixed cost that fewer would not repay."""


@dataclass(frozen=True)
class _Run:
    name: str
    recipe: Recipe
    start: Policy
    threads: int


@dataclass(frozen=True)
class _Share:
    worlds: int
    seed: int
    arrays: dict[str, Floats] = field(default_factory=dict)
    random_state: dict | None = None
    """None until its first batch."""


# Compiling a scene takes longer than a batch, so a process keeps those of the last run that it served.
_gatherers: dict[tuple[str, int], Gatherer] = {}


def gather_share(run: _Run, actor: Network, orders: Orders, share: _Share) -> tuple[Experience, _Share]:
    for other in [key for key in _gatherers if key[0] != run.name]:
        del _gatherers[other]
    key = (run.name, share.worlds)
    if key not in _gatherers or share.random_state is None:
        _gatherers[key] = Gatherer(run.recipe, run.start, share.worlds, share.seed, run.threads)
    gatherer = _gatherers[key]
    if share.random_state is not None:
        gatherer.restore(share.arrays, share.random_state)
    experience = gatherer.gather(actor, orders)
    arrays = {name: array.copy() for name, array in gatherer.arrays().items()}
    return experience, dataclasses.replace(share, arrays=arrays, random_state=gatherer.random_state)


def usual_count(recipe: Recipe, cluster: Cluster) -> int:
    return max(1, min(cluster.cores, recipe.ppo.worlds // FEWEST_WORLDS))


class Workers:
    def __init__(
        self, recipe: Recipe, start: Policy, count: int, cluster: Cluster | None, threads: int = 0
    ) -> None:
        """Without a cluster the shares are stepped in turn, here and on `threads`, to the same result."""
        if recipe.physics != "cpu":
            raise InputError("Workers step the CPU physics. Choose one of --physics warp and --ray.")
        if recipe.ppo.rings:
            raise InputError("Workers do not step rings. Train this recipe on one machine, or as a job.")
        require_count("workers", count, 1, recipe.ppo.worlds)
        seeds = np.random.SeedSequence(recipe.seed).generate_state(count).tolist()
        sizes = map(len, np.array_split(range(recipe.ppo.worlds), count))
        self._shares = [_Share(worlds, seed) for worlds, seed in zip(sizes, seeds, strict=True)]
        self._cluster = cluster
        self._run = _Run(uuid.uuid4().hex, recipe, start, 1 if cluster else threads)
        self._sent_run = cluster and cluster.send(self._run)

    def gather(self, actor: Network, orders: Orders, stop: threading.Event | None = None) -> Experience:
        """One batch from all the worlds, with their mean figures. A failure changes nothing."""
        if self._cluster:
            common = (self._sent_run, self._cluster.send(actor), orders)
            results = self._cluster.map(gather_share, [(*common, share) for share in self._shares], stop)
        else:
            results = [gather_share(self._run, actor, orders, share) for share in self._shares]
        experiences, self._shares = map(list, zip(*results, strict=True))
        return joined(experiences)

    def snapshot(self) -> tuple[dict[str, Floats], list[dict | None]]:
        arrays = {
            f"worker.{index}.{name}": array
            for index, share in enumerate(self._shares)
            for name, array in share.arrays.items()
        }
        return arrays, [share.random_state for share in self._shares]

    def restore(self, arrays: dict[str, Floats], random_states: list[Any]) -> None:
        for index, (share, random_state) in enumerate(zip(self._shares, random_states, strict=True)):
            prefix = f"worker.{index}."
            own = {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
            self._shares[index] = dataclasses.replace(share, arrays=own, random_state=random_state)
