"""The processor time that a worker and the learner take over one batch of `stance`. See docs/cluster.md.

python benchmarks/cluster_costs.py [HOST:PORT]

With the address of a running Ray cluster, it also times the learner as it sends and receives.
"""

import dataclasses
import sys
import time
from collections.abc import Callable

import numpy as np

from nakmuay.learn.algorithms.distributions import Gaussian
from nakmuay.learn.algorithms.ppo import update
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.parallel.cluster import joined
from nakmuay.learn.parallel.workers import Workers
from nakmuay.learn.recipe import load_recipe
from nakmuay.learn.run.gatherer import Orders
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.learn.run.trainer import Trainer
from nakmuay.task.curriculum import Curriculum

RECIPE = dataclasses.replace(load_recipe("stance"), start_from="stance", curriculum=False)
# The optimiser does more work on its first four batches, and then on every fourth.
WARM_UP_CALLS, TIMED_CALLS = 4, 4


def milliseconds(call: Callable[[], object]) -> int:
    for _ in range(WARM_UP_CALLS):
        call()
    began = time.process_time()
    for _ in range(TIMED_CALLS):
        call()
    return round(1000 * (time.process_time() - began) / TIMED_CALLS)


def main(address: str | None = None) -> None:
    limit_threads(1)
    start = starting_policy(RECIPE)
    noise = Gaussian(0.25 * RECIPE.ppo.noise_shares(start, throwing=False))
    orders = Orders(Curriculum(), noise, tutored=False)
    for count in (8, 4, 2, 1):
        ppo = dataclasses.replace(RECIPE.ppo, worlds=RECIPE.ppo.worlds // count)
        alone = Workers(dataclasses.replace(RECIPE, ppo=ppo), start, 1, None, 1)
        spent = milliseconds(lambda alone=alone: alone.gather(start.actor, orders))
        print(f"A worker with {ppo.worlds} worlds: {spent} ms", flush=True)

    experience, state = alone.gather(start.actor, orders), alone.snapshot()[0]
    # The worlds' state goes out with the request, and comes back with the batch.
    sent = sum(each.nbytes for each in (*experience.rollout.columns().values(), *2 * list(state.values())))
    print(f"On the wire: {sent / experience.rollout.rewards.size:,.0f} bytes a step")

    learner, random = Trainer(RECIPE, start, 1).learner, np.random.default_rng(0)

    def learn() -> None:
        nonlocal learner
        learner, _ = update(learner, experience.rollout, RECIPE.ppo, noise, RECIPE.ppo.kl[1], random)

    print(f"The learner's update: {milliseconds(learn)} ms")
    with joined(address) as cluster:
        for count in (2, 8) if cluster else ():
            trainer = Trainer(RECIPE, start, 1, count, cluster)
            print(f"The learner with {count} workers: {milliseconds(trainer.iterate)} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
