"""A body's muscles, gathered by the part of him that they move, so that a heatmap of them can be read."""

import functools
from dataclasses import dataclass

from nakmuay.body.muscles import MUSCLE_BODIES, musculature
from nakmuay.body.pairs import PULLS
from nakmuay.body.skeleton import SEGMENTS, SIDES

_PART_MOVING = {
    "neck": "neck", "head": "neck", "lumbar": "back", "ribs": "back", "chest": "back",
    "girdle": "shoulder", "upper_arm": "shoulder", "forearm": "forearm", "hand": "forearm",
    "thigh": "hip", "shin": "knee", "foot": "foot", "toes": "foot",
}  # fmt: skip
TRUNK_PARTS, LIMB_PARTS = ("neck", "back"), ("shoulder", "forearm", "hip", "knee", "foot")

_THINNEST_BAND_ROWS = 8


@dataclass(frozen=True)
class MuscleGroup:
    label: str
    muscles: tuple[int, ...]
    """Indices in the model's order."""

    @property
    def band_rows(self) -> int:
        """Its height in a heatmap that names only the groups. A lone pair is stretched to fit its label."""
        return max(len(self.muscles), _THINNEST_BAND_ROWS)


def muscle_names(body: str) -> tuple[str, ...]:
    """In the model's order. The servo body has none."""
    return musculature(body).names if body in MUSCLE_BODIES else ()


@functools.cache
def muscle_groups(body: str) -> tuple[MuscleGroup, ...]:
    """The trunk's, then each part's left and right. A real muscle goes with the segment that it ends on."""
    if body not in MUSCLE_BODIES:
        return ()
    muscles = musculature(body)
    turned = {hinge.name: segment.name for segment in SEGMENTS for hinge in segment.hinges}
    legs = muscles.anatomy.muscles if muscles.anatomy else ()
    segments = [turned[hinge.name] for hinge in muscles.paired for _ in PULLS]
    segments += [f"{side}_{muscle.path[-1].segment}" for side in SIDES for muscle in legs]
    parts = [_part_moving(segment) for segment in segments]
    labels = [*TRUNK_PARTS, *(f"{side} {part}" for part in LIMB_PARTS for side in SIDES)]
    return tuple(
        MuscleGroup(label, tuple(index for index, part in enumerate(parts) if part == label))
        for label in labels
    )


def _part_moving(segment: str) -> str:
    side, _, part = segment.partition("_")
    return f"{side} {_PART_MOVING[part]}" if part else _PART_MOVING[segment]
