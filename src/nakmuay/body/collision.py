"""Who collides with whom, as MuJoCo's contype and conaffinity bits."""

from nakmuay.body.skeleton import Segment

FLOOR = 1 << 0
PROP = 1 << 1
_LEFT_LEG, _GLOVE = 1 << 2, 1 << 3
OPPONENT = 1 << 4
"""One fighter has it as his contype and the other as his conaffinity, so it never joins two of his own."""

_LEG_PARTS = ("thigh", "shin", "foot", "toes")
_HEAD_AND_TRUNK = ("pelvis", "lumbar", "ribs", "chest", "neck", "head")


def segment_bits(segment: Segment, complete: bool) -> tuple[int, int]:
    """The (contype, conaffinity) of a segment.

    Without `complete` the set is the cheaper one for training: only the soles meet the floor (an
    episode ends before anything else could), and gloves meet the head and chest alone.
    """
    side, _, part = segment.name.partition("_")
    contype, conaffinity = 0, PROP | FLOOR * complete
    if part in _LEG_PARTS and (complete or part != "toes"):
        if side == "left":
            contype |= _LEFT_LEG
        else:
            conaffinity |= _LEFT_LEG
    if part == "hand":
        contype |= _GLOVE
    if segment.name in (_HEAD_AND_TRUNK if complete else ("chest", "head")):
        conaffinity |= _GLOVE
    return contype, conaffinity
