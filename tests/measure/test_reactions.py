"""The reactions, against MuJoCo's own sum of all the constraint forces."""

import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.skeleton import HINGE_NAMES, HINGE_SPEEDS
from nakmuay.measure.reactions import Reactions


def test_force_centre_and_free_moment_are_the_floors_whole_action_on_him():
    fighter, largest_nm = Fighter("first-student"), 0
    data, reactions = fighter.data, Reactions(fighter.model, fighter.data)

    def compare():
        nonlocal largest_nm
        ground, pelvis = reactions.on_feet(), data.body("pelvis")
        moments_nm = np.cross(ground.centre_m - pelvis.xpos, ground.force_n) + ground.free_moment_nm
        assert ground.force_n.sum(axis=0) == pytest.approx(data.qfrc_constraint[:3], abs=1e-6)
        # A free joint's torque is in its body's frame.
        in_world_nm = pelvis.xmat.reshape(3, 3) @ data.qfrc_constraint[3:6]
        assert moments_nm.sum(axis=0) == pytest.approx(in_world_nm, abs=1e-6)
        largest_nm = max(largest_nm, np.abs(ground.free_moment_nm).max())

    fighter.press("cross")
    fighter.step(30, watcher=compare)
    assert largest_nm > 1


@pytest.mark.parametrize("torque_nm", [-30, 30])
def test_a_limit_answers_the_torque_that_presses_a_hinge_on_it(torque_nm):
    fighter, index = Fighter("stance"), HINGE_NAMES.index("head_turn")
    fighter.model.actuator_forcerange[index] = -1e-9, 1e-9
    fighter.data.qfrc_applied[HINGE_SPEEDS][index] = torque_nm
    fighter.step(25)
    loads_nm = Reactions(fighter.model, fighter.data).from_limits_nm()
    assert loads_nm[index] == pytest.approx(-torque_nm, rel=0.02)
    assert np.count_nonzero(loads_nm) == 1
