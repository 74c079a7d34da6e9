import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from nakmuay.errors import InputError
from nakmuay.geometry import smoothstep
from nakmuay.motion.mocap.bvh import Joint, parse_bvh
from nakmuay.motion.mocap.capture import Overrides, capture_from, load_capture
from nakmuay.motion.mocap.names import named_side
from nakmuay.motion.mocap.roles import ROLES
from support.bvh_files import (
    NAMINGS,
    TO_FILE_AXES,
    UNITS_M,
    humanoid_bvh,
    joint_name,
    performance,
    write_humanoid,
)

LIMB_ROLES = [role for role in ROLES if "_" in role and "ball" not in role]


def read(text, **overrides):
    return capture_from(parse_bvh(text), Overrides(**overrides))


def error_m(capture, roles=ROLES, **options):
    """The furthest that a landmark strays from what was performed."""
    truth = performance(**options)
    frames = np.round(capture.times * capture.fps).astype(int)
    return max(np.abs(capture.landmarks[role] - truth[role][frames]).max() for role in roles)


def check(**options):
    capture = read(humanoid_bvh(**options))
    assert error_m(capture, **options) < 0.01
    assert capture.warnings == []
    return capture


class Rig:
    """The nameless humanoid, to be altered. Offsets are in cm, with x left, y up and z forward."""

    def __init__(self, **options):
        self.options = options
        self.bvh = parse_bvh(humanoid_bvh(naming="nameless", **options))
        self.joints = {joint.name: joint for joint in self.bvh.joints}
        self.parents = {j.name: self.bvh.joints[j.parent].name for j in self.bvh.joints if j.parent >= 0}

    def _name(self, joint):
        return joint if joint in self.joints else joint_name(joint, "nameless")

    def add(self, name, parent, offset):
        self.parents[name] = self._name(parent)
        self.joints[name] = Joint(name, -1, False, np.array(offset, float), ())

    def split_bone_above(self, joint):
        name = self._name(joint)
        self.joints[name] = replace(self.joints[name], offset=self.joints[name].offset / 2)
        self.add(f"{name}t", self.parents[name], self.joints[name].offset)
        self.parents[name] = f"{name}t"

    def cut(self, *joints):
        for joint in joints:
            del self.parents[self._name(joint)]

    def read(self, **overrides):
        order = [self.bvh.joints[0].name]
        for name in order:
            order += [child for child, parent in self.parents.items() if parent == name]
        index = {name: i for i, name in enumerate(order)}
        joints = [replace(self.joints[name], parent=index.get(self.parents.get(name), -1)) for name in order]
        return capture_from(replace(self.bvh, joints=joints), Overrides(**overrides))


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(
    st.fixed_dictionaries(
        {
            "strike": st.sampled_from(["jab", "cross", "front_kick", "none"]),
            "mirrored": st.booleans(),
            "leg_m": st.floats(0.68, 1.0),
            "fps": st.sampled_from([24, 30, 60, 100]),
            "facing_degrees": st.floats(-180, 180),
            "place_m": st.tuples(st.floats(-20, 20), st.floats(-20, 20)),
            "floor_m": st.floats(-1, 1),
            "unit": st.sampled_from(list(UNITS_M)),
            "up": st.sampled_from(list(TO_FILE_AXES)),
            "naming": st.sampled_from(list(NAMINGS)),
            "orders": st.lists(st.permutations("XYZ").map("".join), min_size=1, max_size=4).map(tuple),
            "zero_pose": st.sampled_from(["t", "arms_down", "scrambled"]),
            "right_first": st.booleans(),
            "lengths_in_channels": st.booleans(),
            "dummy_root": st.booleans(),
            "root_offset_is_first_frame": st.booleans(),
        }
    )
)
def test_any_conventions_give_the_landmarks_that_were_performed(options):
    capture = check(**options)
    assert (capture.unit, capture.up, capture.fps) == (options["unit"], options["up"], options["fps"])
    assert capture.roles == {role: joint_name(role, options["naming"]) for role in ROLES}
    assert capture.times[0] == 0


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("right_first", [False, True])
def test_limbs_are_found_under_any_naming(naming, right_first):
    capture = check(naming=naming, right_first=right_first)
    assert capture.sides_from == ("knees and feet" if naming == "nameless" else "names")


@pytest.mark.parametrize(
    ("name", "side"),
    [("lfemur", 1), ("RSHIN", -1), ("hand_r", -1), ("l:RightArm", -1), ("leg", 0), ("radius", 0), ("7", 0)],
)
def test_a_side_is_read_from_a_name(name, side):
    assert named_side(name) == side


def test_an_unknown_unit_is_scaled_to_a_usual_leg():
    assert "none known" in check(unit=0.37).unit


@pytest.mark.parametrize("fps", [24, 30, 100, 120])
def test_speed_does_not_depend_on_the_frame_rate(fps):
    def peak(capture):
        return np.linalg.norm(np.diff(capture.landmarks["right_ankle"], axis=0), axis=1).max() * capture.fps

    usual = peak(check(strike="front_kick"))
    assert peak(check(strike="front_kick", fps=fps)) == pytest.approx(usual, rel=0.05)


def test_a_wrong_frame_time_is_overridden():
    text = re.sub("Frame Time: .*", "Frame Time: 0", humanoid_bvh())
    with pytest.raises(InputError, match="--fps"):
        read(text)
    assert read(text, fps=60).times[-1] == pytest.approx(2.4)


def test_a_dummy_root_draws_no_bone():
    assert check(dummy_root=True, lengths_in_channels=True).parents[:3].tolist() == [-1, -1, 1]


@pytest.mark.parametrize(
    ("held", "fade", "fps"), [(1, 0, 120), (1, 5, 120), (1, 0, 24), (15, 0, 60), (3, 3, 30)]
)
def test_a_t_pose_is_left_out_and_the_clock_is_kept(held, fade, fps):
    capture = check(t_pose_frames=held, fade_frames=fade, fps=fps)
    assert capture.times[0] == (held + fade) / fps
    assert any(line.startswith("Left out") for line in capture.describe())


def test_a_first_frame_of_zeros_is_left_out():
    head, rows = humanoid_bvh(zero_pose="arms_down").split("0.0166667\n")
    first, rest = rows.split("\n", 1)
    capture = read(f"{head}0.0166667\n{'0 ' * len(first.split())}\n{rest}")
    assert capture.times[0] == 1 / 60
    assert error_m(capture) < 0.01


@pytest.mark.parametrize("floor_m", [-0.07, 0.07])
@pytest.mark.parametrize("tiptoe_seconds", [0, 0.5, 1000])
def test_the_soles_are_put_on_the_floor(floor_m, tiptoe_seconds):
    assert check(floor_m=floor_m, tiptoe_seconds=tiptoe_seconds).floor_m == pytest.approx(floor_m, abs=0.005)


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_root_offset_that_repeats_the_first_position_counts_once_however_far_he_goes(up):
    bvh = parse_bvh(humanoid_bvh(up=up, place_m=(-3, 2), root_offset_is_first_frame=True))
    over_the_floor = [axis for axis in range(3) if "xyz"[axis] != up]
    bvh.values[:, over_the_floor] *= np.interp(np.arange(len(bvh.values)), [0, 30], [1, 0])[:, None]
    assert capture_from(bvh, Overrides()).floor_m == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize(
    ("up", "fallen_towards", "facing"),
    [("y", 180, 0), ("y", 0, 0), ("y", 90, 0), ("z", 270, 0), ("z", 180, -90), ("z", 0, 40), ("-y", 0, 0)],
)
def test_up_and_the_floor_are_found_though_he_mostly_lies_down(up, fallen_towards, facing):
    options = {"lying_seconds": 9, "fallen_towards": fallen_towards, "facing_degrees": facing, "fps": 24}
    capture = read(humanoid_bvh(up=up, **options))
    assert (capture.up, capture.tilt_deg) == (up, 0)
    assert error_m(capture, **options) < 0.01


def lying_stiffly(up, rises):
    """His stance, tipped on to its back about the hips. Along another axis it is a perfect stance."""
    bvh = parse_bvh(humanoid_bvh(up=up, fps=30, orders=("XYZ",)))
    tipped = np.append(np.ones(600), smoothstep(np.linspace(1, 0, 45)) if rises else [])
    lying, (_, left, upwards) = np.tile(bvh.values[0], (len(tipped), 1)), TO_FILE_AXES[up].T
    turn = Rotation.from_rotvec(-90 * np.outer(tipped, left), degrees=True)
    turn *= Rotation.from_euler("XYZ", lying[:, 3:6], degrees=True)
    lying[:, 3:6] = turn.as_euler("XYZ", degrees=True, suppress_warnings=True)
    lying[:, :3] -= np.outer(tipped, (75 if rises else 55) * upwards)
    return replace(bvh, values=np.vstack([lying, bvh.values]) if rises else lying)


@pytest.mark.parametrize("up", ["y", "z"])
def test_lying_in_a_standing_pose_does_not_decide_which_way_is_up(up):
    assert capture_from(lying_stiffly(up, rises=True), Overrides()).up == up


def test_a_take_in_which_he_never_stands_gets_a_warning():
    bvh = lying_stiffly("y", rises=False)
    assert "Up may be y" in capture_from(bvh, Overrides()).warnings[0]
    assert capture_from(bvh, Overrides(up="y")).warnings == []


@pytest.mark.parametrize(
    ("tilt", "options"),
    [
        ((20, 0), {"up": "z", "facing_degrees": 70}),
        ((0, -10), {"strike": "jab", "mirrored": True, "toes": False}),
        ((-18, 24), {"strike": "front_kick", "fps": 24, "naming": "nameless"}),
        ((12, 9), {"strike": "roundhouse", "turn_degrees": 360}),
    ],
)
def test_a_tilted_floor_is_levelled_aloud(tilt, options):
    capture = read(humanoid_bvh(tilt_degrees=tilt, **options))
    assert capture.tilt_deg == pytest.approx(np.hypot(*tilt), abs=1.5)
    assert "levelled" in capture.warnings[0]
    assert error_m(capture, **options) < 0.04


def test_a_given_up_axis_is_not_levelled():
    capture = read(humanoid_bvh(tilt_degrees=(20, 0)), up="y")
    assert (capture.tilt_deg, "leave out --up" in capture.warnings[0]) == (0, True)


@pytest.mark.parametrize("strike", ["front_kick", "shin_kick"])
def test_a_leg_held_out_is_no_tilted_floor(strike):
    check(strike=strike, hold_seconds=9, fps=24)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-16", "骨"),
        ("utf-16-be", "a"),
        ("shift_jis", "ボーン"),
        ("shift_jis", "マ本"),
        ("gbk", "骨骼"),
        ("cp1252", "é"),
    ],
)
def test_names_in_any_usual_encoding_are_read(tmp_path, encoding, word):
    (path := tmp_path / "take.bvh").write_text(
        re.sub("(ROOT|JOINT) ", rf"\1 {word}_", humanoid_bvh(fps=10)), encoding
    )
    capture = load_capture(path)
    assert error_m(capture, fps=10) < 0.01
    assert capture.roles["left_knee"].endswith("LeftLeg")


@pytest.mark.parametrize("zero_pose", ["t", "scrambled"])
def test_a_foot_without_toes_has_a_ball(zero_pose):
    check(toes=False, strike="front_kick", zero_pose=zero_pose)
    rig = Rig(strike="front_kick", zero_pose=zero_pose)
    rig.cut("left_ball", "right_ball")
    capture = rig.read()
    assert "left_ball" not in capture.roles
    assert error_m(capture, strike="front_kick") < 0.04


def test_a_missing_head_is_estimated():
    rig = Rig()
    rig.cut("neck")
    assert error_m(rig.read()) < 0.04


def test_decoy_joints_are_passed_over():
    rig = Rig()
    for side, x in (("left", 1), ("right", -1)):
        rig.add(f"{side}Humerus", f"{side}_shoulder", (43 * x, 15, -23))
        rig.add(f"{side}Femur", f"{side}_hip", (0, 0, 0))
        rig.add(f"{side}Heel", f"{side}_ankle", (0, -7, -9))
        rig.add(f"{side}Eye", "head", (3 * x, 7, 8))
        rig.add(f"{side}FootTarget", "pelvis", (10 * x, -90, 0))
        for finger in range(5):
            rig.add(f"{side}{finger}", f"{side}_wrist", (8 * x, 0, finger - 2))
            rig.add(f"{side}{finger}tip", f"{side}{finger}", (4 * x, 0, 0))
    for strand in range(20):
        for link in range(10):
            rig.add(f"hair{strand}.{link}", f"hair{strand}.{link - 1}" if link else "head", (0, -3, -4))
    assert error_m(rig.read()) < 0.01


def test_twist_joints_are_passed_over():
    rig = Rig()
    for role in LIMB_ROLES:
        if not role.endswith(("hip", "shoulder")):
            rig.split_bone_above(role)
    assert error_m(rig.read()) < 0.01


def test_left_handed_axes_are_reflected():
    swapped = re.sub("Left|Right", lambda side: "Left" if side[0] == "Right" else "Right", humanoid_bvh())
    capture = read(swapped)
    assert "left-handed" in capture.warnings[0]
    assert error_m(capture, mirrored=True) < 0.01


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        (["left_hip", "right_hip"], "no legs in"),
        (["left_knee", "right_knee"], "no legs in"),
        (["left_hip"], "no legs in"),
        (["left_collar", "right_collar"], "no arms in"),
        (["left_hip", "right_hip", "spine"], "no legs and no arms"),
    ],
)
def test_a_skeleton_without_limbs_is_refused(cut, message):
    rig = Rig()
    rig.cut(*cut)
    with pytest.raises(InputError, match=f"{message}.*--joint"):
        rig.read()


def test_one_frame_is_refused_and_two_are_read():
    bvh = parse_bvh(humanoid_bvh())
    assert len(capture_from(replace(bvh, values=bvh.values[:2]), Overrides()).times) == 2
    with pytest.raises(InputError, match="one frame"):
        capture_from(replace(bvh, values=bvh.values[:1]), Overrides())


def test_overrides_are_obeyed_and_described():
    text = humanoid_bvh()
    inferred = read(text)
    capture = read(text, unit="0.011", up="y", floor=0.1, fps=30, joints={"head": "head/END"})
    expected = (inferred.landmarks["neck"] + (0, 0, inferred.floor_m)) * 1.1 - (0, 0, 0.1)
    assert capture.landmarks["neck"] == pytest.approx(expected)
    assert capture.roles["head"] == "Head/end"
    for flag in ("--unit", "--up", "--floor", "--fps"):
        assert f"(given; {flag})" in "\n".join(capture.describe())
        assert f"{flag})" in "\n".join(inferred.describe())
    assert "given" not in "\n".join(inferred.describe())


def test_an_override_that_looks_wrong_is_obeyed_with_a_warning():
    capture = read(humanoid_bvh(), unit="mm", up="z")
    assert (capture.metres_per_unit, capture.up) == (0.001, "z")
    assert ["--unit" in capture.warnings[0], "--up" in capture.warnings[1]] == [True, True]


def test_one_given_joint_settles_left_and_right():
    capture = Rig().read(joints={"left_knee": joint_name("right_knee", "nameless")})
    assert error_m(capture, mirrored=True) < 0.01


def test_given_joints_rescue_a_build_that_is_not_human():
    rig = Rig()
    elbow = joint_name("left_elbow", "nameless")
    rig.joints[elbow] = replace(rig.joints[elbow], offset=rig.joints[elbow].offset * 3)
    with pytest.raises(InputError, match="no arms"):
        rig.read()
    capture = rig.read(joints={role: joint_name(role, "nameless") for role in LIMB_ROLES})
    assert error_m(capture, ["right_wrist", "left_ball", "head"]) < 0.01


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"unit": "yard"}, "Unknown unit 'yard'. Choose from: m, cm"),
        ({"unit": -1}, "--unit must be"),
        ({"unit": "nan"}, "--unit must be"),
        ({"up": "w"}, "Choose from: x, y, z, -x"),
        ({"floor": float("nan")}, "--floor must be"),
        ({"fps": 0}, "--fps must be"),
        ({"joints": {"left_nee": "LeftLeg"}}, "Did you mean 'left_knee'"),
        ({"joints": {"left_knee": "LeftLg"}}, "Did you mean 'LeftLeg'"),
        ({"joints": {"left_knee": "LeftLeg", "right_knee": "LeftLeg"}}, "in the same place"),
    ],
)
def test_a_bad_override_is_refused(tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        load_capture(write_humanoid(tmp_path / "take.bvh", fps=10), Overrides(**overrides))
