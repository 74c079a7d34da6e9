"""Works out which way is up in a capture. Lengths are in legs (thigh plus shin), so the unit is no matter."""

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from nakmuay.arrays import Floats, Mask
from nakmuay.geometry import dot, length
from nakmuay.motion.mocap.placing import ABOVE_SOLE_LEGS, Landmarks, middle, unit_vectors
from nakmuay.motion.mocap.roles import SIDES

UP_AXES = {
    "z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "y": ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    "x": ((0, 1, 0), (0, 0, 1), (1, 0, 0)),
    "-z": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-y": ((0, 0, 1), (-1, 0, 0), (0, -1, 0)),
    "-x": ((0, 1, 0), (0, 0, -1), (-1, 0, 0)),
}
"""For each up axis, a rotation from the file's axes to ours."""

_USUAL_AXES = ("y", "z")
_FRAMES_LOOKED_AT = 500
# Each segment's mass, shared between the joints at its ends.
_MASS_SHARES = {"hip": 0.36, "knee": 0.17, "ankle": 0.06, "shoulder": 0.35, "elbow": 0.04, "wrist": 0.02}
_TOUCHING_LEGS = 0.2
_BEARINGS = np.array([np.cos(turns := np.arange(8) * np.pi / 4), np.sin(turns)])
# What counts against an axis beside the body's own evidence, in legs of misfit.
_UNUSUAL_AXIS, _FLOOR_AWAY_FROM_ZERO, _ALL_ACTION_LYING_DOWN = 0.1, 0.1, 0.2
_CLOSE_CALL = 0.05
_END_SHARE, _DISAGREEMENT_DEG = 0.05, 6
# How far each sign of a level floor is off in an ordinary capture.
_SOLE_SPREAD_LEGS, _ACROSS_FEET_SPREAD_LEGS, _ALONG_FEET_SPREAD_LEGS = 0.03, 0.03, 0.15


def up_axes(landmarks: Landmarks, leg_length: float) -> list[str]:
    """The axis that is up, followed by any other that may be.

    The line of the body does not tell, since he may lie down for most of a take. But along the true axis he
    keeps to one floor, with his weight over whatever touches it.
    """
    body, steps = _sampled(landmarks, leg_length)
    action = length(np.array([steps[role] - middle(steps, "hip") for role in steps])).max(axis=0) ** 2 + 1e-12
    misfits, on_zero, action_on_feet = {}, [], {}
    for name, rotation in UP_AXES.items():
        turned = {role: track @ np.transpose(rotation) for role, track in body.items()}
        on_feet, points = standing(turned), np.stack(list(turned.values()), axis=1)
        lowest = points[..., 2].min(axis=1)
        # A body on the ground may sink into it, so the feet tell best where the floor is.
        floor = np.median(lowest[on_feet] if on_feet.any() else lowest)
        # A body that is merely centred on zero must not pass for one that lies on it.
        if (-_TOUCHING_LEGS if on_feet.any() else 0) < floor < _TOUCHING_LEGS:
            on_zero.append(name)
        action_on_feet[name] = action[on_feet].sum() / action.sum()
        if not on_feet.any():
            continue
        touching = points[..., 2] < lowest[:, None] + _TOUCHING_LEGS
        beyond_weight = (points - _centre_of_mass(turned)[:, None])[..., :2] @ _BEARINGS
        overhang = -np.where(touching[..., None], beyond_weight, -np.inf).max(axis=1).min(axis=1)
        misfits[name] = (
            np.maximum(overhang, 0).mean()
            + np.abs(lowest - np.median(lowest)).mean()
            + _UNUSUAL_AXIS * (name not in _USUAL_AXES)
            + _FLOOR_AWAY_FROM_ZERO * (name not in on_zero)
            + _ALL_ACTION_LYING_DOWN * (1 - action_on_feet[name])
        )
    ranked = sorted(misfits, key=lambda name: misfits[name])
    close = [name for name in ranked if misfits[name] < misfits[ranked[0]] + _CLOSE_CALL]
    # Lying straight looks like standing along another axis, but seldom on a floor at the file's zero.
    rivals = [name for name in _USUAL_AXES if name in on_zero and ranked[0] not in on_zero]
    busier = [name for name in rivals if action_on_feet[name] > action_on_feet[ranked[0]]]
    return list(dict.fromkeys(busier + close + rivals))


def levelling(landmarks: Landmarks, leg_length: float, up: str) -> Rotation:
    """What turns the floor level once `up` is z, as a capture from a tilted camera needs."""
    body, _ = _sampled(landmarks, leg_length)
    body = {role: track @ np.transpose(UP_AXES[up]) for role, track in body.items()}
    if not (frames := np.flatnonzero(standing(body))).size:
        return Rotation.identity()
    ends = round(_END_SHARE * len(frames)) + 1
    whole, at_ends = (
        _levelling({role: track[chosen] for role, track in body.items()})
        for chosen in (frames, np.append(frames[:ends], frames[-ends:]))
    )
    # A leg that is held out for long looks like a stance on a slope, but a take seldom starts and ends so.
    if np.degrees((whole * at_ends.inv()).magnitude()) > _DISAGREEMENT_DEG:
        return min(whole, at_ends, key=lambda rotation: float(rotation.magnitude()))
    return whole


def _levelling(body: Landmarks) -> Rotation:
    """As a rule his soles lie in the floor, and his weight is over the line between them."""
    parts = [part for part in ABOVE_SOLE_LEGS if all(f"{side}_{part}" in body for side in SIDES)]
    feet = np.array([[body[f"{side}_{part}"] for part in parts] for side in SIDES])
    above_sole = np.array([ABOVE_SOLE_LEGS[part] for part in parts])[:, None]
    left, right = feet.mean(axis=1)
    weight, along = _centre_of_mass(body) - (left + right) / 2, unit_vectors(left - right)

    def misfits(slopes: Floats) -> Floats:
        vertical = unit_vectors(np.append(slopes, 1))
        # A heel may be raised, so it is the lowest part of each sole that rests.
        soles = (feet @ vertical - above_sole).min(axis=1)
        off_centre = weight - np.outer(weight @ vertical, vertical)
        return np.concatenate(
            [
                *(soles - np.median(soles)) / _SOLE_SPREAD_LEGS,
                dot(off_centre, np.cross(along, vertical)) / _ACROSS_FEET_SPREAD_LEGS,
                dot(off_centre, along) / _ALONG_FEET_SPREAD_LEGS,
            ]
        )

    usual = unit_vectors(np.median(weight, axis=0))
    # This loss forgives the frames in which he kicks, steps or jumps.
    slopes = least_squares(misfits, usual[:2] / max(usual[2], 0.5), loss="cauchy").x
    return Rotation.align_vectors([0, 0, 1], np.append(slopes, 1))[0]


def _sampled(landmarks: Landmarks, leg_length: float) -> tuple[Landmarks, Landmarks]:
    """Some frames, in legs, and how far each landmark moves by the next frame."""
    frames = np.arange(len(landmarks["left_hip"]) - 1)
    frames = frames[:: len(frames) // _FRAMES_LOOKED_AT + 1]
    return (
        {role: track[frames] / leg_length for role, track in landmarks.items()},
        {role: (track[frames + 1] - track[frames]) / leg_length for role, track in landmarks.items()},
    )


def standing(body: Landmarks) -> Mask:
    """Where the line from ankles to shoulders is nearer to +z than to any other axis."""
    line = middle(body, "shoulder") - middle(body, "ankle")
    return line[:, 2] >= np.abs(line).max(axis=1)


def _centre_of_mass(body: Landmarks) -> Floats:
    return np.sum([share * middle(body, part) for part, share in _MASS_SHARES.items()], axis=0)
