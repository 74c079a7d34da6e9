import copy
import pickle
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest

from nakmuay import Fighter, InputError
from nakmuay.geometry import yawed, yawed_quat
from support.routine import poses_through_routine


def modes_over(fighter, ticks):
    seen = []
    for _ in range(ticks):
        fighter.step()
        if fighter.mode not in seen[-1:]:
            seen.append(fighter.mode)
    return seen


def test_playing_imports_neither_jax_nor_the_solver():
    script = "import sys, nakmuay; nakmuay.Fighter().step(); print({'jax', 'mink'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_same_seed_repeats_exactly_whatever_came_before(fighter):
    model, data = fighter.model, fighter.data

    def run(seed):
        fighter.reset(seed)
        fighter.step(20)
        return fighter.data.qpos.copy()

    first = run(3)
    fighter.press("cross", on="bag")
    fighter.throw_cube(kg=9)
    fighter.shove(300, 0, seconds=5)
    fighter.walk(1, 0)
    fighter.silence(1, range(50), hold=0)
    fighter.step(15)
    np.testing.assert_array_equal(run(3), first)
    assert not np.array_equal(run(4), first)
    assert fighter.model is model and fighter.data is data


def test_he_starts_at_the_origin_in_an_orthodox_guard(fighter):
    data = fighter.data
    assert np.abs(data.subtree_com[1, :2]).max() < 0.03
    assert abs(fighter.facing) < 0.1
    assert data.site("left_sole").xpos[0] > data.site("right_sole").xpos[0] + 0.3
    for side in ("left", "right"):
        assert np.linalg.norm(data.site(f"{side}_fist").xpos - data.body("head").xpos) < 0.25


def test_the_observation_does_not_depend_on_where_he_is(fighter):
    fighter.step(10)
    before, data, turn = fighter.observation, fighter.data, np.array(2.0)
    data.qpos[:3] = yawed(data.qpos[:3], turn) + np.array([3, -4, 0])
    data.qpos[3:7] = yawed_quat(data.qpos[None, 3:7], turn[None])[0]
    data.qvel[:3] = yawed(data.qvel[:3], turn)
    np.testing.assert_allclose(fighter.observation, before, atol=1e-5)


def test_a_zero_action_follows_the_reference(fighter):
    fighter.press("jab")
    fighter.step(14, action=np.zeros(48))
    assert fighter.last_strike.miss < 0.1
    assert fighter.last_strike.peak_speed > 5


@pytest.mark.parametrize(("heading", "direction"), [(0, [-1, 0]), (90, [0, -1]), (180, [1, 0])])
def test_a_shove_gives_its_impulse_from_its_heading(fighter, heading, direction):
    impulse = np.zeros(3)

    def add():
        impulse[:] += fighter.data.body("chest").xfrc_applied[:3] * fighter.model.opt.timestep

    fighter.shove(200, heading, seconds=0.05)
    fighter.step(6, watcher=add)
    np.testing.assert_allclose(impulse[:2], 10 * np.array(direction), atol=1e-3)


def test_a_callers_force_stays_until_cleared(fighter):
    fighter.data.body("chest").xfrc_applied[0] = 20
    fighter.shove(100, 90)
    fighter.step(10)
    assert fighter.data.body("chest").xfrc_applied.tolist() == [20, 0, 0, 0, 0, 0]


def test_a_hard_shove_brings_survive_mode_and_then_the_stance(fighter):
    fighter.shove(450, 90)
    seen = modes_over(fighter, 200)
    assert seen[:2] == ["stance", "survive"]
    assert seen[-1] == "stance"
    assert abs(fighter.facing) < 10


def test_he_stays_down_unless_he_is_told_to_get_up(fighter):
    fighter.shove(3000, 0)
    assert modes_over(fighter, 150)[-1] == "down"
    assert fighter.press("jab") is None
    assert modes_over(fighter, 20) == ["down"]
    fighter.reset()
    assert modes_over(fighter, 20) == ["stance"]


def test_a_cube_arrives_at_the_chest_at_its_speed(fighter):
    fighter.throw_cube(kg=4, speed=8, heading=180)
    assert fighter.model.body("cube").mass[0] == 4
    cube, path = fighter.data.joint("cube"), []
    chest = fighter.data.body("chest").xpos.copy()
    fighter.step(
        25, watcher=lambda: path.append((np.linalg.norm(cube.qpos[:3] - chest), cube.qvel[:3].copy()))
    )
    arrival = next(velocity for distance, velocity in path if distance < 0.36)
    assert np.linalg.norm(arrival) == pytest.approx(8, abs=0.1)
    assert abs(cube.qvel[0]) < 4


def test_the_target_is_fixed_at_the_press(fighter):
    target = fighter.press("cross", height=1.5)
    assert target[2] == 1.5
    assert fighter.mode == "technique"
    fighter.shove(150, 90)
    fighter.step(20)
    np.testing.assert_array_equal(fighter.target, target)


def test_a_moved_target_is_still_hit(fighter):
    fighter.target = fighter.press("jab") + np.array([0, -0.06, 0])
    fighter.step(25)
    assert fighter.last_strike.hit


def test_a_target_that_the_caller_kept_does_not_change(fighter):
    fighter.press("jab")
    kept, was = fighter.target, fighter.target.copy()
    fighter.press("teep")
    fighter.step(45)
    np.testing.assert_array_equal(kept, was)
    assert fighter.target[2] < 1.2


def thrown_over(fighter, ticks):
    seen = []
    for _ in range(ticks):
        if fighter.last_strike.technique not in seen[-1:]:
            seen.append(fighter.last_strike.technique)
        fighter.step()
    return seen


def test_every_press_is_thrown_in_order(fighter):
    pressed = ["jab", "cross", "lead_hook", "low_kick"]
    assert [fighter.press(name) is None for name in pressed] == [False, True, True, True]
    assert fighter.queue == ("cross", "lead_hook", "low_kick")
    assert thrown_over(fighter, 280) == pressed
    assert (fighter.queue, fighter.mode) == ((), "stance")


@pytest.mark.parametrize(
    "forget",
    [Fighter.cancel, lambda fighter: (fighter.shove(3000, 0), fighter.step(50))],
    ids=["cancel", "fall"],
)
def test_waiting_presses_can_be_forgotten(fighter, forget):
    for name in ("jab", "cross", "teep"):
        fighter.press(name)
    forget(fighter)
    assert fighter.queue == ()
    assert thrown_over(fighter, 60) == ["jab"]


def test_a_press_at_a_point_hits_it_even_after_waiting(fighter):
    at = [0.7, 0.06, 1.5]
    fighter.press("jab")
    fighter.press("cross", at=at)
    fighter.step(70)
    np.testing.assert_array_equal(fighter.target, at)
    assert fighter.last_strike.hit


@pytest.mark.parametrize("name", ["servo", "myoleg26"])
@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda fighter: pickle.loads(pickle.dumps(fighter))])
def test_a_copy_is_a_working_twin(name, twin_of):
    fighter = Fighter(name)
    fighter.silence(1, [3], hold=0.5)
    fighter.press("jab", on="bag")
    fighter.press("cross")
    fighter.press("jab")
    fighter.throw_cube(kg=2, heading=120)
    fighter.shove(60, 90, seconds=0.5)
    fighter.step(8)
    twin = twin_of(fighter)
    fighter.step(35)
    assert twin.data.time == pytest.approx(0.16)
    twin.step(35)
    np.testing.assert_array_equal(twin.data.qpos, fighter.data.qpos)
    assert (twin.last_strike, twin.queue, twin.mode) == (fighter.last_strike, fighter.queue, fighter.mode)


def test_a_released_policy_moves_as_it_did():
    # On one processor the two agree to 1e-9. Another rounds the network's sums differently.
    released = np.load(Path(__file__).parent / "data" / "format-1" / "routine.npy")
    np.testing.assert_allclose(poses_through_routine(Fighter("first-student"))[::20], released, atol=0.02)


def test_steps_that_nobody_asked_for_are_not_a_walk(fighter):
    fighter.throw_cube(kg=9, speed=8, heading=100)
    assert set(modes_over(fighter, 250)) == {"stance", "survive"}


def test_parked_props_touch_nothing_and_stay_where_they_are(fighter):
    model, data = fighter.model, fighter.data
    fighter.throw_cube()
    fighter.reset()
    parked = data.qpos[55:].copy()
    fighter.step(50)
    touching = {model.geom(geom).name for contact in data.contact for geom in contact.geom}
    assert touching.isdisjoint({"cube", "bag", "ball"})
    np.testing.assert_allclose(data.qpos[55:], parked, atol=1e-6)


def test_a_cube_that_a_program_has_placed_falls(fighter):
    fighter.data.joint("cube").qpos[:3] = [2, 0, 0.5]
    fighter.step(30)
    assert fighter.data.body("cube").xpos[2] == pytest.approx(0.1, abs=0.02)


def test_a_policy_without_flow_stops_walking_for_a_press():
    fighter = Fighter("first-student")
    fighter.walk(0.6, 0)
    fighter.step(50)
    assert fighter.press("jab") is None
    assert modes_over(fighter, 150)[:3] == ["walk", "technique", "walk"]


def test_a_defence_has_no_target(fighter):
    assert fighter.press("cover", on="bag") is None
    assert (fighter.mode, fighter.target, fighter.last_strike) == ("technique", None, None)


@pytest.mark.parametrize(("name", "prop"), [("cross", "bag"), ("lead_uppercut", "ball")])
def test_a_prop_hangs_at_rest_until_it_is_hit(fighter, name, prop):
    target = fighter.press(name, on="bag")
    hung = fighter.data.body(prop).xpos.copy()
    assert np.linalg.norm((hung - target)[: 2 if prop == "bag" else 3]) == pytest.approx(0.17)
    fighter.step(6)
    np.testing.assert_allclose(fighter.data.body(prop).xpos, hung, atol=1e-6)
    fighter.step(22)
    assert np.linalg.norm(fighter.data.body(prop).xpos - hung) > 0.01
    assert fighter.last_strike.hit
    assert 5 < fighter.last_strike.impulse < 80


def test_silenced_neurons_hold_until_reset(fighter):
    assert [len(layer) for layer in fighter.neurons] == [512, 512]
    fighter.silence(2, [3, 7], hold=0.25)
    fighter.silence(1, [5])
    fighter.press("jab")
    fighter.step(5)
    assert fighter.neurons[1][[3, 7]].tolist() == [0.25, 0.25]
    assert fighter.neurons[0][5] == fighter.quiet_levels()[0][5]
    fighter.reset()
    assert fighter.neurons[1][3] != 0.25


def test_effort_is_torque_over_its_maximum(fighter):
    fighter.step(5)
    assert fighter.effort["left_knee"] == pytest.approx(
        abs(fighter.data.actuator("left_knee").force[0]) / 220
    )
    assert len(fighter.effort) == 48
    assert 0.5 < fighter.forecast < 1.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.press("jap"), "Did you mean 'jab'.*cross"),
        (lambda f: f.press("jab", height="tall"), "low, middle, high"),
        (lambda f: f.press("jab", height=3), "from 1.15 to 1.65"),
        (lambda f: f.press("jab", at=[2, 0, 1.4]), r"out of reach: jab lands 0\.\d\d to 1\.\d\d m \(not"),
        (lambda f: f.press("cover", at=[0.7, 0, 1.4]), "defence"),
        (lambda f: Fighter("myoleg80", "servo"), "myoleg80"),
        (lambda f: f.press("jab", on="wall"), "air, bag"),
        (lambda f: f.shove(float("nan"), 0), "finite"),
        (lambda f: f.shove(-1, 0), "newtons"),
        (lambda f: f.shove(1, float("inf")), "heading"),
        (lambda f: f.throw_cube(kg=0), "kg"),
        (lambda f: f.walk(float("nan"), 0), "forward"),
        (lambda f: f.turn(2), "from -1 to 1"),
        (lambda f: f.step(-1), "ticks"),
        (lambda f: f.step(action=np.zeros(3)), "48 numbers"),
        (lambda f: f.step(action=np.full(48, np.nan)), "finite"),
        (lambda f: f.silence(3, [0]), "layer"),
        (lambda f: f.silence(1, [0, 512]), "neuron"),
        (lambda f: Fighter(body="jelly"), "servo"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(fighter, student, call, message):
    with pytest.raises(InputError, match=message):
        call(fighter)
    untouched = Fighter(student)
    fighter.step(2)
    untouched.step(2)
    np.testing.assert_array_equal(fighter.data.qpos, untouched.data.qpos)
    assert fighter.data.warning.number[mujoco.mjtWarning.mjWARN_BADCTRL] == 0


def test_in_the_ring_a_cube_starts_inside_the_ropes_and_reaches_him(student):
    fighter = Fighter(student, ropes=True)
    fighter.throw_cube(speed=9)
    assert fighter.data.body("cube").xpos[0] < 3.05 - 0.1
    fighter.step(15)
    assert np.linalg.norm(fighter.data.body("cube").xpos - fighter.data.body("chest").xpos) < 0.5
