"""Metabolic energy and the load on joint limits, against answers worked by hand."""

import dataclasses
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

from nakmuay.body.fibres import muscle_mass_kg, own_shares, slow_twitch_shares
from nakmuay.body.muscles import MUSCLE_BODIES, musculature
from nakmuay.body.scene import Scene
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, MASS_KG
from nakmuay.control.muscles import Muscles
from nakmuay.learn.assemble import with_clips
from nakmuay.measure import exertion
from nakmuay.measure.balance import quiet_stance
from nakmuay.measure.battery import Report
from nakmuay.measure.limits import GaugedScene, LimitGauge
from nakmuay.measure.metabolism import Calorimeter, muscle_power_w
from nakmuay.measure.tables import tables
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.view import View
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import FIRST_BUTTON

PAGE = (Path(__file__).parents[2] / "docs" / "energy.md").read_text(encoding="utf-8")


def power_w(kg=2.0, slow=0.5, activation=1.0, length=1.0, speed=0.0, force=0.0, isometric=0.0):
    return muscle_power_w(*map(np.array, (kg, slow, activation, length, speed, force, isometric)))


def test_a_held_muscle_gives_only_activation_and_maintenance_heat():
    assert power_w(force=500) == pytest.approx([40 + 133, 74 + 111, 0, 0])
    assert power_w(slow=1) == pytest.approx([80, 148, 0, 0])


def test_slow_fibres_are_recruited_first():
    assert power_w(slow=1, activation=1 / 3)[0] == pytest.approx(2 * 40 * 0.5)
    assert power_w(slow=0, activation=2 / 3)[0] == pytest.approx(2 * 133 * 0.5)


@pytest.mark.parametrize(("length", "share"), [(0.2, 0.5), (0.75, 0.75), (1.25, 0.5), (1.8, 0)])
def test_maintenance_heat_follows_the_length(length, share):
    assert power_w(length=length)[1] == pytest.approx(185 * share)


def test_shortening_costs_heat_and_work():
    assert power_w(speed=-0.5, force=400, isometric=1000)[2:] == pytest.approx([(160 + 72) / 2, 200])


def test_lengthening_is_cheaper_but_never_gives_fuel_back():
    assert power_w(speed=0.1, force=1000)[2:] == pytest.approx([-15.7, -100])
    assert power_w(speed=2, force=1000).sum() == pytest.approx(0)


def test_a_slack_muscle_gives_a_watt_a_kilogram_and_a_cut_one_nothing():
    assert power_w(activation=0).sum() == pytest.approx(2)
    assert power_w(kg=0).sum() == 0


def test_masses_and_fibre_types():
    assert muscle_mass_kg(np.array(6000), np.array(0.1)) == pytest.approx(1.0597)
    shares = dict(zip(musculature("myoleg80").names, slow_twitch_shares("myoleg80"), strict=True))
    names = ("right_soleus", "left_addlong", "left_addmag_mid", "left_elbow_minus", "neck_lean_plus")
    assert [shares[name] for name in names] == [0.803, 0.5, 0.552, 0.35, 0.5]


def test_a_joints_pairs_share_the_mass_of_the_heaviest():
    shares = dict(zip(musculature("myoleg80").names, own_shares("myoleg80"), strict=True))
    # The shoulder's pairs have the same proportions, and give 100, 100 and 60 N·m.
    assert (
        shares["left_shoulder_flex_plus"] == shares["right_shoulder_inward_minus"] == pytest.approx(100 / 260)
    )
    assert shares["left_toes_plus"] == shares["left_soleus"] == 1


@pytest.mark.parametrize("body", MUSCLE_BODIES)
def test_the_calorimeter_sees_mujocos_own_work_and_the_documented_mass(body):
    worlds = CpuWorlds(Scene(body).compile(), 1, 1)
    muscles, pulling_n = Muscles(View(worlds), body), worlds.field("actuator_force")
    meter, work_w = Calorimeter(muscles, body), []

    def watch():
        work_w.append(meter.read()[..., -1])
        assert work_w[-1] == pytest.approx((pulling_n + muscles.pull().passive) * muscles.speed_m_s, abs=1e-6)

    worlds.step(np.random.default_rng(0).random(worlds.ctrl.shape), watch)
    assert np.abs(work_w).max() > 1
    assert meter.mass_kg.sum() == pytest.approx(0.384 * MASS_KG, rel=0.16)
    assert re.search(rf"\| `{body}` \|.* \| {meter.mass_kg.sum():.1f} \|\n", PAGE)


@pytest.mark.parametrize(
    ("hinge", "limit_deg", "torque_nm", "flagged"),
    [
        ("left_elbow", 0, -12, True),
        ("left_elbow", 0, -4, False),
        ("right_knee", 0, -30, True),
        ("head_nod", -25, -3, True),
        ("head_nod", 25, 3, False),
        ("left_wrist_flex", -60, -5, False),
    ],
)
def test_a_limit_carries_the_torque_that_presses_a_hinge_on_it(hinge, limit_deg, torque_nm, flagged):
    """He floats, with that hinge's servo off and nothing to touch."""
    model, index = GaugedScene().compile(), HINGE_NAMES.index(hinge)
    model.opt.gravity[:], model.geom_contype[:], model.geom_conaffinity[:] = 0, 0, 0
    model.actuator_gainprm[index], model.actuator_biasprm[index] = 0, 0
    worlds = CpuWorlds(model, 2, 1)
    worlds.ctrl[:] = worlds.qpos[:, HINGE_ANGLES] = model.jnt_range[1 : 1 + len(HINGE_NAMES)].mean(axis=1)
    worlds.qpos[0, HINGE_ANGLES.start + index] = math.radians(limit_deg)
    worlds.field("qfrc_applied")[0, HINGE_SPEEDS.start + index] = torque_nm
    gauge, pressed = LimitGauge(worlds), np.array([True, False])
    for _ in range(20):
        worlds.step(worlds.ctrl.copy())
    worlds.step(worlds.ctrl.copy(), lambda: gauge.read(np.ones(2, bool)))

    (load,) = gauge.loads(pressed)
    assert (load.hinge, load.limit_deg, load.loaded_share) == (hinge, limit_deg, 1)
    assert load.hyperextended == flagged
    assert load.peak_nm == pytest.approx(abs(torque_nm), rel=0.01)
    angle_deg = math.degrees(worlds.qpos[0, HINGE_ANGLES.start + index])
    assert load.past_deg == pytest.approx(abs(angle_deg - limit_deg), rel=0.01)
    assert gauge.loads(~pressed) == ()


@pytest.fixture
def one_button(monkeypatch):
    """A muscle body with only its first button, which is measured for less time."""
    monkeypatch.setattr(exertion, "STANCE_SECONDS", 0.8)
    monkeypatch.setattr(exertion, "RECOVERY_SECONDS", 0.2)
    monkeypatch.setattr(exertion, "AFTERMATH_SECONDS", 0.2)
    policy = load_policy(body="joint-muscles")
    return with_clips(policy, policy.clips[: FIRST_BUTTON + 1])


def test_energy_is_summed_over_the_right_steps(one_button, monkeypatch):
    """Every fighter draws 100 W a term, and the one who strikes draws twice that."""
    monkeypatch.setattr(Calorimeter, "read", lambda _: np.ones((2, 1, 4)) * [[[100]], [[200]]])
    energy = exertion.exertion_trials(one_button, 1, threads=1).energy
    (thrown,) = energy.techniques.values()
    assert energy.stance.watts == pytest.approx(400 + 1.2 * MASS_KG)
    assert thrown.gross_j == pytest.approx((800 + 1.2 * MASS_KG) * thrown.seconds)
    assert (thrown.above_stance_j, thrown.recovery_j) == pytest.approx((400 * thrown.seconds, 400 * 0.2))


def test_the_spread_is_the_deviation_between_fighters(one_button, monkeypatch):
    """Two stand at 100 and 120 W, and two strike at 200 and 260 W."""
    monkeypatch.setattr(
        Calorimeter, "read", lambda _: np.reshape([100, 120, 200, 260], (4, 1, 1)) * [1, 0, 0, 0]
    )
    energy = exertion.exertion_trials(one_button, 2, threads=1).energy
    (thrown,) = energy.techniques.values()
    assert energy.stance.watts_sd == pytest.approx(20 / math.sqrt(2))
    assert thrown.gross_sd_j == pytest.approx(60 / math.sqrt(2) * thrown.seconds)
    assert thrown.strain.saturated_muscles > energy.stance.strain.saturated_muscles == 0


@pytest.mark.slow
@pytest.mark.parametrize("body", MUSCLE_BODIES)
def test_the_documented_costs_repeat(body):
    """Whether he falls in a kick is chaotic, so a mean is compared where there is one on both sides."""
    energy = exertion.exertion_trials(load_policy(body=body), threads=1).energy
    found = {name: each.gross_j for name, each in energy.techniques.items() if each.falls < 2}
    found["stance"] = energy.stance.watts
    documented = {
        name: float(mean[1].replace(",", ""))
        for name, cells in re.findall(r"^\| (\w+), [WJ] \|(.*)", PAGE, re.MULTILINE)
        if (mean := re.match(r" ([\d,]+) ±", cells.split("|")[MUSCLE_BODIES.index(body)]))
    }
    both = found.keys() & documented.keys()
    assert len(both) >= 12
    assert {name: found[name] for name in both} == pytest.approx(
        {name: documented[name] for name in both}, rel=0.12
    )


def test_the_fallen_are_left_out(one_button, monkeypatch):
    monkeypatch.setattr(CpuWorlds, "diverged", lambda _: np.array([True, False]))
    found = exertion.exertion_trials(one_button, 1, threads=1)
    (thrown,) = found.energy.techniques.values()
    assert (found.energy.stance.watts, thrown.above_stance_j, thrown.falls) == (None, None, 0)
    assert thrown.gross_j > 100
    report = Report("", "joint-muscles", 0, True, energy=found.energy, limits=found.limits)
    json.dumps(dataclasses.asdict(report), allow_nan=False)
    assert tables(report)[-1].rows[0][:2] == ("stance", "he always fell")


def test_the_servo_body_has_limits_but_no_energy(command):
    result = command("evaluate", "stance", "--quick", "--only", "energy", "limits", "--threads", 1, "--json")
    report = json.loads(result.out)
    assert (report["energy"], report["limits"]["stance"]["falls"]) == (None, 0)


def test_the_rear_knee_stays_near_its_reference_and_off_its_limit(stance):
    quiet = quiet_stance(stance, 1, 1.0, threads=1)
    assert 0 < quiet.rear_knee_mean_error_deg <= quiet.rear_knee_error_deg < 10 < quiet.rear_knee_margin_deg
