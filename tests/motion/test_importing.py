import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.body.skeleton import SITE_NAMES
from nakmuay.geometry import length, quat_yaw
from nakmuay.motion.feasibility import edge_misses_m, impossibility, spin_gained_on_one_foot
from nakmuay.motion.mocap.capture import Overrides, load_capture
from nakmuay.motion.mocap.importing import import_technique, technique_toml
from nakmuay.motion.mocap.preview import Original, original_path, read_original
from nakmuay.motion.solve import site_path, solve
from nakmuay.motion.technique import load_technique
from nakmuay.motion.tracks import guard, keyframed_tracks
from support.bvh_files import humanoid_bvh, write_humanoid

REAL = Path(__file__).parents[2].parent / "shared" / "mocap"


def imported(folder, window, **options):
    return import_technique(load_capture(write_humanoid(folder / "take.bvh", **options)), "mine", *window)


@pytest.fixture(scope="module")
def kick(tmp_path_factory):
    return imported(
        tmp_path_factory.mktemp("kick"), (0.5, 1.9), strike="front_kick", leg_m=0.69, floor_m=0.07
    )


def test_a_short_legged_kicker_stands_on_a_foot_that_does_not_slide(kick):
    standing = site_path(kick.solution.middle, "left_sole")
    assert length(standing - guard()["left_foot"]).max() < 0.005
    assert kick.technique.strike.striker in ("right_instep", "right_sole")
    assert site_path(kick.solution.middle, "right_instep")[:, 2].max() > 0.7


def test_it_has_a_reach_and_a_place_in_combinations(kick):
    strike, info = kick.technique.strike, kick.solution.clip().info
    assert np.diff(strike.heights) == pytest.approx(strike.radius)
    assert strike.sideways >= 0.08 and max(edge_misses_m(kick.solution, strike).values()) < 0.03
    assert strike.time < info.ready < kick.technique.seconds - 0.3


def test_it_starts_and_ends_in_the_guard(kick):
    for site, channel in (
        ("left_fist", "left_fist"),
        ("right_fist", "right_fist"),
        ("right_sole", "right_foot"),
    ):
        assert length(site_path(kick.solution.middle, site)[[0, -1]] - guard()[channel]).max() < 0.02


def test_its_file_reads_back_the_same_even_from_windows(kick, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(technique_toml(kick.technique).replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_technique(path) == kick.technique


def test_travel_moves_the_guard_that_he_ends_in(kick):
    moved = type(kick.technique)("step", "kick", 1.0, (), travel=(0.5, -0.1))
    tracks = keyframed_tracks(moved, np.array([0.0, 1.0]))
    for name in ("com", "left_foot", "right_fist"):
        assert np.diff(tracks[name], axis=0)[0, :2] == pytest.approx([0.5, -0.1])
    assert np.diff(tracks["height"], axis=0) == pytest.approx(0)


def test_a_southpaw_saved_another_way_gives_the_same_technique(tmp_path):
    plain = imported(tmp_path, (0.7, 1.3), strike="cross", fps=120)
    other = imported(
        tmp_path, (0.7, 1.3), strike="cross", mirrored=True, fps=30, unit="inch", up="z", naming="nameless",
        facing_degrees=179, place_m=(3, -2), zero_pose="scrambled", orders=("XYZ", "ZYX"), t_pose_frames=2,
    )  # fmt: skip
    assert (plain.framing.mirrored, other.framing.mirrored) == (False, True)
    ours, theirs = plain.technique.strike, other.technique.strike
    assert ours.striker == theirs.striker == "right_fist"
    assert [*theirs.target, *theirs.heights] == pytest.approx([*ours.target, *ours.heights], abs=0.02)
    assert theirs.peak_speed == pytest.approx(ours.peak_speed, rel=0.05)
    for site in SITE_NAMES:
        assert (
            length(site_path(plain.solution.middle, site) - site_path(other.solution.middle, site)).max()
            < 0.02
        )


@pytest.mark.parametrize(
    ("options", "turns"),
    [
        ({"strike": "roundhouse", "turn_degrees": 360, "mirrored": True, "up": "z", "fps": 30}, 1),
        ({"strike": "spinning_kick", "turn_degrees": -360, "facing_degrees": 170, "toes": False}, -1),
        pytest.param(
            {"strike": "roundhouse", "turn_degrees": 280, "naming": "nameless", "fps": 100},
            1,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_kick_that_turns_right_round_goes_on_round_into_the_guard(tmp_path, options, turns):
    spun = imported(tmp_path, (0.5, 2.0), **options)
    poses = spun.solution.middle
    yaw = np.degrees(np.unwrap(quat_yaw(poses[:, 3:7])))
    assert yaw[-1] - yaw[0] == pytest.approx(360 * turns, abs=2)
    assert (turns * np.diff(yaw)).min() > -2
    assert spun.technique.strike.striker.endswith("shin") == (options["strike"] == "roundhouse")
    assert poses[:, 2].min() > 0.8
    np.testing.assert_allclose(poses[-1, 7:], poses[0, 7:], atol=0.06)
    assert length(site_path(poses, "left_sole") - guard()["left_foot"]).max() < 0.01
    (path := tmp_path / "mine.toml").write_text(technique_toml(spun.technique))
    assert load_technique(path) == spun.technique


def test_a_spin_that_comes_from_nowhere_gets_a_warning(tmp_path):
    spun = imported(tmp_path, (0.5, 2.0), strike="roundhouse", turn_degrees=360)
    assert any("of spin on one foot" in warning for warning in spun.warnings)
    assert spin_gained_on_one_foot(solve(load_technique("right_body_kick")).middle) < 5


def test_a_southpaw_who_is_not_mirrored_steps_into_his_stance_and_turns_his_own_way(tmp_path):
    take = load_capture(
        write_humanoid(tmp_path / "take.bvh", strike="roundhouse", turn_degrees=360, mirrored=True)
    )
    spun = import_technique(take, "mine", 0.5, 2.0, mirror=False)
    assert (spun.technique.turns, spun.technique.strike.striker) == (-1, "left_shin")
    left, right = (site_path(spun.solution.middle, f"{side}_sole") for side in ("left", "right"))
    assert (left - right)[spun.framing.opening_step.stop] == pytest.approx([-0.4, 0.2, 0], abs=0.1)


def test_a_kick_at_the_shin_leaves_the_floor(tmp_path):
    low = imported(tmp_path, (0.45, 1.55), strike="shin_kick", mirrored=True)
    strike = low.technique.strike
    assert (strike.striker[:5], 0.08 < strike.heights[1] < 0.3) == ("right", True)
    assert strike.peak_speed == pytest.approx(low.found.peak_speed, rel=0.15)
    assert strike.sideways == 0.1 and max(edge_misses_m(low.solution, strike).values()) < 0.03


def test_a_strike_beyond_his_strength_is_refused_and_nothing_is_written(command, tmp_path):
    take = write_humanoid(tmp_path / "take.bvh", strike="front_kick", fps=30)
    result = command(
        "technique", "import", take, "--fps", 120, "--start", 0.1, "--name", "a", "--out", tmp_path
    )
    assert (result.status, "times the strength of his" in result.err) == (1, True)
    assert list(tmp_path.iterdir()) == [take]


def test_a_motion_that_falls_or_ends_out_of_the_guard_is_impossible():
    guarding = solve(dataclasses.replace(load_technique("stance"), seconds=0.2, key=()))
    assert impossibility(guarding) is None
    for column, value, reason in ((2, 0.4, "stay upright"), (7, 0.5, "end upright in the guard")):
        poses = guarding.middle.copy()
        poses[-1, column] = value
        assert reason in impossibility(dataclasses.replace(guarding, variants=[poses]))


def with_nan(path, seconds, column):
    lines = humanoid_bvh(fps=30).splitlines()
    row = lines.index("MOTION") + 3 + round(30 * seconds)
    words = lines[row].split()
    words[column] = "nan"
    path.write_text("\n".join([*lines[:row], " ".join(words), *lines[row + 1 :]]))
    return load_capture(path), f"ine {row + 1}"


def test_a_nan_is_refused_only_inside_the_window_and_on_a_joint_that_is_used(tmp_path):
    root, toes = 1, -1
    take, line = with_nan(tmp_path / "take.bvh", 1.0, root)
    with pytest.raises(InputError, match=f"{line}.* NaN"):
        import_technique(take, "mine", 0.7, 1.3)
    take, line = with_nan(tmp_path / "take.bvh", 1.0, toes)
    assert (take.gaps, line in take.warnings[0]) == ({}, True)
    take, line = with_nan(tmp_path / "take.bvh", 1.5, root)
    assert line in take.warnings[0]
    assert import_technique(take, "mine", 0.7, 1.3).technique.strike.striker == "right_fist"


def test_a_cut_window_and_wrong_flags_are_warned_of(tmp_path):
    take = load_capture(write_humanoid(tmp_path / "take.bvh", strike="cross"), Overrides(floor=0.2))
    warnings = " ".join(import_technique(take, "mine", 0.7, 1.0, facing_deg=180, mirror=False).warnings)
    assert [cause for cause in ("cuts the strike", "--floor", "--facing") if cause not in warnings] == []


def test_the_original_skeleton_is_kept_for_drawing(kick, tmp_path):
    take = load_capture(write_humanoid(tmp_path / "take.bvh", strike="front_kick", leg_m=0.69))
    original, ticks = Original.of(take, kick), len(kick.solution.middle)
    original_path(tmp_path / "a.toml").write_bytes(original.encoded())
    assert read_original(tmp_path / "a.toml", ticks).joints == pytest.approx(original.joints, abs=1e-3)
    assert read_original(tmp_path / "a.toml", ticks + 1) is None
    original_path(tmp_path / "a.toml").write_bytes(original.encoded()[:-9])
    with pytest.raises(InputError, match="may be deleted"):
        read_original(tmp_path / "a.toml", ticks)


def test_without_a_window_the_strikes_are_listed(command, tmp_path):
    take = write_humanoid(tmp_path / "take.bvh", strike="jab")
    assert "left fist" in command("technique", "import", take).out
    listed = json.loads(
        command("technique", "import", take, "--json", "--name", "a", "--out", tmp_path / "out").out
    )
    assert [strike["part"] for strike in listed["strikes"]] == ["fist"]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--start", 2, "--end", 9], "outside the file"),
        (["--start", 1.4, "--end", 0.6], "--start to --end"),
        (["--start", "nan", "--end", 1], "finite"),
        (["--start", 1.6, "--end", 2.2], "No limb strikes"),
        (["--start", 0.6, "--name", "../up"], "A name takes"),
        (["--start", 0.6, "--name", "<b>"], "A name takes"),
        (["--start", 0.6, "--name", "stance"], "already taken"),
        (["--start", 0.6, "--joint", "LeftLeg"], "ROLE=NAME"),
        (["--start", 0.6, "--unit", "cubit"], "Choose from"),
    ],
)
def test_a_mistake_names_its_cause_and_writes_nothing(command, tmp_path, flags, cause):
    take = write_humanoid(tmp_path / "take.bvh")
    result = command("technique", "import", take, "--name", "mine", "--out", tmp_path / "out", *flags)
    assert (result.status, cause in result.err) == (1, True)
    assert list(tmp_path.iterdir()) == [take]


def test_a_cut_off_file_writes_nothing(command, tmp_path):
    (take := tmp_path / "take.bvh").write_text(humanoid_bvh()[:20_000])
    result = command("technique", "import", take, "--start", 0, "--name", "mine", "--out", tmp_path / "out")
    assert (result.status, "line" in result.err.lower()) == (1, True)
    assert list(tmp_path.iterdir()) == [take]


def test_a_thai_name_is_taken_and_an_edited_technique_is_not_written_over(command, tmp_path):
    take, path = write_humanoid(tmp_path / "take.bvh", strike="jab"), tmp_path / "หมัดหน้า.toml"
    arguments = (
        "technique",
        "import",
        take,
        "--start",
        0.7,
        "--end",
        1.2,
        "--name",
        path.stem,
        "--out",
        tmp_path,
    )
    path.write_text("my edits")
    assert "--overwrite" in command(*arguments).err
    assert path.read_text() == "my edits"
    assert command(*arguments, "--overwrite").status == 0
    assert load_technique(path).name == "หมัดหน้า"


@pytest.mark.slow
@pytest.mark.skipif(not REAL.is_dir(), reason="The public captures are not part of the project.")
@pytest.mark.parametrize(
    ("name", "start", "end", "striker"),
    [
        ("144_05_front_kick", 2.46, 3.71, "right_instep"),
        ("assimp_boxing_toes", 9.0, 9.7, "right_fist"),
        ("135_07_roundhouse_daz", 5.98, 6.98, "right_instep"),
    ],
)
def test_real_strikes_import(command, tmp_path, name, start, end, striker):
    window = ("--start", start, "--end", end)
    result = command(
        "technique", "import", REAL / f"{name}.bvh", *window, "--name", "a", "--out", tmp_path, "--json"
    )
    facts = json.loads(result.out)
    assert facts["striker"] == striker == load_technique(tmp_path / "a.toml").strike.striker
    assert 0.8 < facts["strike_height"] < 2.2 and facts["peak_speed"] > 4.5 and facts["seconds"] > end - start
