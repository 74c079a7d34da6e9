"""The port of two fighters, their blows and their script, against Python."""

import pytest

from nakmuay import Bout
from support.agreement import Recording, assert_agreement


@pytest.mark.parametrize(
    ("red", "blue", "wanted"),
    [
        ("servo", "servo", {"red", "blue", "clean", "blocked"}),
        ("servo", "myoleg26", {"clean"}),
        ("myoleg26", "joint-muscles", set()),
    ],
)
def test_a_scripted_exchange_agrees(node, red, blue, wanted, tmp_path):
    """It goes on until there has been a blow of each wanted kind, and ends in a knockdown."""
    bout = Bout("basic", "basic", red_body=red, blue_body=blue)
    recording, seen = Recording(bout, shared_actions=True), set()
    recording.label = "the exchange"
    recording.run(20, ("reset", 0.3, 0.8))
    while not wanted <= seen:
        assert len(recording.calls) < 2000, f"the only blows are {seen}"
        recording.run(20, *([("reset", 0.5, 0.1)] if bout.over else []))
        seen |= {kind for blow in bout.blows for kind in (blow.who, "clean" if blow.clean else "blocked")}
    recording.label = "a knockdown"
    recording.run(1, ("reset", 0.5, 0.1))
    recording.run(30, ("blue.shove", 4000, 60))
    assert bout.blue.falls == 1
    if bout.blue.policy.rising:
        recording.run(60)
        assert bout.blue.mode == "rising" and not bout.over
    assert_agreement(recording.labels, recording.expected(), recording.replayed(tmp_path))
