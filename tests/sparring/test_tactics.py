import json

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from nakmuay import Bout, Fighter, InputError
from nakmuay.learn.recipe import Sparring
from nakmuay.learn.run.tactician import starting_tactics
from nakmuay.policy import checksum
from nakmuay.sparring import parallel_env
from nakmuay.sparring.config import LeagueConfig
from nakmuay.sparring.file import find_tactics, load_tactics
from nakmuay.sparring.league import League
from support.tiny_run import learnt, no_pictures  # noqa: F401

TINY = [
    "--ppo.rings", "3", "--ppo.horizon", "4", "--ppo.minibatches", "1", "--hidden", "8", "8",
    "--league.dummy-steps", "12", "--league.past-every-steps", "20", "--league.past-share", "0.9",
    "--league.episode-seconds", "1", "--threads", "1",
]  # fmt: skip


@pytest.fixture(scope="module")
def champion():
    return load_tactics()


def reds_sight(bout):
    return bout.contest.pair.sides[0].sight()


def test_he_sees_a_strike_a_fifth_of_a_second_late_and_a_waiting_press_not_at_all(student, champion):
    one, two = (Bout(red_policy=student, blue_policy=student) for _ in range(2))
    one.blue.press("pull_counter")
    two.blue.press("pull_counter")
    two.blue.press("low_kick")
    shown = []
    for _ in range(6):
        for bout in (one, two):
            bout.step(5)
        shown.append(float(reds_sight(one).seconds[0] * (reds_sight(one).clip[0] > 1)))
        # His policy knows that a press waits, so his body differs by a hair.
        inputs = (champion.repertoire.inputs(reds_sight(bout)) for bout in (one, two))
        np.testing.assert_allclose(*inputs, atol=0.05)
    assert shown == pytest.approx([0, 0, 0.1, 0.2, 0.3, 0.4])


def test_he_does_not_strike_from_out_of_range_or_with_a_button_that_was_never_learnt(champion):
    bout = Bout(red_policy="first-student")

    def possible():
        chances = champion.chances(reds_sight(bout))[0]
        assert chances.sum() == pytest.approx(1)
        return {name.split()[0] for name, p in zip(champion.repertoire.actions, chances, strict=True) if p}

    assert possible().isdisjoint(champion.repertoire.strikes)
    bout.data.joint("blue/root").qpos[0] -= 1.2
    bout.step(15)
    assert {"jab", "cross"} <= possible() and possible().isdisjoint({"rear_teep", "body_jab"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file[:-9] + bytes([file[-9] ^ 1]) + file[-8:], "checksum does not match"),
        (lambda file: file[:2000], "cut off"),
        (lambda file: checksum.sealed(file.replace(b'format\\": 1', b'format\\": 9', 1)), "Upgrade nakmuay"),
        (lambda file: checksum.sealed(file.replace(b'\\"jab\\", ', b" " * 9, 1)), "wrong shape"),
    ],
)
def test_a_damaged_or_newer_tactics_file_is_refused(tmp_path, change, message):
    (path := tmp_path / "mine.safetensors").write_bytes(change(find_tactics("champion").read_bytes()))
    with pytest.raises(InputError, match=f"not a usable tactics file.*{message}"):
        Bout(path)


def test_tactics_and_policies_are_told_apart():
    with pytest.raises(InputError, match="it is a 'tactics' file"):
        Fighter(find_tactics("champion"))
    with pytest.raises(InputError, match="it is a 'policy' file"):
        Bout(find_tactics("champion").parent.parent / "policies" / "stance.safetensors")


def test_ratings_are_elo_with_the_first_script_fixed():
    league = League(LeagueConfig(), ())
    league.record(1, 1.0)
    assert (league.rating, league.ratings[1]) == (1004, 1000)
    league.record(2, 0.0)
    assert league.rating + league.ratings[2] == pytest.approx(2004) and league.rating < 1000


def test_a_run_can_start_from_other_tactics_that_know_the_same_buttons(champion):
    start = starting_tactics(Sparring(start_tactics="champion"))
    np.testing.assert_array_equal(start.actor.layers[0][0], champion.actor.layers[0][0])
    assert start.provenance["inputs"]["start_tactics"] in start.provenance["ancestors"]
    with pytest.raises(InputError, match="knows other buttons"):
        starting_tactics(Sparring(start_tactics="champion", fighter="first-student"))


@pytest.mark.slow
def test_training_resumes_exactly_and_its_result_can_fight(command, tmp_path):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    assert command("train", "sparring", "--out", whole, "--steps", 100, *TINY).status == 0
    assert command("train", "sparring", "--out", parts, "--steps", 50, *TINY).status == 0
    assert "other settings" in command("train", "sparring", "--out", parts, "--resume", "--seed", 3).err
    assert "train sparring" in command("train", "--out", parts, "--resume").err
    assert command("train", "sparring", "--out", parts, "--steps", 100, "--resume").status == 0
    assert learnt(whole) == learnt(parts)
    told = json.loads(command("spar", parts, "dummy", "--round-seconds", 1, "--json").out)
    assert (told["marks"], told["ending"]) == ({"red": 10, "blue": 10}, "decision")


@pytest.mark.slow
def test_the_champion_outlands_the_dummy(command):
    told = json.loads(command("spar", "champion", "dummy", "--bouts", 3, "--round-seconds", 12, "--json").out)
    red, blue = told["red"]["clean"], told["blue"]["clean"]
    assert red["low"] <= red["value"] <= red["high"] and red["value"] > blue["value"]
    assert sum(told["red"]["shares"].values()) == pytest.approx(1)


@pytest.mark.slow
def test_masked_defences_are_never_thrown(command):
    def defences(*flags):
        told = command("spar", "counter", "pressure", "--bouts", 2, "--round-seconds", 7, "--json", *flags)
        return json.loads(told.out)["red"]["defences"]["value"]

    assert defences() > defences("--no-red-defences") == 0


def test_the_environment_passes_pettingzoos_own_tests():
    parallel_api_test(parallel_env(round_seconds=2), num_cycles=30)
    parallel_seed_test(lambda: parallel_env(round_seconds=1), num_cycles=10)


def test_the_environment_refuses_bad_actions():
    env = parallel_env()
    with pytest.raises(InputError, match="reset"):
        env.step({"red": 0, "blue": 0})
    env.reset(seed=0)
    for actions in ({"red": 0}, {"red": 0, "blue": 77}, {"red": 0.5, "blue": 0}):
        with pytest.raises(InputError, match="action"):
            env.step(actions)
