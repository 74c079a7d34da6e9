from pathlib import Path

import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.geometry import length, smoothstep
from nakmuay.motion.mocap.capture import Overrides, load_capture
from nakmuay.motion.mocap.footing import plan_footing
from nakmuay.motion.mocap.sampling import Smoothed
from nakmuay.motion.mocap.strikes import find_strikes, main_strike
from nakmuay.motion.mocap.targeting import strike_along
from nakmuay.motion.tracks import guard
from support.bvh_files import STRIKE_SECONDS, write_humanoid

REAL = Path(__file__).parents[3] / "shared" / "mocap"


def strikes_in(path):
    return find_strikes(Smoothed(load_capture(path)))


@pytest.mark.parametrize(
    ("strike", "mirrored", "limb"),
    [
        ("jab", False, "left fist"),
        ("cross", True, "left fist"),
        ("front_kick", False, "right foot"),
        ("shin_kick", False, "right foot"),
        ("shin_kick", True, "left foot"),
    ],
)
def test_one_strike_is_found_with_a_window_around_it(tmp_path, strike, mirrored, limb):
    (found,) = strikes_in(write_humanoid(tmp_path / "take.bvh", strike=strike, mirrored=mirrored))
    leaves, returns = STRIKE_SECONDS[strike]
    assert f"{found.side} {found.part}" == limb
    assert found.start < leaves and found.end > returns
    assert found.furthest == pytest.approx((leaves + returns) / 2, abs=0.08)


@pytest.mark.parametrize("strike", ["none", "arm_swing"])
@pytest.mark.parametrize("fps", [30, 100])
def test_standing_or_swinging_the_arms_is_no_strike(tmp_path, strike, fps):
    assert strikes_in(write_humanoid(tmp_path / "take.bvh", strike=strike, fps=fps)) == []


@pytest.mark.parametrize(("stride_m", "beat_seconds", "lift_m"), [(0.7, 0.5, 0.1), (0.9, 0.4, 0.15)])
def test_walking_is_no_kick(tmp_path, stride_m, beat_seconds, lift_m):
    motion = Smoothed(load_capture(write_humanoid(tmp_path / "take.bvh", strike="none")))
    beats, landmarks = motion.times / beat_seconds, motion.landmarks
    for path in landmarks.values():
        path[:, 0] += stride_m * beats
    for side, first in (("left", 0), ("right", 1)):
        cycles, swung = np.divmod(beats + first, 2)
        swung = np.minimum(swung / 0.8, 1)
        ankle = landmarks[f"{side}_ankle"]
        ankle[:, 0] = stride_m * (2 * (cycles + smoothstep(swung)) - first - 0.6)
        ankle[:, 2] += lift_m * np.sin(np.pi * swung)
        landmarks[f"{side}_knee"][:] = (landmarks[f"{side}_hip"] + ankle) / 2 + [0.1, 0, 0]
    assert find_strikes(motion) == []


@pytest.mark.parametrize(
    ("strike", "hold_seconds", "mirrored", "fps"),
    [
        ("cross", 1.5, False, 30),
        ("jab", 4, True, 100),
        ("cross", 9, True, 24),
        ("front_kick", 2, True, 60),
        ("shin_kick", 2, False, 30),
    ],
)
def test_a_strike_that_is_held_out_is_found_where_it_arrives(tmp_path, strike, hold_seconds, mirrored, fps):
    options = {"strike": strike, "mirrored": mirrored, "fps": fps}
    (plain,) = strikes_in(write_humanoid(tmp_path / "take.bvh", **options))
    (held,) = strikes_in(write_humanoid(tmp_path / "take.bvh", hold_seconds=hold_seconds, **options))
    assert held.landmark == plain.landmark
    assert held.furthest == pytest.approx(np.mean(STRIKE_SECONDS[strike]), abs=0.08)
    assert held.peak_speed == pytest.approx(plain.peak_speed, rel=0.1)
    assert min(plain.end + hold_seconds, 7) - 0.05 < held.end < held.start + 8


@pytest.mark.parametrize("fallen_towards", [0, 90, 180])
def test_getting_up_is_no_strike(tmp_path, fallen_towards):
    take = write_humanoid(tmp_path / "take.bvh", lying_seconds=3, fallen_towards=fallen_towards, fps=30)
    (found,) = strikes_in(take)
    assert (found.landmark, found.start, found.furthest) == (
        "right_wrist",
        pytest.approx(4.7, abs=0.05),
        pytest.approx(5, abs=0.02),
    )


def test_the_frame_rate_does_not_change_the_speed(tmp_path):
    speeds = [
        strikes_in(write_humanoid(tmp_path / "take.bvh", strike="cross", fps=fps))[0].peak_speed
        for fps in (24, 30, 100, 120)
    ]
    assert min(speeds) > 0.95 * max(speeds)


def test_an_absurd_frame_rate_points_to_its_flag(tmp_path):
    with pytest.raises(InputError, match="--fps"):
        Smoothed(load_capture(write_humanoid(tmp_path / "take.bvh"), Overrides(fps=2)))


@pytest.mark.skipif(not REAL.is_dir(), reason="The public captures are not part of the project.")
@pytest.mark.parametrize(
    ("name", "start", "end", "limb", "speed"),
    [
        ("144_05_front_kick", 2.46, 3.71, "right foot", 4.9),
        ("135_07_roundhouse_daz", 3.24, 4.12, "left foot", 10.3),
        ("90_05_jump_kick", 2.01, 2.83, "left foot", 11.2),
        ("assimp_boxing_toes", 9.0, 9.7, "left fist", 7.5),
        ("mass_kick_character1", 0.14, 1.62, "right foot", 5.3),
    ],
)
def test_real_strikes_are_listed(name, start, end, limb, speed):
    (found,) = [found for found in strikes_in(REAL / f"{name}.bvh") if start < found.furthest < end]
    assert f"{found.side} {found.part}" == limb
    assert found.peak_speed == pytest.approx(speed, rel=0.06)


@pytest.mark.skipif(not REAL.is_dir(), reason="The public captures are not part of the project.")
def test_each_listed_window_of_a_combination_imports_its_own_strike():
    motion = Smoothed(load_capture(REAL / "assimp_boxing_toes.bvh"))
    listed = find_strikes(motion)
    assert len(listed) > 10
    for found in listed:
        assert main_strike(motion, found.start, found.end).furthest == pytest.approx(found.furthest, abs=0.05)


def sole(start, step_m=0.0, at=0, frames=100):
    """A foot that drifts a centimetre as a capture's does, and steps forward over 15 frames from `at`."""
    progress = np.clip((np.arange(frames) - at) / 15, 0, 1)
    forward = start[0] + step_m * progress + np.linspace(0, 0.01, frames)
    return np.column_stack(
        [forward, np.full(frames, start[1]), 0.1 * np.sin(np.pi * progress) * (step_m > 0)]
    )


def test_a_shuffle_stays_pinned_in_our_stance():
    captured = {"left": sole((0.4, 0.1), 0.05, at=30), "right": sole((-0.4, -0.1))}
    footing = plan_footing(captured, np.zeros((100, 3)))
    for side, path in footing.soles.items():
        assert (path == guard()[f"{side}_foot"]).all()
    assert footing.travel.tolist() == [0, 0]


def test_two_steps_forward_end_in_the_stance_further_on():
    captured = {"left": sole((0.4, 0.1), 0.5, at=20), "right": sole((-0.4, -0.1), 0.9, at=55)}
    footing = plan_footing(captured, (captured["left"] + captured["right"]) / 2)
    assert footing.travel == pytest.approx([0.5, 0], abs=0.01)
    for side, path in footing.soles.items():
        assert path[-1] - guard()[f"{side}_foot"] == pytest.approx([*footing.travel, 0])
        on_floor = path[:, 2] < 1e-9
        assert np.abs(np.diff(path, axis=0)[on_floor[1:] & on_floor[:-1]]).max() < 1e-9


@pytest.mark.parametrize(("peak", "hit_speed"), [(2.0, 1.4), (3.6, 3.5), (7.0, 3.5)])
def test_only_a_slow_capture_sets_its_own_hit_speed(peak, hit_speed):
    times = np.arange(60) * 0.02
    reach = peak * 0.3 / np.pi * (1 - np.cos(np.pi * np.clip((times - 0.3) / 0.3, 0, 2)))
    strike = strike_along(np.column_stack([reach, 0 * times, 1.4 + 0 * times]), "left_fist", 0.6)
    assert strike.speed == pytest.approx(hit_speed, abs=0.02)
    assert strike.target[0] <= reach.max() - 0.119


def test_a_kick_that_lands_in_front_is_followed_by_a_closing_step():
    captured = {"left": sole((0.2, 0.1)), "right": sole((-0.2, -0.1), 1.0, at=20)}
    footing = plan_footing(captured, (captured["left"] + captured["right"]) / 2, range(60, 85))
    assert footing.soles["right"][-1, 0] > guard()["left_foot"][0] + 0.4
    assert length(footing.soles["left"] - footing.soles["right"])[60:].min() > 0.22
    assert (footing.soles["left"][:60] == guard()["left_foot"]).all()
    assert footing.soles["left"][-1] - guard()["left_foot"] == pytest.approx([*footing.travel, 0])
