import numpy as np
import pytest

from nakmuay.learn.run.outlook import Outlook, outlook, recent_falls
from nakmuay.learn.run.report import Reporter


def verdicts(tmp_path, *spells):
    """Each spell is (shove strength, iterations, falls a minute at its start, and at its end)."""
    reporter, random, found = Reporter("run", tmp_path, 0, 10**7, {}), np.random.default_rng(0), []
    for strength, iterations, first, last in spells:
        for falls in np.linspace(first, last, iterations):
            a_batch = 4096 / 3000
            figures = {"reward": 0.8, "falls_a_minute": random.poisson(falls * a_batch) / a_batch}
            reporter.record(4096 * (len(found) + 1), "shoves", figures | {"shove_strength": strength})
            found.append(outlook(reporter.history))
    return found


def test_falls_that_come_from_the_curriculum_never_look_bad(tmp_path):
    found = verdicts(tmp_path, (0.0, 20, 0, 0), (0.4, 90, 40, 15), (0.5, 30, 30, 15), (1.0, 200, 6, 5))
    assert not any(each.bad for each in found)
    assert (found[0], found[20], found[109]) == (Outlook.EARLY, Outlook.PROMOTED, Outlook.IMPROVING)


@pytest.mark.parametrize(
    ("first", "last", "expected"), [(30, 30, Outlook.STUCK), (3, 20, Outlook.WORSE), (1, 1, Outlook.STEADY)]
)
def test_a_run_is_judged_against_itself(tmp_path, first, last, expected):
    assert verdicts(tmp_path, (1.0, 80, first, last))[-1] is expected


def test_falls_are_told_as_the_time_between_them():
    assert [recent_falls({"falls_a_minute": each}) for each in ([0], [10, 20])] == [
        "no falls",
        "a fall every 4.0 s",
    ]
