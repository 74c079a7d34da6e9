"""The training environment's speed under allocated and direct drive, by processor time on one thread.

python benchmarks/drives.py [BODY...]
"""

import dataclasses
import sys
import time

import numpy as np

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.recipe import load_recipe
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.task.environment import Environment

RECIPES = ("allocated-stance", "direct-stance")
WORLDS, WARM_UP_TICKS, TICKS = 256, 5, 75


def ticks_a_second(body: str) -> list[float]:
    """For each recipe's untrained policy, with its falls and resets. The two take turns, tick by tick."""
    recipes = [dataclasses.replace(load_recipe(name), body=body) for name in RECIPES]
    environments = [Environment(starting_policy(each), each.task, WORLDS, 0, 1) for each in recipes]
    seconds = np.zeros((WARM_UP_TICKS + TICKS, len(RECIPES)))
    for row in seconds:
        for column, environment in enumerate(environments):
            began = time.process_time()
            environment.step(environment.controller.policy.act(environment.observation()))
            row[column] = time.process_time() - began
    return (WORLDS / seconds[WARM_UP_TICKS:].mean(axis=0)).tolist()


if __name__ == "__main__":
    limit_threads(1)
    print("Body | Allocated | Direct | Allocated, as a share of direct")
    for chosen in sys.argv[1:] or MUSCLE_BODIES:
        allocated, direct = ticks_a_second(chosen)
        print(f"{chosen} | {allocated:,.0f} | {direct:,.0f} | {allocated / direct:.0%}", flush=True)
