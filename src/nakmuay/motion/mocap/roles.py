"""Works out which joint of a skeleton is which, from its shape and, as a hint, its names."""

import difflib
import math
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats, Mask
from nakmuay.errors import InputError, require_choice
from nakmuay.geometry import length
from nakmuay.motion.mocap.bvh import Bvh
from nakmuay.motion.mocap.kinematics import joint_positions
from nakmuay.motion.mocap.limbs import ARM, LEG, Hints, Limb, Skeleton, find_limbs
from nakmuay.motion.mocap.names import named_parts, named_side

SIDES = ("left", "right")
ROLES = (*(f"{side}_{part}" for side in SIDES for part in (*LEG, "ball", *ARM)), "neck", "head")

# Distances are in leg lengths (thigh plus shin), so that they hold in any unit.
ANKLE_TO_BALL_LEGS = 0.17
ABOVE_SHOULDERS_LEGS = {"neck": 0.07, "head": 0.17}
_HIGHEST_HEAD_LEGS = 0.3

_FRAMES_LOOKED_AT = 100
_NAME_HINT = 2.0
_GIVEN_HINT = 1000.0
_CLEARLY_SIDED = 0.2

_Limbs = tuple[Limb, Limb]


@dataclass(frozen=True)
class Roles:
    joints: dict[str, int]
    """Role to joint. A ball, the neck and the head are absent where the skeleton has no such joint."""
    leg_length: float
    """Thigh plus shin, in the file's unit."""
    sides_from: str
    """What told left from right, in words."""
    reflected: bool
    """Whether the joints called left lie on the body's right, as they do in left-handed axes."""
    warnings: list[str]


def find_roles(bvh: Bvh, given: dict[str, str]) -> Roles:
    """Give each role a joint. `given` maps roles to the names of joints that the user chose."""
    skeleton = _skeleton(bvh)
    chosen = {require_choice("role", role, ROLES): _joint_named(skeleton, given[role]) for role in given}
    legs, arms = _limbs(skeleton, chosen)
    if _shoulders_agree_with_hips(skeleton, legs, arms) < 0:
        arms = arms[1], arms[0]
    by_shape = _first_is_left(skeleton, legs)
    by_name, sides_from = _first_is_called_left(skeleton, chosen, legs, arms)
    if (by_name or by_shape) < 0:
        legs, arms, by_shape = (legs[1], legs[0]), (arms[1], arms[0]), -by_shape
    joints = {
        f"{side}_{part}": joint
        for side, leg, arm in zip(SIDES, legs, arms, strict=True)
        for part, joint in zip(LEG + ARM, leg + arm, strict=True)
    } | chosen
    _require_whole_limbs(skeleton, joints)
    legs, arms = _pair_of(joints, LEG), _pair_of(joints, ARM)
    leg_length = (skeleton.reach(legs[0]) + skeleton.reach(legs[1])) / 2
    reflected = by_shape < -_CLEARLY_SIDED
    to_left = _hip_axis(skeleton, legs) * (-1 if reflected else 1)
    found = {
        f"{side}_ball": _ball(skeleton, leg, to_left, leg_length)
        for side, leg in zip(SIDES, legs, strict=True)
    } | _neck_and_head(skeleton, legs, arms, leg_length)
    joints = {role: joint for role, joint in found.items() if joint is not None} | joints
    warnings = []
    if reflected:
        warnings.append(
            "The joints called left are on the body's right, so the file's axes were taken to be "
            "left-handed, and reflected."
        )
    if not by_name and by_shape < _CLEARLY_SIDED / 4:
        warnings.append(
            "Neither names, knees nor feet tell left from right; check with --joint left_hip=NAME."
        )
    if (roots := int((skeleton.parents < 0).sum())) > 1:
        hip = skeleton.names[joints["left_hip"]]
        warnings.append(f"The file has {roots} roots; the skeleton that holds {hip!r} was used.")
    joints = {role: joints[role] for role in ROLES if role in joints}
    return Roles(joints, leg_length, sides_from, reflected, warnings)


def _skeleton(bvh: Bvh) -> Skeleton:
    positions = joint_positions(bvh, slice(None, None, len(bvh.values) // _FRAMES_LOOKED_AT + 1))
    above = np.eye(len(bvh.joints), dtype=bool)
    for index, joint in enumerate(bvh.joints):
        if joint.parent >= 0:
            above[index] |= above[joint.parent]
    is_end_site = np.array([joint.is_end_site for joint in bvh.joints])
    return Skeleton([joint.name for joint in bvh.joints], bvh.parents, is_end_site, positions, above.T)


def _joint_named(skeleton: Skeleton, name: str) -> int:
    names = skeleton.names
    matches = [i for i, other in enumerate(names) if other == name]
    matches = matches or [i for i, other in enumerate(names) if other.lower() == name.lower()]
    if len(matches) > 1:
        raise InputError(f"{len(matches)} joints are called {name!r}; rename them in the file to choose one.")
    if not matches:
        close = difflib.get_close_matches(name, names, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        choices = [other for other, end in zip(names, skeleton.is_end_site, strict=True) if not end]
        more = f" and {len(choices) - 80} more" if len(choices) > 80 else ""
        raise InputError(f"Unknown joint {name!r}.{hint} Choose from: {', '.join(choices[:80])}{more}.")
    return matches[0]


def _pair_of(joints: dict[str, int], parts: tuple[str, ...]) -> _Limbs:
    left, right = (Limb(*(joints[f"{side}_{part}"] for part in parts)) for side in SIDES)
    return left, right


def _limbs(skeleton: Skeleton, chosen: dict[str, int]) -> tuple[_Limbs, _Limbs]:
    if all(f"{side}_{part}" in chosen for side in SIDES for part in LEG + ARM):
        return _pair_of(chosen, LEG), _pair_of(chosen, ARM)
    hints: Hints = {
        (joint, part): _NAME_HINT for joint, name in enumerate(skeleton.names) for part in named_parts(name)
    }
    hints |= {(joint, role.rpartition("_")[2]): _GIVEN_HINT for role, joint in chosen.items()}
    return find_limbs(skeleton, hints)


def _require_whole_limbs(skeleton: Skeleton, joints: dict[str, int]) -> None:
    """Refuse choices of the user's that leave a bone with no length, or one joint in two limbs."""
    roles = [f"{side}_{part}" for side in SIDES for part in LEG + ARM]
    for index, role in enumerate(roles):
        for other in roles[:index]:
            if skeleton.distance(joints[role], joints[other]) < 1e-9:
                names = f"{skeleton.names[joints[other]]!r} and {skeleton.names[joints[role]]!r}"
                raise InputError(
                    f"{other} and {role} are in the same place ({names}). Name others with --joint ROLE=NAME."
                )


def _direction(skeleton: Skeleton, start: int, end: int) -> Floats:
    """Unit vectors (frames, 3), or zeros where the joints coincide."""
    along = skeleton.positions[:, end] - skeleton.positions[:, start]
    return along / (length(along)[:, None] + 1e-30)


def _mean_dot(a: Floats, b: Floats) -> float:
    return float((a * b).sum(axis=-1).mean())


def _hip_axis(skeleton: Skeleton, legs: _Limbs) -> Floats:
    return _direction(skeleton, legs[1].root, legs[0].root)


def _shoulders_agree_with_hips(skeleton: Skeleton, legs: _Limbs, arms: _Limbs) -> float:
    return _mean_dot(_hip_axis(skeleton, legs), _direction(skeleton, arms[1].root, arms[0].root))


def _first_is_left(skeleton: Skeleton, legs: _Limbs) -> float:
    """Positive if the first leg is the left, by up to 2: knees fold backwards and feet point forwards."""
    evidence = 0.0
    for leg in legs:
        shin = _direction(skeleton, leg.middle, leg.end)
        to_left = np.cross(_direction(skeleton, leg.root, leg.middle), shin)
        foot = map(int, np.flatnonzero(skeleton.below[leg.end]))
        tip = max(foot, key=lambda joint: skeleton.distance(leg.end, joint))
        to_left += np.cross(_direction(skeleton, leg.end, tip), shin)
        evidence += _mean_dot(to_left, _hip_axis(skeleton, legs)) / 2
    return evidence


def _first_is_called_left(
    skeleton: Skeleton, chosen: dict[str, int], legs: _Limbs, arms: _Limbs
) -> tuple[int, str]:
    """Votes for the first leg and arm being the left ones, and who cast them."""
    given = {joint: named_side(role) for role, joint in chosen.items()}
    by_user = by_name = 0
    for limb, sign in zip(legs + arms, (1, -1, 1, -1), strict=True):
        by_user += sign * sum(side for joint, side in given.items() if skeleton.below[limb.root, joint])
        by_name += sign * sum(named_side(skeleton.names[joint]) for joint in limb)
    if by_user:
        return by_user, "the joints given"
    return by_name, "names" if by_name else "knees and feet"


def _ball(skeleton: Skeleton, leg: Limb, to_left: Floats, leg_length: float) -> int | None:
    """The joint under the ankle that is most like the ball of a foot, if any is."""
    forward = np.cross(_direction(skeleton, leg.middle, leg.end), to_left)
    usual = ANKLE_TO_BALL_LEGS * leg_length
    misfits = {}
    for joint in map(int, np.flatnonzero(skeleton.below[leg.end])):
        share = skeleton.distance(leg.end, joint) / usual
        ahead = _mean_dot(_direction(skeleton, leg.end, joint), forward)
        if 0.4 < share < 2.2 and ahead > 0.2:
            named = "ball" in named_parts(skeleton.names[joint])
            in_toes = skeleton.distance(leg.end, skeleton.parents[joint]) > 0.4 * usual
            # Markers and helper joints crowd the middle of a foot, so too short is worse than too long.
            size = max(math.log(share), -3 * math.log(share))
            misfits[joint] = size - ahead + 3 * in_toes + skeleton.is_end_site[joint] - 0.2 * named
    return min(misfits, key=lambda joint: misfits[joint], default=None)


def _neck_and_head(
    skeleton: Skeleton, legs: _Limbs, arms: _Limbs, leg_length: float
) -> dict[str, int | None]:
    """The joints, outside the limbs, that lie nearest to where a neck and a head belong."""
    hips, shoulders = (skeleton.positions[:, [a.root, b.root]].mean(axis=1) for a, b in (legs, arms))
    spine = (shoulders - hips) / (length(shoulders - hips)[:, None] + 1e-30)
    body = skeleton.common_ancestor(legs[0].root, arms[0].root)
    allowed = skeleton.below[body] & ~skeleton.below[[limb.root for limb in legs + arms]].any(axis=0)
    collars = skeleton.below[:, arms[0].root] != skeleton.below[:, arms[1].root]
    allowed &= ~collars
    heights = np.median(length(skeleton.positions - shoulders[:, None]), axis=0) / leg_length

    def nearest(role: str, among: Mask) -> int | None:
        expected = shoulders + ABOVE_SHOULDERS_LEGS[role] * leg_length * spine
        gaps = np.median(length(skeleton.positions - expected[:, None]), axis=0) / leg_length
        named = np.array([role in named_parts(name) for name in skeleton.names])
        misfits = np.where(among, gaps + 0.1 * skeleton.is_end_site - 0.02 * named, np.inf)
        return int(misfits.argmin()) if misfits.min() < 0.2 else None

    head = nearest("head", allowed)
    if head is None:
        return {}
    # Above dropped shoulders the neck is where a head belongs. It gives itself away by carrying one joint
    # more, where a head carries two eyes, or only its crown, which is further off.
    carried = (skeleton.parents == head) & ~skeleton.is_end_site & (heights > heights[head] + 0.03)
    if carried.sum() == 1 and heights[carried][0] < _HIGHEST_HEAD_LEGS:
        head = int(carried.argmax())
    allowed &= skeleton.below[:, head]
    allowed[head] = False
    return {"neck": nearest("neck", allowed), "head": head}
