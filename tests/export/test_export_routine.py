"""An exported routine runs where nakmuay cannot be imported."""

import itertools
import json
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from nakmuay import Fighter
from nakmuay.body.skeleton import POSE
from nakmuay.cli.main import main
from nakmuay.export.routine import play, pressing
from nakmuay.measure.trial import WARM_UP_SECONDS, ticks
from nakmuay.policy.file import save_policy

NAMES = ["jab", "cross", "low_kick"]
AWAY_FROM_HOME = """
import runpy, sys
import numpy
sys.modules["nakmuay"] = None
del sys.argv[0]
numpy.save("poses.npy", runpy.run_path(sys.argv[0])["poses"])
"""


def export_routine(folder, policy, moves):
    flags = ["--policy", policy, "--do", ",".join(moves), "--seed", "3"]
    assert main(["export", "routine", "--out", str(folder), *flags]) == 0
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return export_routine(tmp_path_factory.mktemp("routine"), "servo", NAMES)


def run(folder, work, *arguments):
    command = [sys.executable, "-I", "-c", AWAY_FROM_HOME, folder / "run.py", *arguments]
    printed = subprocess.run(command, cwd=work, check=True, stdout=subprocess.PIPE, text=True).stdout
    return printed, np.load(work / "poses.npy")[:, POSE]


def test_he_throws_the_routine_as_at_home_then_takes_a_shove_and_stays_up(folder, tmp_path, student):
    fighter, at_home = Fighter(student, seed=3), []
    play(fighter, NAMES, "air", lambda _: at_home.append(fighter.data.qpos[POSE].copy()))
    at_home, start = np.array(at_home[9::10]), ticks(WARM_UP_SECONDS)

    printed, poses = run(folder, tmp_path, "--shove", "200", "--heading", "90")
    assert "stayed up" in printed
    apart = np.abs(poses[start : start + len(at_home)] - at_home).max(axis=1)
    # The graph rounds to 32 bits, and the landing of a kick magnifies that.
    assert apart[0] < 1e-5 and apart.max() < 5e-2
    assert poses[-150:, 1].min() < poses[-151, 1] - 0.03


@pytest.mark.parametrize(
    ("policy", "moves"),
    [("servo", ["jab", "cross", "low_kick", "stance", "parry"]), ("first-student", ["jab", "low_kick"])],
)
def test_the_graph_gives_the_controllers_targets_tick_by_tick(tmp_path, policy, moves):
    assert_the_same_targets(tmp_path, policy, moves)


def test_the_graph_goes_round_with_a_spin(tmp_path, early_spinner):
    save_policy(early_spinner, path := tmp_path / "spinner.safetensors")
    assert_the_same_targets(tmp_path / "routine", str(path), ["jab"])


def assert_the_same_targets(tmp_path, policy, moves):
    session = onnxruntime.InferenceSession(export_routine(tmp_path, policy, moves) / "routine.onnx")
    fighter = Fighter(policy, seed=3)
    facts = {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
    starts = {tick: name for name, tick in facts["techniques"]}
    assert list(starts.values()) == [move for move in moves if move != "stance"]
    orders = itertools.chain(range(ticks(WARM_UP_SECONDS)), pressing(fighter, moves, "air"))
    data, worlds = fighter.data, fighter.controller.worlds
    loads = [worlds.sensor_columns(name).stop - 1 for name in worlds.foot_sensors]
    memory = np.zeros(session.get_inputs()[-1].shape, np.float32)
    # It goes on past the routine's end, where the stance repeats.
    for tick in range(facts["ticks"] + 50):
        next(orders, None)
        if tick in starts:
            assert fighter.policy.clips[fighter.controller.state.clip[0]].info.name == starts[tick]
        state = {
            name: getattr(data, name).copy() for name in ("qpos", "qvel", "xpos", "site_xpos", "sensordata")
        }
        state["sensordata"][loads] = worlds.foot_load_n[0]
        targets, memory = session.run(None, state | {"tick": np.array(tick), "memory": memory})
        fighter.step()
        assert np.abs(targets - data.ctrl).max() < 1e-4, tick


def test_the_script_tells_of_a_fall(folder, tmp_path):
    assert "fell" in run(folder, tmp_path, "--shove", "2000", "--at", "10")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--body myoleg26", "needs the servo body"),
        ("--on bag", "Choose from: air"),
        ("--do get_up", "fixed timing"),
    ],
)
def test_what_the_graph_cannot_do_is_refused(export, tmp_path, arguments, message):
    assert message in export("routine", "--out", tmp_path, *arguments.split()).err
    assert not list(tmp_path.iterdir())
