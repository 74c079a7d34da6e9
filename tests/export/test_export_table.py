"""The CSV, against the laws of motion and against MuJoCo's own muscle model."""

import csv
import io
import re

import mujoco
import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.scene import BODIES
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, MASS_KG, POSE
from nakmuay.export.table import encode_csv

WEIGHT_N = 9.81 * MASS_KG


class Table:
    def __init__(self, fighter, names):
        self.fighter = fighter
        self.header, *rows = csv.reader(io.StringIO(encode_csv(fighter, names, "air").decode()))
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


def test_a_lifted_foot_bears_nothing(student):
    table = Table(Fighter(student), ["right_high_kick"])
    kicking = table["right_hip_abduct_angle"][:, 0] > 0.8
    assert kicking.any()
    assert not table["right_ground_force_."][kicking].any()


def test_a_fall_ends_the_routine_and_the_total_still_carries_him(student):
    fighter = Fighter(student)
    fighter.shove(2000, 0)
    table = Table(fighter, ["jab", "cross"])
    assert fighter.mode == "down"
    assert table["presses"].max() == 0
    assert table["total_ground_force_z"][-200:].mean() == pytest.approx(WEIGHT_N, rel=0.1)
    assert table["(left|right)_ground_force_z"][-200:].sum(axis=1).mean() < WEIGHT_N / 2
