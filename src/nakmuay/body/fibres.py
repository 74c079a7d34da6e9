"""What the muscles are made of: their masses and fibre types. docs/energy.md gives the sources."""

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.muscles import musculature
from nakmuay.body.pairs import PULLS, pair_shape
from nakmuay.body.skeleton import SEGMENTS, SIDES

DENSITY_KG_M3 = 1059.7
SPECIFIC_TENSION_PA = 0.6e6
"""The tension that MyoLeg's forces were derived with, so that dividing by it gives back their volumes."""
UNKNOWN_SLOW_SHARE = 0.5

# Round values for the main muscles at each joint. The first entry that a hinge's name contains applies.
_SLOW_SHARE_OF_PAIRS = {
    "lumbar": 0.58, "ribs": 0.58, "chest": 0.58, "girdle": 0.5, "shoulder": 0.45, "elbow": 0.35,
    "hip": 0.55, "knee": 0.5, "ankle": 0.65, "toes": 0.65,
}  # fmt: skip

# By the start of a real muscle's name. MyoLeg26's lumped muscles come last.
_SLOW_SHARE_OF_LEGS = {
    "addbrev": 0.5, "addlong": 0.5, "addmag": 0.552, "bflh": 0.5425, "bfsh": 0.529,
    "edl": 0.75, "ehl": 0.75, "fdl": 0.6, "fhl": 0.6, "gaslat": 0.507, "gasmed": 0.566,
    "glmax": 0.55, "glmed": 0.55, "glmin": 0.55, "perbrev": 0.6, "perlong": 0.6, "recfem": 0.3865,
    "semimem": 0.4925, "semiten": 0.425, "soleus": 0.803, "tibant": 0.7, "tibpost": 0.6,
    "vasint": 0.543, "vaslat": 0.455, "vasmed": 0.503,
    "abd": 0.55, "add": 0.552, "bifemsh": 0.529, "gastroc": 0.566, "glutmax": 0.55,
    "hamstrings": 0.5425, "rectfem": 0.3865, "vasti": 0.543,
}  # fmt: skip


def muscle_mass_kg(peak_force_n: Floats, optimal_length_m: Floats) -> Floats:
    return DENSITY_KG_M3 * optimal_length_m * peak_force_n / SPECIFIC_TENSION_PA


def source_lengths_m(body: str) -> Floats:
    """Each muscle's optimal length before any refitting, which stands in for a tendon and adds no flesh."""
    muscles = musculature(body)
    pairs = [pair_shape(hinge).optimal_length_m for hinge in muscles.paired for _ in PULLS]
    legs = [muscle.optimal_length_m for muscle in muscles.anatomy.muscles] if muscles.anatomy else []
    return np.array(pairs + legs * len(SIDES))


def own_shares(body: str) -> Floats:
    """The share of each muscle's mass that is counted, in the model's order. A real muscle's is 1.

    The same flesh turns all the axes of a joint, but here each axis has a whole pair. So a joint has
    as much muscle as its heaviest pair alone would need, and its pairs share that in proportion.
    """
    muscles, shares = musculature(body), {}
    for segment in (segment for segment in SEGMENTS if segment.hinges):
        shapes = {hinge: pair_shape(hinge) for hinge in segment.hinges}
        bulks = [hinge.max_torque_nm / each.lever_m * each.optimal_length_m for hinge, each in shapes.items()]
        shares |= dict.fromkeys(segment.hinges, max(bulks) / sum(bulks))
    pairs = [shares[hinge] for hinge in muscles.paired for _ in PULLS]
    return np.array(pairs + [1.0] * (len(muscles.names) - len(pairs)))


def slow_twitch_shares(body: str) -> Floats:
    """The share of each muscle's fibres that are slow, in the model's order."""
    muscles = musculature(body)
    pairs = [
        next((share for part, share in _SLOW_SHARE_OF_PAIRS.items() if part in name), UNKNOWN_SLOW_SHARE)
        for name in (hinge.name for hinge in muscles.paired for _ in PULLS)
    ]
    legs = [
        next(
            (share for part, share in _SLOW_SHARE_OF_LEGS.items() if name.startswith(part)),
            UNKNOWN_SLOW_SHARE,
        )
        for name in (muscle.name for muscle in (muscles.anatomy.muscles if muscles.anatomy else ()))
    ]
    return np.array(pairs + legs * len(SIDES))
