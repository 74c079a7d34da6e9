"""Common names, against what the muscles that they stand for really do."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

from nakmuay import Fighter, InputError
from nakmuay.body.muscle_names import common_names
from nakmuay.body.muscles import MUSCLE_BODIES, muscles_named, musculature
from nakmuay.body.scene import Scene

FORWARD, LEFT, UP = np.eye(3)


@pytest.mark.parametrize(
    ("name", "segment", "point", "way"),
    [
        ("right_triceps", "right_forearm", -UP, -FORWARD),
        ("left_biceps", "left_forearm", -UP, FORWARD),
        ("left_middle_deltoid", "left_upper_arm", -UP, LEFT),
        ("right_pectoralis_major", "right_upper_arm", -UP, LEFT),
        ("right_subscapularis", "right_upper_arm", FORWARD, LEFT),
        ("left_serratus_anterior", "left_girdle", LEFT, FORWARD),
        ("left_wrist_flexors", "left_hand", -UP, -LEFT),
        ("left_radial_deviators", "left_hand", -UP, FORWARD),
        ("left_hamstrings", "left_shin", -UP, -FORWARD),
        ("left_peroneals", "left_foot", LEFT, UP),
        ("right_calf", "right_foot", FORWARD, -UP),
        ("rectus_abdominis", "chest", UP, FORWARD),
        ("left_quadratus_lumborum", "chest", UP, LEFT),
        ("left_scalenes", "head", UP, LEFT),
        ("right_external_oblique", "chest", FORWARD, LEFT),
        ("right_sternocleidomastoid", "head", FORWARD, LEFT),
    ],
)
def test_a_pair_moves_him_as_its_namesake_would(name, segment, point, way, paired_model):
    data = mujoco.MjData(paired_model)
    for muscle in map(paired_model.actuator, muscles_named("joint-muscles", name)):
        # A turn that shortens it.
        data.joint(muscle.trnid[0]).qpos = -0.1 * np.sign(muscle.gear[0])
    mujoco.mj_kinematics(paired_model, data)
    assert data.body(segment).xmat.reshape(3, 3) @ point @ way > 0.05


@pytest.fixture(scope="module")
def paired_model():
    return Scene("joint-muscles").compile()


@pytest.mark.parametrize("body", MUSCLE_BODIES)
def test_own_names_keep_their_meaning_and_common_ones_are_documented(body):
    own = musculature(body).names
    assert all(muscles_named(body, name) == (name,) for name in own)
    page = (Path(__file__).parents[2] / "docs" / "muscles.md").read_text(encoding="utf-8")
    sideless = {name: name.removeprefix("left_").removeprefix("right_") for name in common_names(own)}
    assert [
        name for name, bare in sideless.items() if f"`{name}`" not in page and f"`{bare}`" not in page
    ] == []


def test_every_pair_but_the_ankles_twist_has_a_common_name():
    own = musculature("joint-muscles").names
    unnamed = set(own).difference(*common_names(own).values())
    assert all("ankle_outward" in name for name in unnamed)


def test_a_name_weakens_all_its_muscles_and_no_other_in_a_fighter_and_in_a_scene():
    fighter = Fighter(body="myoleg80")
    healthy_n = fighter.model.actuator_gainprm[:, 2].copy()
    strengths = {"right_triceps": 0.5, "left_quadriceps": 0}
    for name, strength in strengths.items():
        fighter.set_strength(name, strength)
    shares = zip(fighter.activations, fighter.model.actuator_gainprm[:, 2] / healthy_n, strict=True)
    quadriceps = ("left_recfem", "left_vasint", "left_vaslat", "left_vasmed")
    assert {name: share for name, share in shares if share != 1} == {
        "right_elbow_minus": 0.5
    } | dict.fromkeys(quadriceps, 0)
    assert fighter.muscles_named("left_quadriceps") == quadriceps
    built = Scene("myoleg80", strengths=strengths).compile()
    np.testing.assert_allclose(built.actuator_gainprm, fighter.model.actuator_gainprm)
    np.testing.assert_allclose(built.actuator_biasprm, fighter.model.actuator_biasprm)
    fighter.step()
    assert fighter.muscle_forces["left_vaslat"] == 0 < fighter.muscle_forces["right_vaslat"]


def test_a_slip_in_a_common_name_suggests_it():
    with pytest.raises(InputError, match="Did you mean 'right_triceps'"):
        muscles_named("myoleg80", "right_tricep")
