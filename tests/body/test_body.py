import mujoco
import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.scene import Scene, add_skeleton
from nakmuay.body.servo import MAX_TORQUE_NM
from nakmuay.body.skeleton import HINGE_NAMES, HINGES, SEGMENTS


@pytest.fixture(scope="module")
def model():
    return Scene().compile()


def collide(model, first, second):
    a, b = model.geom(first), model.geom(second)
    return bool(a.contype & b.conaffinity or b.contype & a.conaffinity)


def test_he_is_175_cm_and_77_kg(model):
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    assert data.geom("head").xpos[2] + model.geom("head").size[0] == pytest.approx(1.75)
    assert data.site("left_sole").xpos[2] == pytest.approx(0)
    assert model.body("pelvis").subtreemass[0] == pytest.approx(77, abs=0.05)
    assert (model.body("bag").mass[0], model.body("ball").mass[0]) == pytest.approx((60, 25))


def test_48_servos_act_on_hinges_and_none_on_the_root(model):
    assert model.nu == 48
    assert [model.joint(joint).name for joint in model.actuator_trnid[:, 0]] == list(HINGE_NAMES)
    assert (model.jnt_type[model.actuator_trnid[:, 0]] == mujoco.mjtJoint.mjJNT_HINGE).all()
    limits = {
        name: model.actuator(name).forcerange[1] for name in ("left_hip_flex", "right_elbow", "left_toes")
    }
    assert limits == {"left_hip_flex": 220, "right_elbow": 90, "left_toes": 30}
    assert not model.body_gravcomp.any()


def test_the_complete_scene_has_every_collision(model):
    for segment in SEGMENTS:
        assert all(collide(model, segment.name, other) for other in ("floor", "cube", "bag", "ball"))
    for left in ("thigh", "shin", "foot", "toes"):
        assert all(
            collide(model, f"left_{left}", f"right_{right}") for right in ("thigh", "shin", "foot", "toes")
        )
    assert all(collide(model, "left_hand", part) for part in ("head", "chest", "ribs", "lumbar", "pelvis"))


def test_training_keeps_leg_against_leg():
    cheap = Scene(physics_hz=100, complete=False).compile()
    assert collide(cheap, "left_shin", "right_thigh")
    assert collide(cheap, "left_toes_pad0", "floor")
    assert not collide(cheap, "chest", "floor")


def test_the_bare_skeleton_takes_muscles_and_hides_no_help():
    spec = mujoco.MjSpec()
    add_skeleton(spec)
    for hinge in HINGES:
        for pull in (1, -1):
            muscle = spec.add_actuator(target=hinge.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            muscle.set_to_muscle(
                timeconst=[0.01, 0.04], tausmooth=0, range=[0.99, 1.01], force=hinge.max_torque_nm
            )
            muscle.gear[0], muscle.lengthrange = pull, [-4, 4]
    hamstring = spec.add_tendon(name="hamstring")
    for body, position in (("pelvis", [-0.06, 0.08, -0.09]), ("left_shin", [-0.035, 0, -0.05])):
        hamstring.wrap_site(spec.body(body).add_site(name=f"{body}_attachment", pos=position).name)
    model = spec.compile()
    assert not (model.dof_damping.any() or model.jnt_stiffness.any() or model.dof_armature.any())

    data = mujoco.MjData(model)
    data.act[::2] = 1
    mujoco.mj_forward(model, data)
    np.testing.assert_allclose(-data.qfrc_actuator[6:], MAX_TORQUE_NM, rtol=0.01)

    # A path over two joints gets the levers of a real hamstring: it extends the hip and bends the knee.
    rest, levers = data.ten_length[0], []
    for joint in ("left_hip_flex", "left_knee"):
        data.qpos[:] = model.qpos0
        data.joint(joint).qpos = 1e-4
        mujoco.mj_forward(model, data)
        levers.append((data.ten_length[0] - rest) / 1e-4)
    assert levers == pytest.approx([0.06, -0.037], abs=0.01)


def test_no_servo_saturates_in_quiet_stance_at_any_physics_step(student):
    fighter, worst = Fighter(student), []
    fighter.step(25)
    fighter.step(80, watcher=lambda: worst.append(np.abs(fighter.data.actuator_force / MAX_TORQUE_NM).max()))
    assert len(worst) == 800
    assert max(worst) < 0.99
