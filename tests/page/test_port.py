"""The TypeScript port, on MuJoCo's WebAssembly build, against Python."""

import itertools

import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.modes import MODES, RISING_MODE
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import FIRST_BUTTON
from support.agreement import Recording, assert_agreement

pytestmark = pytest.mark.slow


def _disturb(recording):
    for label, ticks, call in (
        ("shove", 100, ("shove", 400, 70, 0.15)),
        ("cube", 90, ("throw_cube", 5.5, 7.5, 220)),
        ("silenced neurons", 5, ("silence", 1, [0, 3], [0.5, -0.5])),
    ):
        recording.label = label
        recording.run(3, ("reset", 0.3))
        recording.run(ticks, call)


def _walk(recording, button):
    for label, ticks, calls in (
        ("short steps", 90, [("walk", 0.2, 0.1)]),
        ("walk back and right", 50, [("walk", -0.4, -0.5)]),
        ("dash", 70, [("walk", 1.0, 0.3)]),
        ("up to the ropes", 230, [("walk", 0.7, 0.25)]),
        ("turn right", 40, [("turn", -0.7)]),
        ("turn left", 60, [("turn", 1.0), ("walk", 0.4, 0.0)]),
    ):
        recording.label = label
        recording.run(ticks, ("reset", 0.6), *calls)
    recording.label = "a press while walking, after a turn"
    recording.run(90, ("press", button, "high", "bag"), ("turn", 0), ("walk", 0, 0))
    recording.label = "presses during a technique, and the last of them cancelled"
    recording.run(10, ("reset", 0.1), ("press", button))
    recording.run(70, ("press", button, "low", "air"), ("press", button, "high", "bag"), ("press", button))
    recording.run(5, ("cancel",))
    recording.label = "a point of its own"
    recording.run(1, ("reset", 0.4))
    strike = recording.subject.policy.clips[FIRST_BUTTON].info.strike
    (ahead, left), (low, _, high) = strike.target, strike.heights
    recording.run(35, ("press", button, "middle", "air", [ahead + 0.01, left - 0.09, (low + 2 * high) / 3]))
    recording.label = "a fall with presses waiting"
    recording.run(2, ("reset", 0.4))
    recording.run(70, ("press", button), ("press", button), ("shove", 1500, 90))


def _strike(recording, infos):
    heights = itertools.cycle(["low", "middle", "high", None, "middle"])
    for info, on in [*((info, "bag") for info in infos), *((info, "air") for info in infos[::3])]:
        between = sum(info.strike.heights[:2]) / 2 if info.strike else "low"
        recording.label = f"{info.name} ({on})"
        recording.run(2, ("reset", 0.85))
        recording.run(
            round(info.seconds[0] / TICK_SECONDS) + 3, ("press", info.name, next(heights) or between, on)
        )


@pytest.fixture(scope="module", params=["shipped", "first-student"])
def policy(request, page_policy):
    """The first student has four aim variants and the short bag, and plays each technique to its end."""
    return page_policy if request.param == "shipped" else load_policy(request.param)


@pytest.fixture(scope="module")
def compared(node, policy, tmp_path_factory):
    # The network rounds differently on each processor, and one touchdown magnifies that a hundredfold.
    recording = Recording(Fighter(policy, ropes=True), shared_actions=True)
    _disturb(recording)
    _walk(recording, policy.buttons[0])
    _strike(recording, [clip.info for clip in policy.clips[FIRST_BUTTON:]])
    return recording.labels, recording.expected(), recording.replayed(tmp_path_factory.mktemp("replay"))


def _check(compared, *prefixes):
    assert_agreement(*compared, prefixes)


def test_observations_and_servo_targets_agree(compared):
    _check(compared, "before.observation", "before.action", "data.ctrl")


def test_controller_and_physics_reach_the_same_state(compared):
    _check(compared, "control.", "data.", "after.")


def test_strike_read_outs_agree(compared):
    _check(compared, "strike.", "result.")


def test_neurons_and_forecast_agree(compared):
    _check(compared, "before.neurons", "before.forecast")


def test_the_recording_reaches_every_mode_and_button(compared, policy):
    labels, expected, _ = compared
    assert set(expected["after.mode"].flat) == set(range(len(MODES))) - {RISING_MODE}
    assert set(expected["control.clip"].flat) == set(range(len(policy.clips)))
    assert expected["after.waiting"].max() == 3 and expected["after.falls"].any()
    assert expected["result.impulse"].max() > 1
    held_back = expected["control.stick"][:, 0] - expected["control.steering"][:, 0]
    assert held_back[np.array(labels) == "up to the ropes"].max() > 0.1
