"""How short and how long each muscle's path gets, over the whole ranges of the leg's joints."""

import itertools

import numpy as np
from anatomy.compare import measure
from anatomy.poses import FULL_RANGE_RAD

from nakmuay.body.anatomy import parse_anatomy

# For each hinge, from one end of its range to the other. A hip's paths can be shortest in between.
_ANGLES = (7, 7, 5, 7, 3, 2, 2, 2)


def add_path_ranges(table: dict) -> None:
    grid = (np.linspace(*ends, count) for ends, count in zip(FULL_RANGE_RAD, _ANGLES, strict=True))
    fibres, _ = measure(parse_anatomy(table), np.array(list(itertools.product(*grid))))
    for muscle, lengths in zip(table["muscles"], fibres.T, strict=True):
        metres = muscle["tendon_length_m"] + muscle["optimal_length_m"] * lengths
        muscle["path_range_m"] = [round(float(metres.min()), 5), round(float(metres.max()), 5)]
