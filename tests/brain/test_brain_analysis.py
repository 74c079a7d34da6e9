"""The analysis, its sentences and the silencing plan, on a made-up recording."""

import dataclasses
import json
from collections import Counter

import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.brain.analysis import silence
from nakmuay.brain.analysis.analyse import analyse
from nakmuay.brain.events import TECHNIQUE, Event, plan_events
from nakmuay.brain.recording import LEAD_TICKS, Recording, Segment, encode_recording, load_recording
from nakmuay.brain.report.folder import with_findings
from nakmuay.control.modes import DOWN_MODE, SURVIVE_MODE
from nakmuay.control.strike import StrikeResult
from nakmuay.policy.network import Network

TAKES, TICKS, WIDTH = 2, 90, 512
PUNCHES = {"jab": slice(0, 120), "cross": slice(17, 137), "swing": slice(300, 420)}


def made_up(event):
    """A punch lights 120 neurons at once. A push lights 100 or 110, by take, a tick later."""
    per_tick = (TAKES, TICKS)
    neurons, torque_nm = np.zeros((*per_tick, WIDTH)), np.zeros((TAKES, 10 * TICKS, len(HINGE_NAMES)))
    forecast, mode, height = np.ones(per_tick), np.zeros(per_tick, int), np.ones(per_tick)
    if event.kind == TECHNIQUE:
        neurons[:, LEAD_TICKS:, PUNCHES[event.name]] = 1
        torque_nm[..., HINGE_NAMES.index("left_elbow")] = -45
    elif event.newtons:
        neurons[0, LEAD_TICKS + 1 :, -100:] = neurons[1, LEAD_TICKS + 1 :, -110:] = 1
        torque_nm[:, 10 * LEAD_TICKS + 3, HINGE_NAMES.index("right_toes")] = 30
        mode[:, LEAD_TICKS + 5 : LEAD_TICKS + 15] = SURVIVE_MODE
    if fell := event.kind == "knockdown":
        forecast[:, LEAD_TICKS + 2 :] = 0.4
        mode[:, LEAD_TICKS + 40 :], height[:, LEAD_TICKS + 50 :] = DOWN_MODE, 0
    blank = np.zeros((*per_tick, 3))
    return Segment(
        event, {"actor_1": neurons}, blank, blank, forecast, mode, height, torque_nm,
        np.full(TAKES, fell), np.zeros((10 * TICKS, 55)), np.zeros(0),
    )  # fmt: skip


@pytest.fixture(scope="module")
def recording(stance):
    events = plan_events(stance, ()) + [Event(name, TECHNIQUE, 0.6, family="punch") for name in PUNCHES]
    return Recording("made-up", "servo", 0, tuple(map(made_up, events)), (900.0,))


@pytest.fixture(scope="module")
def results(recording):
    return with_findings(analyse(recording, "actor_1"))


def test_lit_counts_come_with_their_spread(recording, results):
    lit = results["layers"]["actor_1"]["lit"]
    assert (lit["jab"]["before"]["max"], lit["jab"]["first_tick"]["mean"]) == (0, 120)
    assert [lit["shove_left"]["early"][key] for key in ("mean", "min", "max")] == [105, 100, 110]
    assert analyse(recording, "actor_1", lit_above=21)["layers"]["actor_1"]["lit"]["jab"]["peak"]["max"] == 0


def test_knockdown_times(results):
    keys = ("forecast_halves_seconds", "down_seconds", "floor_seconds")
    assert [results["knockdown"][key]["mean"] for key in keys] == [0.04, 0.8, 1.0]


def test_joints_are_read_at_every_physics_step(results):
    shove, hardest = results["segments"]["shove_front"], results["segments"]["jab"]["hardest_joints"][0]
    assert shove["takes_at_limit"] == {"right toes": 2}
    assert shove["survive_spans_seconds"][0] == [[0.1, 0.3]]
    assert (hardest["joint"], hardest["share"]["mean"], hardest["nm"]) == ("left elbow", 0.5, 45)


def test_sentences_follow_the_data_and_own_up_to_disagreement(results):
    json.dumps(results, allow_nan=False)
    assert "closest techniques are jab and cross" in results["summary"]["fingerprints"][0]
    assert "the elbow in 3" in results["summary"]["force"][0]
    verdicts = {row["measure"]: row["agrees"] for row in results["comparison"]}
    assert verdicts["Neurons shared by jab and cross"]
    assert verdicts["When a knockdown halves the forecast"]
    assert not verdicts["Punches whose top two joints are the hips"]
    assert "punches whose top two joints are the hips" in results["summary"]["post"][1]


def test_the_file_gives_back_the_same_results(recording, results, tmp_path):
    path = tmp_path / "recording.npz"
    path.write_bytes(encode_recording(recording))
    assert with_findings(analyse(load_recording(path), "actor_1")) == results
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(InputError, match="not a usable recording"):
        load_recording(path)


def test_a_held_neuron_gives_its_resting_level_in_its_own_world_only():
    total = Network(((np.eye(3), np.zeros(3)), (np.ones((3, 1)), np.zeros(1))))
    throws = [silence.Throw(0, 0, "own", np.array(held, int)) for held in ([], [1], [0, 1, 2])]
    held = silence.held_levels(throws, np.array([0.5, 0.25, 0.125]))
    assert total(np.tile([1.0, 10, 100], (3, 1)), {1: held})[:, 0].tolist() == [111, 101.25, 0.875]


RANKED = [np.arange(160) + 160 * move for move in range(3)]


def planned(study):
    return [throw for move in range(3) for throw in silence.plan_throws(study, RANKED, WIDTH, move, 0)]


@pytest.mark.parametrize("study", silence.STUDIES.values())
def test_every_condition_is_matched_in_size_and_every_move_lends_equally(study):
    throws = planned(study)
    sizes = Counter((throw.condition, len(set(throw.neurons))) for throw in throws)
    assert all(sizes["own", count] == sizes["random", count] == 3 * study.starts for count in (10, 40, 160))
    assert sizes["baseline", 0] == sizes["floor", WIDTH] == 3 * study.starts
    lent = [throw for throw in throws if throw.condition == "other"]
    assert all(throw.source != throw.move for throw in lent)
    assert len(set(Counter(throw.source for throw in lent).values())) == 1
    assert silence.clipped_counts(32) == [10, 32]


@pytest.mark.parametrize("study", silence.STUDIES.values())
def test_thirty_moves_take_about_as_many_trials_as_eighteen(study):
    def trials(moves):
        return moves * len([*silence.plan_throws(study.sized_for(moves), RANKED[:1] * moves, WIDTH, 0, 0)])

    assert study.sized_for(18) == study
    assert trials(30) == pytest.approx(trials(18), rel=0.2)


def test_the_study_finds_a_planted_cause(results):
    """Each move misses once its own top 40 are all held, and he falls only when every neuron is."""
    study, outcomes = dataclasses.replace(silence.STUDIES["full"], starts_per_pair=10), []
    for throw in planned(study):
        hit = not set(RANKED[throw.move][:40]) <= set(throw.neurons)
        strike = StrikeResult("", hit, 0.01 if hit else 0.2, 5, 5, 0)
        outcomes.append(silence.Outcome(throw, len(throw.neurons) == WIDTH, strike))
    table = silence.tabulate(outcomes, list(PUNCHES), WIDTH, study)
    assert [score["hits"] for score in table["pooled"]["own"]] == [30, 0, 0]
    assert [scores[1]["miss_cm"] for scores in table["moves"]["cross"]["on_each"].values()] == [1, 20, 1]
    headline, _, ten, forty, _ = with_findings(results | {"silencing": table})["summary"]["silencing"]
    assert headline.endswith("clear only at 40 and 160.")
    assert ten.count("not clearly different") == forty.count("clearly worse") == 2
