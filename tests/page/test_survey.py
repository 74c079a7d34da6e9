"""What the brain panel measures in one take, against what `nakmuay brain` measures in several."""

import json
import subprocess

import numpy as np
import pytest

from nakmuay.brain.analysis.analyse import TOP, patterns_of, rest_of
from nakmuay.brain.analysis.signals import SPREAD_FLOOR, strongest
from nakmuay.brain.events import plan_events
from nakmuay.brain.record import record
from nakmuay.export.page import data_files
from support.agreement import WEB

pytestmark = pytest.mark.slow

TAKES = 5


@pytest.fixture(scope="module")
def measured(node, page_policy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    for name, content in data_files(page_policy).items():
        (folder / name).write_bytes(content)
    techniques = page_policy.buttons[:: max(len(page_policy.buttons) // 3, 1)]
    command = ["node", "--import", "tsx", "tools/survey.ts", folder, *techniques]
    page = json.loads(subprocess.check_output(command, cwd=WEB, timeout=600))
    wanted = ("stance", "shove_front", *techniques)
    events = [event for event in plan_events(page_policy, techniques) if event.name in wanted]
    return page, record(page_policy, "policy", events, TAKES, threads=1)


def test_rest_levels_agree(measured):
    page, recording = measured
    for layer, theirs in enumerate(page["rest"], 1):
        rest = rest_of(recording, f"actor_{layer}")
        assert rest.response(np.array(theirs["mean"])).mean() < 0.25
        assert np.median(theirs["unit"] / (rest.spread + SPREAD_FLOOR)) == pytest.approx(1, abs=0.1)


def test_top_neurons_largely_agree(measured):
    page, recording = measured
    moves = list(recording.segments[1:])
    for index in range(len(page["rest"])):
        layer = f"actor_{index + 1}"
        tops = strongest(patterns_of(moves, layer, rest_of(recording, layer)).mean(axis=1), TOP)
        shared = {
            move.event.name: len(set(top) & set(ranked[index][:TOP]))
            for move, top, ranked in zip(moves, tops.tolist(), page["ranked"], strict=True)
        }
        print(f"{layer}: of the top {TOP}, the page and Python share {shared}")
        # The takes start in different phases of the rhythm, which matters most to a shove.
        assert np.mean(list(shared.values())) >= 0.75 * tops.shape[1]
        assert min(shared.values()) >= 0.5 * tops.shape[1]
