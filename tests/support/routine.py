"""A shove, a walk and three strikes, written only with what the first release's `Fighter` had."""

import numpy as np

CALLS = {
    10: lambda fighter: fighter.shove(260, 70),
    90: lambda fighter: fighter.walk(0.6, 0.2),
    150: lambda fighter: fighter.walk(0, 0),
    220: lambda fighter: fighter.press("jab"),
    225: lambda fighter: fighter.press("cross", "high", "bag"),
    310: lambda fighter: fighter.press("low_kick"),
}


def poses_through_routine(fighter, ticks=420):
    poses = []
    for tick in range(ticks):
        if tick in CALLS:
            CALLS[tick](fighter)
        fighter.step()
        poses.append(fighter.data.qpos[:55].copy())
    return np.array(poses)
