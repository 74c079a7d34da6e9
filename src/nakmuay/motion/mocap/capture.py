"""A BVH file as sixteen landmarks of a body, in metres, with z up and the floor at zero."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.errors import InputError, require_choice, require_number
from nakmuay.motion.mocap import estimates, placing, upright
from nakmuay.motion.mocap.bvh import Bvh, read_bvh
from nakmuay.motion.mocap.kinematics import joint_orientations, joint_positions
from nakmuay.motion.mocap.roles import ROLES, SIDES, Roles, find_roles

_FPS_RANGE = (1.0, 10_000.0)
# A smaller tilt cannot be told from the way that he stands.
_LEAST_TILT_DEG = 7.0


@dataclass(frozen=True)
class Overrides:
    """What the user knows about a file. Whatever is left out is inferred."""

    unit: str | float | None = None
    """m, cm, mm, inch, cmu, or the metres in one unit."""
    up: str | None = None
    """x, y, z, -x, -y or -z. It is taken exactly, so a tilted floor is not levelled."""
    floor: float | None = None
    """The floor's height along the up axis, in metres."""
    fps: float | None = None
    joints: dict[str, str] = field(default_factory=dict)
    """Role to joint name."""


@dataclass(frozen=True)
class Capture:
    """Positions are in metres and right-handed, with z up and the floor at 0; not turned or centred."""

    fps: float
    times: Floats
    """(frames,) seconds on the file's own clock, which frames left out at the start do not shift."""
    landmarks: dict[str, Floats]
    """(frames, 3) for each of `ROLES`. A shoulder is the upper arm's root; a ball is the ball of a foot."""
    joints: Floats
    """(frames, joints, 3): the file's whole skeleton, with its End Sites."""
    parents: Ints
    """(joints,), with -1 where no bone leads to the joint."""
    metres_per_unit: float
    unit: str
    up: str
    tilt_deg: float
    """By how much the floor was levelled."""
    floor_m: float
    """The floor's height in the file."""
    roles: dict[str, str]
    """Role to joint name. A role is absent if the skeleton lacks the joint and its landmark is estimated."""
    gaps: dict[float, int]
    """The times at which the file has NaN for a joint that moves a landmark, each with its line."""
    warnings: list[str]
    leg_m: float
    """Thigh plus shin."""
    sides_from: str
    overrides: Overrides

    def describe(self) -> list[str]:
        """What was inferred or given, each with the flag that sets it."""
        given = self.overrides

        def source(value: object, flag: str, otherwise: str = "inferred") -> str:
            return f"({otherwise if value is None else 'given'}; {flag})"

        def joint(role: str) -> str:
            return self.roles.get(role, "(estimated)") + (" (given)" if role in given.joints else "")

        lines = [
            f"Frames: {len(self.times)} at {self.fps:.5g} fps, {self.times[0]:.2f} to {self.times[-1]:.2f} s "
            + source(given.fps, "--fps", "from the file"),
            f"Unit: {self.unit}, so a leg is {self.leg_m:.2f} m {source(given.unit, '--unit')}",
            f"Up: {self.up} {source(given.up, '--up')}",
            f"Floor: at {round(self.floor_m, 3) + 0:.3f} m {source(given.floor, '--floor')}",
        ]
        if left_out := round(self.times[0] * self.fps):
            lines.insert(1, f"Left out: a T-pose or rest pose, in the first {left_out} of the file's frames")
        lines.append(f"Joints, with left and right told by {self.sides_from} (--joint ROLE=NAME):")
        parts = [role.removeprefix("left_") for role in ROLES if role.startswith("left_")]
        lines += [f"  left_{p} {joint(f'left_{p}')}, right_{p} {joint(f'right_{p}')}" for p in parts]
        return [*lines, f"  neck {joint('neck')}, head {joint('head')}"]


def load_capture(path: Path, overrides: Overrides | None = None) -> Capture:
    """Read a BVH file and work out what is in it, or raise an InputError with the line or the cause."""
    overrides = overrides or Overrides()
    _check(overrides)
    bvh = read_bvh(path)
    try:
        return capture_from(bvh, overrides)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def capture_from(bvh: Bvh, overrides: Overrides) -> Capture:
    """What `load_capture` does once the file is read."""
    roles = find_roles(bvh, overrides.joints)
    if len(bvh.values) < 2:
        raise InputError("The file holds one frame: a pose, not a motion.")
    warnings = bvh.warnings + roles.warnings
    fps = _frame_rate(bvh) if overrides.fps is None else float(overrides.fps)
    unit, metres_per_unit = _unit(overrides.unit, roles.leg_length)
    leg_m = roles.leg_length * metres_per_unit
    if not placing.HUMAN_LEG_M[0] <= leg_m <= placing.HUMAN_LEG_M[1]:
        warnings.append(f"In the unit given, a leg is {leg_m:.3g} m long; check --unit.")

    joints = joint_positions(bvh)
    first = placing.calibration_frames(_tracks(joints, roles), roles.leg_length, fps)
    joints = joints[first:]
    up, tilt_deg, to_world, doubts = _orientation(_tracks(joints, roles), roles.leg_length, overrides.up)
    to_world = np.diag([1.0, -1.0 if roles.reflected else 1.0, 1.0]) @ to_world
    gaps, gap_warnings = _gaps(bvh, roles, fps)
    for block in np.array_split(joints, joints.size // 1_000_000 + 1):  # In place: it can be a gigabyte.
        block[...] = block @ (metres_per_unit * to_world.T)

    landmarks = {role: track.copy() for role, track in _tracks(joints, roles).items()}
    for side in SIDES:
        ball = roles.joints.get(f"{side}_ball")
        if ball is None:
            foot = to_world @ joint_orientations(bvh, roles.joints[f"{side}_ankle"], slice(first, None))
            landmarks[f"{side}_ball"] = estimates.ball_from_stance(landmarks, side, foot, leg_m)
        elif bvh.joints[ball].is_end_site and f"{side}_ball" not in overrides.joints:
            landmarks[f"{side}_ball"] = estimates.ball_short_of_tip(landmarks, side, leg_m)
    landmarks = {
        role: landmarks[role] if role in landmarks else estimates.on_spine(landmarks, role, leg_m)
        for role in ROLES
    }

    floor_m = placing.floor_height(landmarks, leg_m, fps) if overrides.floor is None else overrides.floor
    for track in (joints, *landmarks.values()):
        track[..., 2] -= floor_m
    return Capture(
        fps=fps,
        times=np.arange(first, len(bvh.values)) / fps,
        landmarks=landmarks,
        joints=joints,
        # The links from a dummy root to the body are not bones.
        parents=np.where(_landmarks_below(bvh, roles) == len(roles.joints), -1, bvh.parents),
        metres_per_unit=metres_per_unit,
        unit=unit,
        up=up,
        tilt_deg=tilt_deg,
        floor_m=float(floor_m),
        roles={role: bvh.joints[joint].name for role, joint in roles.joints.items()},
        gaps=gaps,
        warnings=warnings + doubts + gap_warnings,
        leg_m=leg_m,
        sides_from=roles.sides_from,
        overrides=overrides,
    )


def _check(overrides: Overrides) -> None:
    """Refuse a bad flag before a large file is read."""
    _unit(overrides.unit, leg_length=1.0)
    if overrides.up is not None:
        require_choice("up axis", overrides.up, sorted(upright.UP_AXES, key=lambda name: (len(name), name)))
    if overrides.floor is not None:
        require_number("--floor", overrides.floor, -1e6, 1e6)
    if overrides.fps is not None:
        require_number("--fps", overrides.fps, *_FPS_RANGE)
    for role in overrides.joints:
        require_choice("role", role, ROLES)


def _frame_rate(bvh: Bvh) -> float:
    if not 1 / _FPS_RANGE[1] <= bvh.frame_seconds <= 1 / _FPS_RANGE[0]:
        raise InputError(
            f"A Frame Time of {bvh.frame_seconds:g} s cannot be right. Give the rate with --fps."
        )
    fps = 1 / bvh.frame_seconds
    # 0.008333 means 120, but 29.97 is a rate of its own.
    return float(round(fps)) if abs(fps - round(fps)) < 5e-4 * fps else fps


def _unit(given: str | float | None, leg_length: float) -> tuple[str, float]:
    """The unit in words, and its metres."""
    unit = placing.known_unit(leg_length) if given is None else given
    if unit is None:
        metres = placing.USUAL_LEG_M / leg_length
        return f"none known, taken as {metres:.4g} m", metres
    if isinstance(unit, str) and unit in placing.UNITS_M:
        metres = placing.UNITS_M[unit]
        return f"cmu ({metres:.4f} m)" if unit == "cmu" else unit, metres
    try:
        metres = float(unit)
    except ValueError:
        choices = ", ".join(placing.UNITS_M)
        raise InputError(
            f"Unknown unit {unit!r}. Choose from: {choices}, or the metres in one unit."
        ) from None
    return f"{metres:g} m", require_number("--unit", metres, 1e-9, 1e9)


def _orientation(
    landmarks: placing.Landmarks, leg_length: float, given: str | None
) -> tuple[str, float, Floats, list[str]]:
    """The up axis, the tilt that was levelled, the rotation from the file's axes to ours, and warnings."""
    up, *rivals = upright.up_axes(landmarks, leg_length)
    if given and given not in (up, *rivals):
        return (
            given,
            0,
            np.array(upright.UP_AXES[given]),
            [f"The body stands along {up}, not {given}; check --up."],
        )
    warnings = [f"Up may be {rivals[0]} and not {up}; check --up."] if rivals and not given else []
    up = given or up
    levelling, axes = upright.levelling(landmarks, leg_length, up), np.array(upright.UP_AXES[up])
    if (tilt_deg := float(np.degrees(levelling.magnitude()))) < _LEAST_TILT_DEG:
        return up, 0, axes, warnings
    tilted = f"The floor is tilted by {tilt_deg:.0f} degrees"
    if given:
        return up, 0, axes, [f"{tilted}; leave out --up to have it levelled."]
    return (
        up,
        tilt_deg,
        levelling.as_matrix() @ axes,
        [*warnings, f"{tilted}, and was levelled; --up {up} leaves it as it is."],
    )


def _gaps(bvh: Bvh, roles: Roles, fps: float) -> tuple[dict[float, int], list[str]]:
    """`Capture.gaps`, and a warning for those and another for any NaN that does no harm."""
    below, ankles = _landmarks_below(bvh, roles), [roles.joints[f"{side}_ankle"] for side in SIDES]
    frames: dict[bool, list[Ints]] = {}
    for index, joint in enumerate(bvh.joints):
        # A joint's turn moves only what it carries, but an ankle's may be all that tells where the foot is.
        carries = below[index] > (index in roles.joints.values()) or index in ankles
        for channel, column in joint.columns:
            if column in bvh.missing:
                matters = bool(carries or (below[index] and channel.endswith("position")))
                frames.setdefault(matters, []).append(bvh.missing[column])
    gaps, warnings = {}, []
    for matters, parts in frames.items():
        where = np.unique(np.concatenate(parts))
        lines, times = bvh.line_numbers[where], where / fps
        place = f"line {lines[0]} ({times[0]:.2f} s)"
        if len(where) > 1:
            place = f"{len(where)} lines from {place} to line {lines[-1]} ({times[-1]:.2f} s)"
        outcome = "a window must keep clear of it" if matters else "its joints are not used"
        warnings.append(f"The file has NaN or infinity in {place}; {outcome}.")
        if matters:
            gaps = dict(zip(times.tolist(), lines.tolist(), strict=True))
    return gaps, warnings


def _tracks(joints: Floats, roles: Roles) -> placing.Landmarks:
    return {role: joints[:, joint] for role, joint in roles.joints.items()}


def _landmarks_below(bvh: Bvh, roles: Roles) -> Ints:
    """For each joint, how many landmarks are at it or descend from it."""
    counts = np.bincount(list(roles.joints.values()), minlength=len(bvh.joints))
    for index, joint in reversed(list(enumerate(bvh.joints))):
        if joint.parent >= 0:
            counts[joint.parent] += counts[index]
    return counts
