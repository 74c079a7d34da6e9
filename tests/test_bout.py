import copy
import itertools
import pickle

import mujoco
import numpy as np
import pytest

from nakmuay import Bout, Fighter, InputError
from nakmuay.body.skeleton import SEGMENTS
from nakmuay.measure.exchange import exchange


@pytest.fixture
def bout(student):
    return Bout(red_policy=student, blue_policy=student)


def close_in(bout, gap_m):
    bout.data.joint("blue/root").qpos[0] -= bout.blue.position[0] - bout.red.position[0] - gap_m


def test_they_start_face_to_face_and_out_of_range(bout):
    assert bout.red.facing == pytest.approx(0, abs=0.1)
    assert abs(bout.blue.facing) == pytest.approx(180, abs=0.1)
    assert bout.blue.position[0] - bout.red.position[0] == pytest.approx(2, abs=0.05)
    bout.red.press("teep")
    bout.blue.press("jab")
    bout.step(50)
    assert (bout.blows, bout.score.marks, bout.over) == ((), {"red": 10, "blue": 10}, False)
    assert bout.model.opt.timestep == 0.002
    assert all(
        bout.model.body(index).name.startswith(("red/", "blue/")) for index in range(1, bout.model.nbody)
    )


def test_every_segment_of_one_meets_every_segment_of_the_other(bout):
    def collide(first, second):
        a, b = bout.model.geom(first), bout.model.geom(second)
        return bool(a.contype & b.conaffinity or b.contype & a.conaffinity)

    names = [segment.name for segment in SEGMENTS] + ["left_toes_pad0"]
    assert all(collide(f"red/{a}", f"blue/{b}") for a, b in itertools.product(names, names))
    assert not any(collide(f"{own}/left_forearm", f"{own}/head") for own in ("red", "blue"))


@pytest.mark.parametrize(
    ("name", "height", "gap_m", "where", "clean"),
    [
        ("teep", "middle", 0.83, "trunk", True),
        ("low_kick", "high", 1.1, "thigh", True),
        ("rear_hook", "middle", 0.8, "arm", False),
    ],
)
def test_a_blow_is_clean_or_blocked_by_what_it_touches_first(bout, name, height, gap_m, where, clean):
    close_in(bout, gap_m)
    bout.red.press(name, height)
    bout.step(60)
    (blow,) = bout.blows
    assert (blow.who, blow.technique, blow.where, blow.clean) == ("red", name, where, clean)
    assert 0.1 < blow.time < 0.9 and blow.speed > 2.5 and blow.impulse > 1
    assert bout.score.rounds[0].clean == {"red": clean, "blue": 0}


def test_a_blows_impulse_is_what_mujocos_contacts_give(bout):
    close_in(bout, 0.83)
    model, data, total, force = bout.model, bout.data, np.zeros(3), np.zeros(6)

    def add():
        for index, contact in enumerate(data.contact):
            names = sorted(model.geom(geom).name for geom in contact.geom)
            if names[0].startswith("blue/") and names[1].startswith(("red/left_foot", "red/left_toes")):
                mujoco.mj_contactForce(model, data, index, force)
                sign = 1 if model.geom(contact.geom[0]).name.startswith("red/") else -1
                total[:] += sign * force[:3] @ contact.frame.reshape(3, 3) * model.opt.timestep

    bout.red.press("teep")
    bout.step(40, watcher=add)
    assert total[0] > 10
    assert bout.blows[0].impulse == pytest.approx(np.linalg.norm(total), rel=0.02)


def test_walking_into_him_is_no_blow(bout):
    close_in(bout, 0.7)
    bout.red.walk(0.7, 0)
    touched = []
    bout.step(40, watcher=lambda: touched.append(bout.data.sensor("red/left_fist_blow").data[:3].any()))
    assert any(touched) and not bout.blows


def test_a_press_aims_at_the_opponent_unless_it_is_told_where(bout):
    close_in(bout, 0.9)
    bout.data.joint("blue/root").qpos[1] += 0.1
    assert bout.blue.position[1] > 0.08
    assert bout.red.press("jab")[1] == pytest.approx(bout.data.body("blue/head").xpos[1], abs=0.05)
    at = bout.blue.position * [1, 1, 0] - [bout.blue.reach("jab").distance[0] + 0.05, 0, -1.4]
    np.testing.assert_array_equal(bout.blue.press("jab", at=at), at)


def test_the_two_may_have_different_bodies(student):
    bout = Bout(red_policy=student, blue_body="myoleg26")
    bout.blue.set_strength("right_soleus", 0.8)
    bout.blue.press("jab")
    bout.step(30)
    assert (len(bout.red.activations), len(bout.blue.activations)) == (0, 106)
    assert bout.blue.last_strike.peak_speed > 4.5
    assert (bout.red.falls, bout.blue.falls) == (0, 0)


def test_scripts_repeat_from_a_seed_and_in_a_copy(student):
    bout = Bout("basic", "basic", 3, red_policy=student, blue_policy=student)
    bout.step(60)
    twins = copy.deepcopy(bout), pickle.loads(pickle.dumps(bout))
    bout.step(70)
    poses, blows = bout.data.qpos.copy(), bout.blows
    bout.reset(3)
    bout.step(60)
    for other in (bout, *twins):
        other.step(70)
        np.testing.assert_array_equal(other.data.qpos, poses)
        assert other.blows == blows


def test_a_function_decides_ten_times_a_second(student):
    seen = []
    bout = Bout(
        blue=lambda me, opponent: seen.append((me, opponent)), red_policy=student, blue_policy=student
    )
    bout.step(12)
    assert seen == [(bout.blue, bout.red)] * 3


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda me, opponent: 1 / 0, "raised ZeroDivisionError"),
        (lambda me, opponent: me.press("jba"), "Did you mean 'jab'"),
        (lambda me: None, "takes 1 positional argument"),
        (lambda me, opponent: 42, "returned 42"),
        (lambda me, opponent: "dance", "returned 'dance'.*jab"),
    ],
)
def test_a_function_that_raises_or_returns_nonsense_is_named(student, function, message):
    with pytest.raises(InputError, match=f"The red corner's function.*{message}"):
        Bout(function, red_policy=student, blue_policy=student).step()


def test_a_function_may_return_a_button_or_what_press_returns(student):
    bout = Bout(lambda me, _: "cross", lambda me, _: me.press("jab"), red_policy=student, blue_policy=student)
    bout.step(7)
    assert (bout.red.technique, bout.blue.technique) == ("cross", "jab")


def test_after_a_fall_the_other_stands_off_until_he_is_up(student):
    bout = Bout("pressure", rounds=1, red_policy=student, blue_policy=student)
    bout.step(60)
    bout.blue.shove(1300, 90)
    while bout.referee.phase == "fight":
        bout.step()
    thrown = bout.contest.pair.sides[0].thrown.sum()
    while bout.referee.phase == "count":
        bout.step()
    assert (bout.referee.phase, bout.blue.falls, bout.contest.pair.sides[0].thrown.sum()) == (
        "fight",
        1,
        thrown,
    )
    assert bout.blue.position[2] > 0.85 and bout.red.distance > 1.6


def test_he_does_not_walk_into_the_ropes_and_they_stop_him_when_he_is_thrown_at_them(student):
    fighter, touches, furthest = Fighter(student, ropes=True), [], []
    ropes = [geom for geom in range(fighter.model.ngeom) if fighter.model.geom(geom).name.startswith("rope")]

    def watch():
        touches.append(np.isin(fighter.data.contact.geom, ropes).any())
        furthest.append(fighter.data.body("chest").xpos[0])

    fighter.walk(1, 0)
    fighter.step(250, watcher=watch)
    assert not any(touches) and 2.2 < fighter.position[0] < 2.7 and fighter.mode == "stance"
    fighter.shove(1200, 180)
    fighter.step(50, watcher=watch)
    assert any(touches) and max(furthest) < 3.1


def test_an_exchange_counts_strikes_and_blows(student):
    result = exchange(student, 10)
    assert 3 <= result.thrown <= 12
    assert 1 <= result.clean + result.blocked <= result.thrown


def test_bad_input_is_refused(bout):
    with pytest.raises(InputError, match=r"corner for blue 'champ'.*champion.*basic"):
        Bout(blue="champ")
    with pytest.raises(InputError, match="Choose from: air"):
        bout.red.press("jab", on="bag")


def test_a_corners_strikes_go_where_it_aims_them_as_they_do_without_handles(student):
    watched, bare = (Bout("pressure", "dummy", red_policy=student, blue_policy=student) for _ in range(2))
    watched.step(300)
    for _ in range(60):
        bare.contest.play_to_next_decision()
    assert bare.contest.pair.sides[0].thrown.sum() >= 2
    np.testing.assert_array_equal(watched.data.qpos, bare.data.qpos)
