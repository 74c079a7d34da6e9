"""Charges a fall to the kick that led to it.

He falls a second or two after the kick that a body stopped. By then PPO's credit has all but died away.
"""

import numpy as np

from nakmuay.arrays import Floats, Mask

_LONGEST_DECISIONS = 25


def blamed(falls: Floats, begun: Floats, pressed: Mask, ended: Mask) -> Floats:
    """`falls`, each moved back to the press of his last kick, if that began lately in the same episode.

    All are (decisions, fighters). `begun` counts the kicks, and `pressed` marks the presses of any strike.
    """
    moved = falls.astype(float)
    for now, fighter in np.argwhere(falls).tolist():
        first = np.flatnonzero(ended[:now, fighter]).max(initial=-1) + 1
        lately = max(first, now - _LONGEST_DECISIONS)
        if not (starts := lately + np.flatnonzero(begun[lately : now + 1, fighter])).size:
            continue
        cause = first + np.flatnonzero(pressed[first : starts[-1] + 1, fighter]).max(initial=0)
        moved[now, fighter] -= falls[now, fighter]
        moved[cause, fighter] += falls[now, fighter]
    return moved
