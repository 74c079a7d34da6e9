import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.body.skeleton import HINGE_ANGLES
from nakmuay.geometry import length
from nakmuay.motion.balance import outside_support
from nakmuay.motion.clip import COLUMNS, GAITS
from nakmuay.motion.dynamics import inverse_dynamics
from nakmuay.motion.footwork import solve_footwork
from nakmuay.motion.form import measure_form
from nakmuay.motion.ik import kinematic_model
from nakmuay.motion.solve import position_at, site_path, solve
from nakmuay.motion.technique import SHIPPED, FormCheck, load_technique, shipped_names

JAB = (SHIPPED / "jab.toml").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def guard():
    return solve(load_technique("stance")).middle[0]


HURRIED = {"check": 0.045, "low_kick": 0.045, "teep": 0.055}
"""These lift a foot before his weight has left it, for speed, and so ask for more than balance allows."""


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_technique_is_sound(name, guard, student):
    technique = load_technique(name)
    solution = solve(technique)
    low, high = kinematic_model().jnt_range[1:].T
    for poses in solution.variants:
        assert ((low <= poses[:, HINGE_ANGLES]) & (poses[:, HINGE_ANGLES] <= high)).all()
        np.testing.assert_allclose(poses[[0, -1]], [guard, guard], atol=0.05)
    motion = inverse_dynamics(solution.middle, 0.02)
    assert length(outside_support(motion.pressure_centre, motion)).mean() < HURRIED.get(name, 0.04)
    values = measure_form(technique.form, solution.middle)
    assert [
        check.name for check, value in zip(technique.form, values, strict=True) if not check.passes(value)
    ] == []
    if strike := technique.strike:
        # The straights' highest targets are at the very end of his arm.
        for height, poses in zip(strike.heights, solution.variants, strict=False):
            passes = position_at(site_path(poses, strike.striker), strike.time)
            assert length(passes - [*strike.target, height]) < (0.02 if height >= 1.65 else 0.015)

    # The shipped student was trained on these very files.
    (trained,) = [clip for clip in student.clips if clip.info.name == name]
    solved = solution.clip()
    assert solved.info == trained.info
    np.testing.assert_allclose(
        solved.rows[..., COLUMNS["angles"]], trained.rows[..., COLUMNS["angles"]], atol=0.01
    )


def test_the_skeleton_reaches_a_head_high_roundhouse():
    path = site_path(solve(load_technique("right_high_kick")).middle, "right_instep")
    assert path[:, 2].max() > 1.55


def test_gaits_close_their_loops_and_travel_at_their_speeds():
    clip = solve_footwork()
    np.testing.assert_allclose(clip.rows[:, 0], clip.rows[:, -1], atol=2e-3)
    velocity = dict(zip(GAITS, clip.rows[:, :-1, COLUMNS["com_velocity"]].mean(axis=1), strict=True))
    np.testing.assert_allclose(velocity["dash"], [1.7, 0, 0], atol=0.01)
    np.testing.assert_allclose(velocity["right"], [0, -0.58, 0], atol=0.01)


def test_form_measures_have_known_answers(guard):
    moved = guard.copy()
    moved[0] -= 0.2
    turned = guard.copy()
    turned[3:7] = [np.cos(0.25), 0, 0, np.sin(0.25)]
    upright = guard.copy()
    upright[3:7] = [1, 0, 0, 0]
    back = FormCheck("back", "travel", "head", axis=(-1, 0, 0), at_least=0.15)
    assert measure_form((back,), np.array([guard, moved])) == pytest.approx([0.2])
    assert measure_form((back,), np.array([guard, moved]), facing=np.pi) == pytest.approx([0])
    turn = FormCheck("turn", "turn", "pelvis", at_least=30)
    assert measure_form((turn,), np.array([upright, turned])) == pytest.approx([np.degrees(0.5)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "jab.toml"
    path.write_bytes(JAB.replace("\n", "\r\n").encode(encoding))
    assert load_technique(path) == load_technique("jab")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('striker = "left_fist"', 'striker = "left_fits"', "Did you mean 'left_fist'"),
        ("left_elbow =", "left_elbo =", "Did you mean 'left_elbow'"),
        ("radius = 0.05", "radius = nan", "finite"),
        ("radius = 0.05", "radius = ", "not valid TOML"),
        ('name = "jab"', 'name = "../jab"', "A name takes"),
        ('family = "punch"', "", "family is missing"),
        ("format = 1", "format = 2", "Upgrade"),
        ("[[key]]\n", "[[key]]\ntime = 0.5\n[[key]]\n", "later than the last"),
        ("[[key]]\n", "[[key]]\ntime = 0.01\npelvis = [1, 2]\n[[key]]\n", "must have 3 values"),
        ("[[key]]\n", "[[key]]\ntime = 0.01\nleft_free = 2\n[[key]]\n", "from 0 to 1"),
        ("[[key]]\n", "[[key]]\ntime = 0.01\nheight = 90\n[[key]]\n", "metres"),
    ],
)
def test_a_mistake_in_a_technique_file_is_named(tmp_path, old, new, message):
    assert old in JAB
    path = tmp_path / "mine.toml"
    path.write_text(JAB.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_technique(path)
