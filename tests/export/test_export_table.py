"""The CSV, against the laws of motion and against MuJoCo's own muscle model."""

import csv
import io
import itertools
import re

import mujoco
import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.scene import BODIES
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, HINGES, MASS_KG, POSE, SIDES
from nakmuay.export.table import encode_csv
from nakmuay.measure.metabolism import BASAL_W

WEIGHT_N = 9.81 * MASS_KG


class Table:
    def __init__(self, fighter, names, on="air"):
        self.fighter = fighter
        self.header, *rows = csv.reader(io.StringIO(encode_csv(fighter, names, on).decode()))
        self.values = np.array(rows, float)

    def __getitem__(self, pattern):
        return self.values[:, [bool(re.fullmatch(rf"{pattern} \(.+\)", name)) for name in self.header]]


@pytest.fixture(scope="module", params=BODIES)
def table(request):
    return Table(Fighter(body=request.param), ["cross"])


def test_every_column_has_a_name_of_its_own_and_a_unit(table):
    assert table[r"\w+"].shape[1] == len(set(table.header)) == table.values.shape[1]
    assert np.isfinite(table.values).all()
    np.testing.assert_allclose(table["time"][:, 0], np.arange(len(table.values)) / 500, atol=1e-9)
    assert table["presses"][[0, 249, -1], 0].tolist() == [0, 1, 1]
    assert table[r"\w+_activation"].shape[1] == len(table.fighter.activations)


def test_the_floor_carries_his_weight_and_accounts_for_his_momentum(table):
    force_n, velocity = table["total_ground_force_."], table["com_velocity_."]
    assert force_n[:, 2].mean() == pytest.approx(WEIGHT_N, rel=0.01)
    np.testing.assert_allclose(
        table["left_ground_force_."] + table["right_ground_force_."], force_n, atol=0.01
    )
    gained = np.cumsum(force_n - [0, 0, WEIGHT_N], axis=0)[:-1] / 500 / MASS_KG
    np.testing.assert_allclose(gained, velocity[1:] - velocity[0], atol=0.02)
    travel_m = np.cumsum(velocity[1:], axis=0) / 500
    np.testing.assert_allclose(travel_m, table["com_."][1:] - table["com_."][0], atol=0.003)


def test_a_row_describes_one_moment(table):
    model, data = table.fighter.model, mujoco.MjData(table.fighter.model)
    row = np.abs(table[r"\w+_speed"]).max(axis=1).argmax()
    data.qpos[POSE] = table[r"(pelvis_\w+|\w+_angle)"][row]
    data.qvel[HINGE_SPEEDS], data.act = table[r"\w+_speed"][row], table[r"\w+_activation"][row]
    mujoco.mj_forward(model, data)
    np.testing.assert_allclose(table["com_."][row], data.sensor("com").data, atol=1e-6)
    assert table["right_elbow_angle"][row] == data.qpos[HINGE_ANGLES][HINGE_NAMES.index("right_elbow")]
    if model.na:
        forces = table[r"(?!.*ground)\w+_force"]
        assert forces.min() >= 0
        np.testing.assert_allclose(forces[row], -data.actuator_force, atol=0.05)
        np.testing.assert_allclose(table[r"\w+_torque"][row], data.qfrc_actuator[HINGE_SPEEDS], atol=0.01)
        np.testing.assert_allclose(table[r"\w+_path_length"][row], data.ten_length, atol=1e-6)
        assert table[r"\w+_fibre_length"].min() > 0


def test_the_feet_account_for_his_angular_momentum(table):
    model, data, moment_nm, momenta = table.fighter.model, mujoco.MjData(table.fighter.model), 0, []
    for side in SIDES:
        lever_m = np.pad(table[f"{side}_cop_."], [(0, 0), (0, 1)]) - table["com_."]
        moment_nm += np.cross(lever_m, table[f"{side}_ground_force_."])
        moment_nm += table[f"{side}_free_moment"] * [0, 0, 1]
    poses = table[r"(pelvis_\w+|\w+_angle)"]
    for before, pose in itertools.pairwise(poses):
        earlier = data.qpos.copy()
        earlier[POSE], data.qpos[POSE] = before, pose
        mujoco.mj_differentiatePos(model, data.qvel, 1 / 500, earlier, data.qpos)
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel, mujoco.mj_subtreeVel):
            stage(model, data)
        momenta.append(data.subtree_angmom[model.body("pelvis").id].copy())
    gained = np.array(momenta[1:]) - momenta[0]
    assert np.abs(gained[:, 2]).max() > 2
    # Steps of 2 ms do not conserve it exactly while he turns fast.
    np.testing.assert_allclose(np.cumsum(moment_nm[1:-1], axis=0) / 500, gained, atol=0.5)


def test_metabolic_power_is_the_basal_rate_plus_every_muscles_and_rises_in_a_punch(table):
    total_w, each_w = table["metabolic_power"], table[r"\w+_metabolic_power"]
    assert each_w.shape[1] == len(table.fighter.activations)
    if table.fighter.activations:
        np.testing.assert_allclose(total_w[:, 0], BASAL_W + each_w.sum(axis=1), rtol=1e-5)
        assert each_w.min() > -1e-6
        assert total_w[250:500].mean() > 2 * total_w[:249].mean() > 4 * BASAL_W


def test_a_punch_at_the_air_has_no_fall_and_no_force_on_the_bag(table):
    assert table["(fallen|bag_force_.)"].shape[1] == 4
    assert not table["(fallen|bag_force_.)"].any()


def test_the_force_on_the_bag_is_the_momentum_that_the_floor_does_not_explain(first_student):
    table = Table(Fighter(first_student), ["cross"], "bag")
    on_bag = table["bag_force_."].sum(axis=0) / 500
    from_floor = (table["total_ground_force_."] - [0, 0, WEIGHT_N]).sum(axis=0) / 500
    velocity = table["com_velocity_."]
    assert on_bag[0] > 5
    np.testing.assert_allclose(from_floor - on_bag, MASS_KG * (velocity[-1] - velocity[0]), atol=1)


@pytest.fixture(scope="module")
def kick(first_student):
    return Table(Fighter(first_student), ["right_high_kick"])


def test_a_lifted_foot_bears_nothing(kick):
    kicking = kick["right_hip_abduct_angle"][:, 0] > 0.8
    assert kicking.any()
    assert not kick["right_(ground_force_.|free_moment)"][kicking].any()


def test_a_limit_pushes_only_a_hinge_that_has_passed_it_and_pushes_it_back(kick):
    low, high = np.radians([hinge.range_deg for hinge in HINGES]).T
    angles, loads_nm = kick[r"\w+_angle"], kick[r"\w+_limit_load"]
    assert loads_nm.min() < -10 and loads_nm.max() > 10
    assert (angles < low + 1e-6)[loads_nm > 0].all() and (angles > high - 1e-6)[loads_nm < 0].all()


def test_a_fall_ends_the_routine_and_the_total_still_carries_him(student):
    fighter = Fighter(student)
    fighter.shove(2000, 0)
    table = Table(fighter, ["jab", "cross"])
    assert fighter.mode == "down"
    assert table["presses"].max() == 0
    assert table["fallen"][table["pelvis_z"] < 0.45].all() and table["fallen"][-1]
    assert table["total_ground_force_z"][-200:].mean() == pytest.approx(WEIGHT_N, rel=0.1)
    assert table["(left|right)_ground_force_z"][-200:].sum(axis=1).mean() < WEIGHT_N / 2


def test_a_knockdown_is_marked_from_the_tick_in_which_the_pelvis_drops(first_student):
    fighter = Fighter(first_student)
    fighter.shove(300, 0, seconds=2)
    table = Table(fighter, [])
    dropped, marked = np.argmax(table["pelvis_z"] < 0.55), np.argmax(table["fallen"])
    assert 0 < dropped <= marked <= dropped + 10
