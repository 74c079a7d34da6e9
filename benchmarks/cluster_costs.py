"""The costs in docs/cluster.md, in processor time. It uses the tests' cluster, which has no network:

python tests/learn/test_cluster.py benchmarks/cluster_costs.py
"""

import dataclasses
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from on_a_cluster import nodes  # noqa: F401

from nakmuay.learn.algorithms.distributions import Gaussian
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.parallel.cluster import joined
from nakmuay.learn.parallel.workers import Workers
from nakmuay.learn.recipe import load_recipe
from nakmuay.learn.run.gatherer import Orders
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.learn.run.trainer import Trainer
from nakmuay.task.curriculum import Curriculum

RECIPE = dataclasses.replace(load_recipe("stance"), start_from="stance", curriculum=False)


def milliseconds(call: Callable[[], object], repeats: int = 5) -> int:
    """The median, after two calls to warm up."""
    times = []
    for _ in range(repeats + 2):
        began = time.process_time()
        call()
        times.append(1000 * (time.process_time() - began))
    return round(float(np.median(times[2:])))


def test_print_the_costs(nodes: Any) -> None:  # noqa: F811
    limit_threads(1)
    start = starting_policy(RECIPE)
    orders = Orders(
        Curriculum(), Gaussian(0.25 * RECIPE.ppo.noise_shares(start, throwing=False)), tutored=False
    )
    for worlds in (32, 128, 256, 512):
        recipe = dataclasses.replace(RECIPE, ppo=dataclasses.replace(RECIPE.ppo, worlds=worlds))
        alone = Workers(recipe, start, 1, None, 1)
        spent = milliseconds(lambda alone=alone: alone.gather(start.actor, orders))
        batch = sum(column.nbytes for column in alone.gather(start.actor, orders).rollout.columns().values())
        state = sum(array.nbytes for array in alone.snapshot()[0].values())
        print(f"A worker with {worlds} worlds: {spent} ms, batch {batch:,} bytes, state {state:,} bytes")
    with joined(nodes.address) as cluster:
        for count in (2, 8):
            trainer = Trainer(RECIPE, start, 1, count, cluster)
            print(f"The learner with {count} workers: {milliseconds(trainer.iterate)} ms")
