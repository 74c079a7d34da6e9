"""An opposing pair of muscles on a hinge, each with a fixed lever. docs/muscles.md gives the reasons."""

import math
from dataclasses import dataclass

import mujoco

from nakmuay.body.skeleton import Hinge

ACTIVATION_SECONDS, DEACTIVATION_SECONDS = 0.01, 0.04
TOP_SPEED_LENGTHS_A_SECOND = 12.0
PULLS = {"plus": 1, "minus": -1}
"""The last word of a muscle's name -> the way that it turns its hinge."""

# MuJoCo's own curves, except that a stretched muscle resists about as little as a relaxed human joint.
_SHORTEST, _LONGEST, _PASSIVE_AT_LONGEST, _LENGTHENING_GAIN = 0.5, 1.6, 0.1, 1.4
_REFITTED_STRETCH = 0.2
"""In optimal lengths. With more, the calf has a quarter of its strength at the angle that he stands in."""


@dataclass(frozen=True)
class PairShape:
    lever_m: float
    optimal_length_m: float
    """Of the fibres, which have it in the middle of the hinge's range."""


# Round values for the main muscles at each joint. The first entry that a hinge's name contains applies.
_SHAPE_BY_NAME = {
    "neck": PairShape(0.03, 0.09), "head": PairShape(0.03, 0.07), "twist": PairShape(0.06, 0.12),
    "lumbar": PairShape(0.055, 0.12), "ribs": PairShape(0.055, 0.12), "chest": PairShape(0.055, 0.12),
    "girdle": PairShape(0.06, 0.13), "shoulder_inward": PairShape(0.018, 0.09),
    "shoulder": PairShape(0.03, 0.15), "elbow": PairShape(0.025, 0.12),
    "pronate": PairShape(0.01, 0.05), "wrist": PairShape(0.015, 0.06),
    "hip_outward": PairShape(0.025, 0.08), "hip_abduct": PairShape(0.04, 0.11), "hip": PairShape(0.04, 0.15),
    "knee": PairShape(0.03, 0.11), "ankle_flex": PairShape(0.035, 0.07), "ankle": PairShape(0.02, 0.05),
    "toes": PairShape(0.012, 0.06),
}  # fmt: skip


def pair_shape(hinge: Hinge) -> PairShape:
    return next(shape for part, shape in _SHAPE_BY_NAME.items() if part in hinge.name)


def add_pair(spec: mujoco.MjSpec, hinge: Hinge, refitted: bool) -> None:
    """Add `HINGE_plus` and `HINGE_minus`, each as strong at its best length as the hinge's servo."""
    shape, (low, high) = pair_shape(hinge), map(math.radians, hinge.range_deg)
    stretch = shape.lever_m * (high - low) / 2 / shape.optimal_length_m
    # Refitted fibres are longer, and no faster in metres a second.
    longer = max(stretch / _REFITTED_STRETCH, 1) if refitted else 1
    for word, pull in PULLS.items():
        muscle = spec.add_actuator(
            name=f"{hinge.name}_{word}", target=hinge.name, trntype=mujoco.mjtTrn.mjTRN_JOINT
        )
        muscle.set_to_muscle(
            timeconst=[ACTIVATION_SECONDS, DEACTIVATION_SECONDS],
            tausmooth=0,
            range=[1 - stretch / longer, 1 + stretch / longer],
            force=hinge.max_torque_nm / shape.lever_m,
            lmin=_SHORTEST,
            lmax=_LONGEST,
            vmax=TOP_SPEED_LENGTHS_A_SECOND / longer,
            fpmax=_PASSIVE_AT_LONGEST,
            fvmax=_LENGTHENING_GAIN,
        )
        # A muscle shortens as it turns its hinge its own way.
        muscle.gear[0] = gear = -pull * shape.lever_m
        muscle.lengthrange = sorted([gear * low, gear * high])
        muscle.ctrlrange = [0, 1]
