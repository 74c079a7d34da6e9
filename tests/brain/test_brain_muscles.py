"""The brain on a body with muscles."""

import dataclasses
import io

import numpy as np
import pytest
from PIL import Image

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.brain.analysis.analyse import analyse
from nakmuay.brain.events import TECHNIQUE, Event, fork, plan_events
from nakmuay.brain.joints import hinge_share
from nakmuay.brain.legend import chart_settings
from nakmuay.brain.muscles import muscle_groups, muscle_names
from nakmuay.brain.names import muscle_label
from nakmuay.brain.record import record
from nakmuay.brain.recording import LEAD_TICKS, encode_recording, load_recording
from nakmuay.brain.report import style
from nakmuay.brain.report.folder import with_findings
from nakmuay.brain.report.muscle_chart import muscles_figure
from nakmuay.brain.report.panel import panel_figure
from nakmuay.brain.report.replay import replay_data
from nakmuay.brain.report.tables import tables_of
from nakmuay.measure.trial import Trial
from nakmuay.policy.file import load_policy

BODY = "myoleg26"


@pytest.fixture(scope="module")
def policy():
    return load_policy(body=BODY)


@pytest.fixture(scope="module")
def recording(policy):
    """A real jab, watched for no longer than it is kept."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Event, "watched_ticks", 1)
        return record(policy, BODY, plan_events(policy, ("jab",))[-1:], 1, threads=1)


@pytest.mark.parametrize("body", MUSCLE_BODIES)
def test_every_muscle_is_in_one_group_and_the_sides_match(body):
    names = muscle_names(body)
    groups = {group.label: [names[index] for index in group.muscles] for group in muscle_groups(body)}
    assert sorted(name for group in groups.values() for name in group) == sorted(names)
    for part in ("shoulder", "forearm", "hip", "knee", "foot"):
        assert [name.replace("left", "right") for name in groups[f"left {part}"]] == groups[f"right {part}"]
    assert {"left_knee_minus", "left_vasti", "left_vaslat"} & set(groups["left knee"])


@pytest.mark.parametrize("body", MUSCLE_BODIES)
def test_every_muscle_has_one_row_and_a_plain_name_of_its_own(body):
    names, rows = muscle_names(body), chart_settings(body, 3)["muscles"]
    assert sorted(row["index"] for row in rows) == list(range(len(names)))
    assert len({row["name"] for row in rows}) == len(names)
    assert all(row["name"].replace(" ", "").isalpha() for row in rows)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("left_recfem", "left rectus femoris"),
        ("right_rectfem", "right rectus femoris"),
        ("left_elbow_minus", "left elbow extensor"),
        ("right_ankle_flex_minus", "right ankle plantar flexor"),
        ("lumbar_twist_plus", "lower back leftward rotator"),
    ],
)
def test_plain_names(name, label):
    assert muscle_label(name) == label


def test_a_net_torque_beyond_the_servos_counts_as_full_effort():
    assert (hinge_share(np.full(48, -1000.0)) == 1).all()


def test_a_fork_keeps_the_muscles_state(policy):
    source = Trial(policy, 1, threads=1).arena
    copy = fork(source, np.array([0]), 1)
    for arena in (source, copy) * 5:
        arena.step(policy.act(arena.controller.observation()))
    assert (copy.worlds.activation == source.worlds.activation).all()
    assert (copy.worlds.qpos == source.worlds.qpos).all()


def test_a_jab_switches_on_the_muscle_that_straightens_the_lead_elbow(recording, tmp_path):
    (tmp_path / "recording.npz").write_bytes(encode_recording(recording))
    (jab,) = load_recording(tmp_path / "recording.npz").segments
    assert jab.activation.shape == (1, 10 * len(jab.seconds), 106)
    assert jab.torque_nm.shape[-1] == 48
    triceps = jab.tick_activation[:, recording.muscles.index("left_elbow_minus")]
    assert triceps[LEAD_TICKS:].max() > 3 * triceps[:LEAD_TICKS].max()


def test_the_results_name_the_most_active_muscles(policy, recording):
    (jab,) = recording.segments
    activation = np.full_like(jab.activation, 0.25)
    activation[..., recording.muscles.index("right_soleus")] = 1
    events = plan_events(policy, ("jab",))
    segments = tuple(dataclasses.replace(jab, event=event, activation=activation) for event in events)
    results = with_findings(analyse(dataclasses.replace(recording, segments=segments), "actor_1"))
    figures = results["segments"]["jab"]
    assert (figures["hardest_muscles"][0]["muscle"], figures["muscles_at_limit"]["max"]) == (
        "right_soleus",
        1,
    )
    headline, *_, last = results["summary"]["muscles"]
    assert "106 muscles average 26 % activation, led by right soleus (100 %)" in headline
    assert last == f"A {TECHNIQUE} takes 1 of them to 95 % or more."
    (_, most, _, _, mean, at_limit), *_ = tables_of(results)["muscles"].body
    assert (most, mean, at_limit) == ("right soleus (100 %)", "26 %", "1")


def test_the_heatmaps_show_every_muscle(recording):
    (jab,) = recording.segments
    with style.chart_style(()):
        bands = panel_figure(recording, jab, "actor_1", 3, (7, 7)).axes[0]
        chart = muscles_figure(BODY, jab, "jab", 8)
        assert bands.collections[0].get_array().shape == (106, len(jab.seconds))
        assert sum(len(axes.get_yticklabels()) for axes in chart.axes[:-1]) == 106
        assert Image.open(io.BytesIO(style.png(chart))).width == 1200
    data = replay_data(recording, "actor_1", 3, jab)
    assert len(data["segments"][0]["activation"]) == 4 * ((106 * len(jab.seconds) + 2) // 3)
