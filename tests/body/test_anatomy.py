import dataclasses
import itertools
from pathlib import Path

import mujoco
import numpy as np
import pytest

from nakmuay.body.anatomy import ANATOMIES, add_leg_muscles, load_anatomy, parse_anatomy
from nakmuay.body.scene import add_skeleton
from nakmuay.body.skeleton import HINGES, SIDES
from nakmuay.errors import InputError

LEG_HINGES = [hinge for hinge in HINGES if hinge.region == "legs"][:8]
AXES = [hinge.name.removeprefix("left_") for hinge in LEG_HINGES]
LOW, HIGH = np.radians([hinge.range_deg for hinge in LEG_HINGES]).T
STANCE = np.radians([23, 12, 10, 41, 12, -8, 0, 7])


def build(anatomy=None):
    spec = mujoco.MjSpec()
    add_skeleton(spec)
    if anatomy:
        add_leg_muscles(spec, anatomy)
    return spec


def measure(model, poses):
    """With both legs in each pose: lengths (poses, sides, muscles), and levers with a last axis of hinges."""
    data = mujoco.MjData(model)
    joints = [[model.joint(f"{side}_{axis}") for axis in AXES] for side in SIDES]
    angles = np.array([[joint.qposadr[0] for joint in leg] for leg in joints])
    dofs = np.array([[joint.dofadr[0] for joint in leg] for leg in joints])
    moment, lengths, levers = np.zeros((model.nu, model.nv)), [], []
    for pose in poses:
        data.qpos[angles] = pose
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_tendon, mujoco.mj_transmission):
            stage(model, data)
        sparse = data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind
        mujoco.mju_sparse2dense(moment, *sparse)
        lengths.append(data.actuator_length.reshape(2, -1).copy())
        levers.append(-np.take_along_axis(moment.reshape(2, -1, model.nv), dofs[:, None], 2))
    return np.array(lengths), np.array(levers)


@pytest.fixture(scope="module", params=ANATOMIES)
def body(request):
    return request.param


@pytest.fixture(scope="module")
def model(body):
    return build(load_anatomy(body)).compile()


@pytest.fixture(scope="module")
def myosuite(body):
    """Recorded under MuJoCo 3 by scripts/derive_anatomy.py, at poses that its fit did not use."""
    with np.load(Path(__file__).parents[1] / "data" / f"{body}_mujoco3.npz") as recorded:
        assert "under MuJoCo 3." in str(recorded["source"])
        return dict(recorded)


def test_every_lever_is_within_22_mm_of_myosuites_and_most_are_within_10(model, myosuite):
    _, levers = measure(model, myosuite["poses_rad"])
    errors = np.abs(levers - myosuite["levers_m"][:, None]).max((0, 1))
    crossed = np.abs(myosuite["levers_m"]).max(0) > 1e-5
    assert errors[:, myosuite["has_axis"]].max() < 0.022
    assert np.mean(errors[crossed] < 0.01) > 0.8


def test_levers_are_small_on_the_lacking_axes(body, model, myosuite):
    lacking = [axis in load_anatomy(body).lacking for axis in AXES]
    assert lacking == list(~myosuite["has_axis"])
    levers = np.abs(measure(model, myosuite["poses_rad"])[1][..., lacking])
    assert levers.max() < 0.018
    assert levers.mean(0).max() < 0.007


def test_fibres_are_as_long_as_myosuites(body, model, myosuite):
    lengths, _ = measure(model, myosuite["poses_rad"])
    short, long = model.actuator_lengthrange.T
    low, high = model.actuator_gainprm[:, :2].T
    optimal_m = (long - short) / (high - low)
    assert optimal_m == pytest.approx([muscle.optimal_length_m for muscle in load_anatomy(body).muscles] * 2)
    fibres = low + (lengths.reshape(-1, model.nu) - short) / optimal_m
    errors = np.abs(fibres - np.tile(myosuite["fibres"], 2))
    assert errors.max() < 0.08
    assert errors.mean() < 0.015


def test_muscles_have_myosuites_strength_and_curves(model, myosuite):
    assert model.actuator_gainprm[:, :9] == pytest.approx(np.tile(myosuite["gains"], (2, 1)))
    assert np.array_equal(model.actuator_biasprm, model.actuator_gainprm)
    assert model.actuator_gainprm[:, 6].max() <= 12
    assert (model.actuator_dynprm[:, :3] == [0.01, 0.04, 0]).all()
    assert (model.actuator_ctrlrange == [0, 1]).all() and model.actuator_ctrllimited.all()


def test_names_and_order(body, model):
    anatomy = load_anatomy(body)
    names = [f"{side}_{muscle.name}" for side in SIDES for muscle in anatomy.muscles]
    assert len(names) == int(body.removeprefix("myoleg"))
    assert [model.actuator(i).name for i in range(model.nu)] == names
    assert [model.tendon(tendon).name for tendon in model.actuator_trnid[:, 0]] == names
    assert sorted(anatomy.axes + anatomy.lacking) == sorted(AXES)


def test_the_stance_can_be_turned_both_ways_on_every_axis(body, model):
    levers = measure(model, [STANCE])[1][0, 0][:, [axis in load_anatomy(body).axes for axis in AXES]]
    assert (levers.max(0) > 0.003).all() and (levers.min(0) < -0.003).all()


def test_the_skeleton_is_unchanged_and_gets_no_other_help(model):
    bare = build().compile()
    for field in ("body_mass", "body_inertia", "body_ipos", "jnt_range", "dof_damping", "dof_armature"):
        assert np.array_equal(getattr(model, field), getattr(bare, field))
    assert np.count_nonzero(model.geom_contype | model.geom_conaffinity) == np.count_nonzero(
        bare.geom_contype | bare.geom_conaffinity
    )
    assert not model.tendon_damping.any() and not model.tendon_stiffness.any()


def largest_jump_m(model):
    """The most that a length changes beyond what its levers explain, in small steps between the corners of
    the hip's and knee's full ranges, while the foot goes between its own."""
    random = np.random.default_rng(0)
    corners = np.array(list(itertools.product([0, 1], repeat=4)))
    stops = np.vstack(
        [np.hstack([random.permutation(corners), random.permutation(corners)]) for _ in range(3)]
    )
    stops = LOW + (HIGH - LOW) * stops
    poses = np.concatenate([np.linspace(*ends, 100, endpoint=False) for ends in itertools.pairwise(stops)])
    lengths, levers = measure(model, poses)
    explained = -np.einsum("psmh,ph->psm", (levers[1:] + levers[:-1]) / 2, np.diff(poses, axis=0))
    return np.abs(np.diff(lengths, axis=0) - explained).max()


def test_no_path_jumps_anywhere_in_the_full_ranges(model):
    assert largest_jump_m(model) < 0.0005


def test_the_jump_test_sees_a_path_slip_off_its_wrap():
    anatomy = load_anatomy("myoleg80")
    *before, wrap, end = anatomy.muscles[-1].path
    x, _, z = wrap.position_m
    path = (*before, dataclasses.replace(wrap, side_m=(x + 0.1, 0, z)), end)
    slipping = dataclasses.replace(anatomy, muscles=(dataclasses.replace(anatomy.muscles[-1], path=path),))
    assert largest_jump_m(build(slipping).compile()) > 0.01


def test_the_wrapped_quadriceps_straighten_the_knee_at_every_angle():
    anatomy = load_anatomy("myoleg80")
    poses = LOW + (HIGH - LOW) * np.random.default_rng(0).beta(0.3, 0.3, (1000, 8))
    _, levers = measure(build(anatomy).compile(), poses)
    quadriceps = [muscle.name.startswith(("vas", "recfem")) for muscle in anatomy.muscles]
    assert levers[:, :, quadriceps, AXES.index("knee")].max() < -0.02


def test_iliacus_never_nears_the_far_side_of_its_sphere():
    """A path slides over a sphere when its ends are opposite each other, with no jump in length."""
    model = build(load_anatomy("myoleg80")).compile()
    data, first = mujoco.MjData(model), model.joint("left_hip_flex").qposadr[0]
    ends, sphere = [model.site(f"left_iliacus_path{i}").id for i in (1, 3)], model.geom("left_iliacus_path2")
    for hip in itertools.product(*np.linspace(LOW[:3], HIGH[:3], 12).T):
        data.qpos[first : first + 3] = hip
        mujoco.mj_kinematics(model, data)
        spokes = data.site_xpos[ends] - data.geom_xpos[sphere.id]
        lengths = np.linalg.norm(spokes, axis=1)
        assert lengths.min() > sphere.size[0]
        assert spokes[0] @ spokes[1] / lengths.prod() > np.cos(np.radians(170))


def test_the_legs_mirror_each_other_and_survive_xml(body, model):
    poses = np.random.default_rng(0).uniform(LOW, HIGH, (50, 8))
    lengths, levers = measure(model, poses)
    assert np.abs(levers[:, 0] - levers[:, 1]).max() < 1e-9
    reloaded = mujoco.MjModel.from_xml_string(build(load_anatomy(body)).to_xml())
    assert np.abs(measure(reloaded, poses)[0] - lengths).max() < 1e-5
    for field in (
        "actuator_lengthrange",
        "actuator_gainprm",
        "actuator_biasprm",
        "actuator_dynprm",
        "body_mass",
    ):
        assert getattr(reloaded, field) == pytest.approx(getattr(model, field), rel=1e-5)


def test_mistakes_are_named():
    with pytest.raises(InputError, match="myoleg26, myoleg80"):
        load_anatomy("servo")
    with pytest.raises(InputError, match="format 2"):
        parse_anatomy({"format": 2})
