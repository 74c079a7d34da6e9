"""Writes small BVH files of a humanoid who stands in an orthodox guard, strikes, and returns to it.

The motion is laid out as positions, in metres, facing +x with z up (`performance`), and then saved in
whatever conventions a test asks for (`humanoid_bvh`, `write_humanoid`). So a test knows the right answer.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

SECONDS = 2.4
STRIKE_SECONDS = {
    "jab": (0.8, 1.1), "cross": (0.8, 1.2), "front_kick": (0.7, 1.7), "shin_kick": (0.7, 1.3),
    "roundhouse": (0.6, 1.9), "spinning_kick": (0.6, 1.9), "arm_swing": (0, 2.4), "none": (0.8, 1.3),
}  # fmt: skip
"""When each strike leaves the guard and is back in it. A straight one is furthest out half-way."""

UNITS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "inch": 0.0254}
X, Y, Z = np.eye(3)
TO_FILE_AXES = {
    "z": np.array([X, Y, Z]),
    "y": np.array([Y, Z, X]),
    "x": np.array([Z, X, Y]),
    "-z": np.array([X, -Y, -Z]),
    "-y": np.array([-Y, -Z, X]),
    "-x": np.array([-Z, X, -Y]),
}

SIDES = {"left": 1, "right": -1}
_TRUNK = ("pelvis", "spine", "chest", "neck", "head")
_LIMBS = ("hip", "knee", "ankle", "ball", "collar", "shoulder", "elbow", "wrist")
NAMINGS = {
    "plain": (
        "{}",
        "{Side}{}",
        "Hips Spine Spine1 Neck Head UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
    ),
    "prefixed": (
        "rig:{}",
        "rig:{Side}{}",
        "Hips Spine Spine1 Neck Head UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
    ),
    "anatomical": (
        "{}",
        "{Side}{}",
        "Hips Ab Chest Neck Head Hip Knee Ankle Toe Collar Shoulder Elbow Wrist",
    ),
    "blender": (
        "{}",
        "{}.{S}",
        "hips spine chest neck head thigh shin foot toe shoulder upper_arm forearm hand",
    ),
    "biped": (
        "Bip01 {}",
        "Bip01 {S} {}",
        "Pelvis Spine Spine1 Neck Head Thigh Calf Foot Toe0 Clavicle UpperArm Forearm Hand",
    ),
    "daz": ("{}", "{s}{}", "hip abdomen chest neck head Thigh Shin Foot Toe Collar Shldr ForeArm Hand"),
    "capitals": (
        "{}",
        "{S}{}",
        "ROOT0 BACK THORAX NECK HEAD FEMUR TIBIA FOOT TOES CLAVICLE HUMERUS RADIUS WRIST",
    ),
    "nameless": None,
}

_ANKLE_M, _UPPER_ARM_M, _FOREARM_M = 0.07, 0.30, 0.26


@dataclass(frozen=True)
class Take:
    """What is performed, and how it is saved."""

    strike: str = "cross"
    """One of `STRIKE_SECONDS`. All but the jab are with the right hand or leg; mirrored, the other side's."""
    hold_seconds: float = 0
    """How long a straight strike stays out, creeping a little further."""
    turn_degrees: float = 0
    """How far to the left a roundhouse or a spinning kick has turned him by its end."""
    lying_seconds: float = 0
    """How long he lies on the floor before he rises, in a second, and begins."""
    fallen_towards: float = 180
    """The way that his head then lies, in degrees from his front to his left."""
    tilt_degrees: tuple[float, float] = (0, 0)
    """Of the whole recording, floor and all, about x and y."""
    mirrored: bool = False
    leg_m: float = 0.86
    """Thigh plus shin. The stance and the kick scale with it; the trunk and arms do not."""
    fps: float = 60
    facing_degrees: float = 0
    place_m: tuple[float, float] = (0, 0)
    floor_m: float = 0
    tiptoe_seconds: float = 0
    """How long he takes to come down from tiptoe at the start."""
    unit: str | float = "cm"
    up: str = "y"
    naming: str = "plain"
    orders: tuple[str, ...] = ("ZXY",)
    """Rotation orders, dealt to the joints in turn."""
    zero_pose: str = "t"
    """t, arms_down, or scrambled (every bone points its own way)."""
    t_pose_frames: int = 0
    fade_frames: int = 0
    """The T-pose, and then the fade from it, take the place of the first frames; the clock is unchanged."""
    toes: bool = True
    right_first: bool = False
    lengths_in_channels: bool = False
    dummy_root: bool = False
    root_offset_is_first_frame: bool = False


def write_humanoid(path, **options):
    """Write `Take(**options)` to `path`, and return the path."""
    path.write_text(humanoid_bvh(**options))
    return path


def joint_name(joint, naming):
    """What a naming calls a joint such as "left_knee"."""
    side, _, part = joint.rpartition("_")
    index = (_TRUNK + _LIMBS).index(part)
    if NAMINGS[naming] is None:
        return f"j{(index + 13 * (side == 'left')) * 7 % 27}"
    central, sided, words = NAMINGS[naming]
    form = sided if side else central
    return form.format(words.split()[index], Side=side.title(), S=side[:1].upper(), s=side[:1])


def performance(**options):
    """Each joint's true positions (frames, 3), in metres with z up and the floor at 0, with no T-pose."""
    return _perform(Take(**options))[0]


def humanoid_bvh(**options):
    """The text of the file for `Take(**options)`."""
    take = Take(**options)
    bones = _bones(take)
    positions, turns = _perform(take)
    turns = _after_t_pose(take, turns)
    axes = TO_FILE_AXES[take.up]
    tilt = Rotation.from_rotvec([*take.tilt_degrees, 0], degrees=True).as_matrix()
    turns = {joint: tilt @ turn for joint, turn in turns.items()}
    to_file = axes / UNITS_M.get(take.unit, take.unit)
    zero = _zero_pose(take, bones)
    world = {joint: axes @ turn @ zero[joint].T @ axes.T for joint, turn in turns.items()}
    frames = len(positions["pelvis"])
    lines, columns = [], []

    def numbers(values):
        return " ".join(f"{value:.8g}" for value in values)

    def write(joint, keyword):
        parent, offset = bones[joint]
        offset = to_file @ zero[parent] @ offset if parent else np.zeros(3)
        if joint not in turns:
            lines.extend(["End Site", "{", f"OFFSET {numbers(offset)}", "}"])
            return
        order = take.orders[list(turns).index(joint) % len(take.orders)]
        channels = [f"{axis}rotation" for axis in order]
        if not parent or take.lengths_in_channels:
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            root = (positions["pelvis"] + take.floor_m * Z) @ tilt.T @ to_file.T
            columns.append(np.tile(offset, (frames, 1)) if parent else root)
            offset = root[0] if take.root_offset_is_first_frame and not parent else np.zeros(3)
        local = world[parent].transpose(0, 2, 1) @ world[joint] if parent else world[joint]
        columns.append(Rotation.from_matrix(local).as_euler(order, degrees=True, suppress_warnings=True))
        lines.extend([f"{keyword} {joint_name(joint, take.naming)}", "{", f"OFFSET {numbers(offset)}"])
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        for child in bones:
            if bones[child][0] == joint:
                write(child, "JOINT")
        lines.append("}")

    if take.dummy_root:
        lines += ["ROOT Reference", "{", "OFFSET 0 0 0", "CHANNELS 3 Xposition Yposition Zposition"]
        columns.append(np.zeros((frames, 3)))
    write("pelvis", "JOINT" if take.dummy_root else "ROOT")
    lines += ["}"] * take.dummy_root
    rows = [numbers(row) for row in np.hstack(columns).round(7)]
    motion = ["MOTION", f"Frames: {frames}", f"Frame Time: {1 / take.fps:.7f}", *rows]
    return "\n".join(["HIERARCHY", *lines, *motion]) + "\n"


def _bones(take):
    """Each joint's and End Site's parent, and its offset in the T-pose."""
    bones = {
        "pelvis": (None, 0 * Z),
        "spine": ("pelvis", 0.11 * Z),
        "chest": ("spine", 0.17 * Z),
        "neck": ("chest", 0.22 * Z),
        "head": ("neck", 0.09 * Z),
        "crown": ("head", 0.17 * Z),
    }
    for side, y in list(SIDES.items())[:: -1 if take.right_first else 1]:
        bones |= {
            f"{side}_collar": ("chest", 0.03 * y * Y + 0.18 * Z),
            f"{side}_shoulder": (f"{side}_collar", 0.16 * y * Y),
            f"{side}_elbow": (f"{side}_shoulder", _UPPER_ARM_M * y * Y),
            f"{side}_wrist": (f"{side}_elbow", _FOREARM_M * y * Y),
            f"{side}_fingertip": (f"{side}_wrist", 0.1 * y * Y),
            f"{side}_hip": ("pelvis", 0.09 * y * Y - 0.05 * Z),
            f"{side}_knee": (f"{side}_hip", -take.leg_m / 2 * Z),
            f"{side}_ankle": (f"{side}_knee", -take.leg_m / 2 * Z),
            f"{side}_ball": (f"{side}_ankle", 0.13 * X - 0.05 * Z),
        }
        if take.toes:
            bones[f"{side}_toe_tip"] = (f"{side}_ball", 0.06 * X)
    return bones


def _perform(take):
    """Positions (frames, 3), and each joint's turn (frames, 3, 3) from the T-pose, both in the world."""
    bones = _bones(take)
    late = take.lying_seconds and take.lying_seconds + 1
    times = np.arange(round((late + SECONDS + take.hold_seconds) * take.fps) + 1) / take.fps - late
    start, end = STRIKE_SECONDS[take.strike]
    held = np.clip(times - (start + end) / 2, 0, take.hold_seconds)
    times = times - held
    progress = np.clip((times - start) / (end - start), 0, 1)
    out = (
        np.sin(np.pi * progress) ** 2 * (1 - 0.02 * (take.hold_seconds - held) / (take.hold_seconds or 1))
    )[:, None]
    spin = 0 * out
    if turned := {"roundhouse": 100, "spinning_kick": -165}.get(take.strike):
        out = _through([0, 0.4, 0.7, 1], [0, 1, 0.3, 0], progress)
        spin = _through([0, 0.4, 1], [0, turned, take.turn_degrees], progress)
    kicks = take.strike.endswith(("kick", "roundhouse"))
    jab, cross, kick = out * (take.strike == "jab"), out * (take.strike == "cross"), out * kicks
    # From the hip to the ankle of a kick, before any spin.
    aim = {
        "shin_kick": X - 1.1 * Z,
        "roundhouse": 0.2 * X - Y - 0.1 * Z,
        "spinning_kick": -X - 0.3 * Y - 0.5 * Z,
    }
    aim = _unit(aim.get(take.strike, X + 0.1 * Z))
    scale = take.leg_m / 0.86
    heels = _ease(1 - times / take.tiptoe_seconds)[:, None] if take.tiptoe_seconds else 0 * out
    # His weight is over the lead foot before the rear one leaves the floor, and until it is back.
    lean = (_ease((times - start + 0.3) / 0.4) * _ease((end + 0.3 - times) / 0.4))[:, None]
    lean = lean * kicks

    away = _about(np.cross(aim, Z), kick * (30 if turned else 0))
    hips = away @ _about(Z, -25 + 25 * cross - 5 * jab + 25 * kick)
    trunk = (
        away @ _about(Z, -30 + 55 * cross - 15 * jab + 20 * kick) @ _about(Y, 5 - 15 * kick * (not turned))
    )
    turns = {"pelvis": hips, "spine": trunk, "chest": trunk, "neck": trunk, "head": _about(Z, 0 * out)}
    pelvis = (_ANKLE_M + 0.05 + 0.91 * take.leg_m + 0.06 * heels) * Z + 0.04 * cross * X
    positions = {"pelvis": pelvis + lean * scale * (0.19 * X + 0.08 * Y - 0.04 * Z)}

    def place(joint):
        parent, offset = bones[joint]
        positions[joint] = positions[parent] + turns[parent] @ offset
        return positions[joint]

    def reach(root, middle, tip, target, bulge, rest_hinge):
        """Bend a limb so that its tip is at `target` and its middle joint points towards `bulge`."""
        upper, lower = (np.linalg.norm(bones[joint][1]) for joint in (middle, tip))
        line = target - place(root)
        span = np.linalg.norm(line, axis=1, keepdims=True)
        hinge = _unit(np.cross(bulge, line))
        along = (upper**2 - lower**2 + span**2) / (2 * span)
        first = along * line / span + np.sqrt(upper**2 - along**2) * np.cross(line / span, hinge)
        for joint, child, bone in ((root, middle, first), (middle, tip, line - first)):
            turns[joint] = _frame(bone, hinge) @ _frame(bones[child][1], rest_hinge).T
            place(child)

    for joint in _TRUNK[1:]:
        place(joint)
    for side, y in SIDES.items():
        lead = side == "left"
        place(f"{side}_collar")
        turns[f"{side}_collar"] = trunk
        guard = positions["neck"] + (0.33 * X + 0.10 * Y if lead else 0.18 * X - 0.12 * Y) + 0.02 * Z
        punch = jab if lead else cross
        extended = place(f"{side}_shoulder") + 0.545 * _unit(X - 0.2 * y * Y + 0.08 * Z)
        arm = (f"{side}_{part}" for part in ("shoulder", "elbow", "wrist"))
        if take.strike == "arm_swing":
            hanging = _about(Y, -15 + 45 * y * np.sin(2 * np.pi * times)[:, None]) @ -Z
            reach(*arm, positions[f"{side}_shoulder"] + 0.52 * hanging, 0.3 * y * Y - X - Z, -y * Z)
        else:
            reach(*arm, guard + punch * (extended - guard), 0.3 * y * Y - Z, -y * Z)
        turns[f"{side}_wrist"] = turns[f"{side}_elbow"]

        heading = _about(Z, (-10 if lead else -40) * (1 - kick * (not lead)))
        foot = heading @ _about(Y, 35 * heels - 50 * kick * (not lead))
        ball = scale * (0.17 * X + 0.11 * Y if lead else -0.22 * X - 0.13 * Y) + _ANKLE_M * Z
        ball = ball + heading[0] @ bones[f"{side}_ball"][1]
        ankle = ball - heading[0] @ _about(Y, 35 * heels) @ bones[f"{side}_ball"][1]
        if lead:
            pivot = ball * [1, 1, 0]
        else:
            # A Bezier curve through the chamber, so that the knee rises before the leg straightens.
            chamber = scale * (0.2 * X - 0.08 * Y + (0.2 if take.strike == "shin_kick" else 0.7) * Z)
            if turned:
                chamber = place("right_hip") + take.leg_m * (0.4 * aim - 0.4 * Z)
            target = place("right_hip") + 0.97 * take.leg_m * aim
            ankle = (1 - kick) ** 2 * ankle + 2 * kick * (1 - kick) * chamber + kick**2 * target
        leg = (f"{side}_{part}" for part in ("hip", "knee", "ankle"))
        reach(*leg, ankle, heading @ X + 2 * kick * (not (lead or turned)) * Z, Y)
        if turned and not lead:
            foot = _blended(heading, turns["right_knee"] @ _about(Y, 20 * kick), _ease(3 * kick))
        turns[f"{side}_ankle"] = foot
        place(f"{side}_ball")
        if take.toes:
            turns[f"{side}_ball"] = foot if turned else heading @ _about(Y, -50 * kick * (not lead))

    # He spins on the ball of his lead foot, and falls over about it like a plank.
    fallen = _ease(-times)[:, None]
    whole = _about(_about(Z, np.array([[take.fallen_towards]]))[0] @ Y, 90 * fallen) @ _about(Z, spin)
    positions = {
        joint: np.einsum("fij,fj->fi", whole, track - pivot) + pivot for joint, track in positions.items()
    }
    turns = {joint: whole @ turn for joint, turn in turns.items()}
    lift = np.maximum(0.02 - np.min([track[:, 2:] for track in positions.values()], axis=0), 0) * (fallen > 0)
    positions = {joint: track + lift * Z for joint, track in positions.items()}

    if take.mirrored:
        flip = np.diag([1.0, -1.0, 1.0])
        positions = {_other_side(joint): track @ flip for joint, track in positions.items()}
        turns = {_other_side(joint): flip @ turn @ flip for joint, turn in turns.items()}
    facing = _about(Z, np.array([[take.facing_degrees]]))[0]
    positions = {joint: track @ facing.T + (*take.place_m, 0) for joint, track in positions.items()}
    return positions, {joint: facing @ turn for joint, turn in turns.items()}


def _after_t_pose(take, turns):
    frames = np.arange(len(turns["pelvis"]))
    share = np.clip((frames - take.t_pose_frames + 1) / (take.fade_frames + 1), 0, 1)[:, None]
    return {
        joint: Rotation.from_rotvec(Rotation.from_matrix(turn).as_rotvec() * share).as_matrix()
        for joint, turn in turns.items()
    }


def _zero_pose(take, bones):
    """Each joint's turn from the T-pose when all the file's angles are zero."""
    if take.zero_pose == "scrambled":
        random = np.random.default_rng(0)
        return {joint: Rotation.from_rotvec(random.normal(size=3)).as_matrix() for joint in bones}
    zero = {joint: np.eye(3) for joint in bones}
    if take.zero_pose == "arms_down":
        for side, y in SIDES.items():
            down = _about(X, np.array([[-90.0 * y]]))[0]
            zero |= {f"{side}_{part}": down for part in ("shoulder", "elbow", "wrist")}
    return zero


def _other_side(joint):
    side, _, part = joint.partition("_")
    return {"left": f"right_{part}", "right": f"left_{part}"}.get(side, joint)


def _about(axis, degrees):
    return Rotation.from_rotvec(degrees * axis, degrees=True).as_matrix()


def _through(knots, values, at):
    """A curve (frames, 1) that starts and ends at rest."""
    return PchipInterpolator([-1, *knots, 2], [values[0], *values, values[-1]])(at)[:, None]


def _blended(first, second, share):
    between = Rotation.from_matrix(first.transpose(0, 2, 1) @ second).as_rotvec()
    return first @ Rotation.from_rotvec(share * between).as_matrix()


def _frame(bone, hinge):
    bone = _unit(bone)
    return np.stack([bone, hinge, np.cross(bone, hinge)], axis=-1)


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _ease(x):
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)
