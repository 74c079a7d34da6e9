"""Markers and ground reactions, against physics and as ezc3d and OpenSim read them."""

import dataclasses
import importlib.util
import io
import subprocess
import sys
from pathlib import Path

import ezc3d
import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.skeleton import MASS_KG
from nakmuay.errors import InputError
from nakmuay.export.c3d import encode_c3d
from nakmuay.export.laboratory import measure
from nakmuay.export.markers import MARKER_NAMES
from nakmuay.export.opensim_files import encode_mot, encode_trc
from nakmuay.export.table import encode_csv

WEIGHT_N = 9.81 * MASS_KG
STANDING = slice(0, 240)
"""The rows before the first press."""


def y_up(vectors):
    return np.stack([vectors[..., 0], vectors[..., 2], -vectors[..., 1]], axis=-1)


def marker(markers, name):
    return markers[:, MARKER_NAMES.index(name)]


@pytest.fixture(scope="module")
def kick(first_student):
    return measure(Fighter(first_student), ["right_high_kick"], "air")


@pytest.fixture(scope="module")
def folder(kick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("laboratory")
    for kind, encode in (("trc", encode_trc), ("mot", encode_mot), ("c3d", encode_c3d)):
        (folder / f"a.{kind}").write_bytes(encode(kick))
    return folder


def test_the_trc_has_a_man_of_his_size_with_y_up_and_z_to_his_right(folder):
    markers_mm = np.loadtxt(folder / "a.trc", skiprows=6)[STANDING, 2:].reshape(-1, 39, 3)
    heights = [marker(markers_mm, name)[:, 1].mean() for name in ("LFHD", "C7", "LASI", "LKNE", "LANK")]
    assert 1750 > heights[0] > 1500 and heights == sorted(heights, reverse=True) and heights[-1] > 50
    assert (marker(markers_mm, "RASI")[:, 2] > marker(markers_mm, "LASI")[:, 2]).all()
    assert (marker(markers_mm, "LTOE")[:, 0] > marker(markers_mm, "RTOE")[:, 0]).all()
    shin_mm = np.linalg.norm(marker(markers_mm, "RKNE") - marker(markers_mm, "RANK"), axis=1)
    assert shin_mm == pytest.approx(430, abs=1)


def test_the_mot_carries_his_weight(folder):
    mot = np.genfromtxt(folder / "a.mot", names=True, skip_header=6)
    upward_n = mot["left_ground_force_vy"] + mot["right_ground_force_vy"]
    assert upward_n.mean() == pytest.approx(WEIGHT_N, rel=0.01)
    assert not mot["left_ground_force_py"].any() and not mot["left_ground_torque_x"].any()
    assert mot["left_ground_torque_y"].any()


@pytest.mark.parametrize(("side", "letter"), [(0, "L"), (1, "R")])
def test_the_centre_of_pressure_lies_under_its_foot(kick, side, letter):
    heel, toe = (marker(kick.markers_m, letter + name)[STANDING, :2] for name in ("HEE", "TOE"))
    along = (toe - heel) / np.linalg.norm(toe - heel, axis=1, keepdims=True)
    from_heel = kick.ground.centre_m[STANDING, side, :2] - heel
    ahead_m, aside_m = (from_heel * along).sum(axis=1), (from_heel * along[:, ::-1] * [-1, 1]).sum(axis=1)
    assert ahead_m.min() > 0 and ahead_m.max() < 0.27 and np.abs(aside_m).max() < 0.05


def test_the_rows_are_those_of_the_csv(kick, first_student):
    text = encode_csv(Fighter(first_student), ["right_high_kick"], "air")
    table = np.genfromtxt(io.BytesIO(text), delimiter=",", names=True, usecols=range(14))
    np.testing.assert_allclose(table["time_s"], kick.seconds)
    np.testing.assert_allclose(table["right_ground_force_z_N"], kick.ground.force_n[:, 1, 2], rtol=1e-6)


def test_ezc3d_reads_back_the_markers_and_works_out_the_same_reactions(kick, folder):
    read, ground = ezc3d.c3d(str(folder / "a.c3d"), extract_forceplat_data=True), kick.ground
    points = read["parameters"]["POINT"]
    assert points["LABELS"]["value"] == list(MARKER_NAMES)
    assert (points["UNITS"]["value"], read["header"]["points"]["frame_rate"]) == (["mm"], 500)
    np.testing.assert_allclose(read["data"]["points"][:3].T, 1000 * kick.markers_m, atol=1e-3)
    assert len(read["data"]["platform"]) == 2
    for side, plate in enumerate(read["data"]["platform"]):
        loaded = ground.force_n[:, side, 2] > 1
        assert (plate["unit_force"], plate["unit_moment"]) == ("N", "Nmm")
        np.testing.assert_allclose(plate["force"].T, ground.force_n[:, side], atol=1e-3)
        for name, expected, within in (
            ("center_of_pressure", ground.centre_m, 0.001),
            ("Tz", ground.free_moment_nm, 0.5),
        ):
            np.testing.assert_allclose(plate[name].T[loaded], 1000 * expected[loaded, side], atol=within)


def test_a_routine_that_a_c3d_would_cut_short_is_refused(kick):
    with pytest.raises(InputError, match="holds 131 s"):
        encode_c3d(dataclasses.replace(kick, markers_m=np.zeros((65536, 39, 3))))


def test_without_ezc3d_the_command_names_the_extra_and_writes_nothing(export, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ezc3d", None)
    monkeypatch.delitem(sys.modules, "nakmuay.export.c3d")
    result = export("c3d", "--out", tmp_path / "a.c3d", "--policy", "stance")
    assert (result.status, "[c3d]" in result.err, list(tmp_path.iterdir())) == (1, True, [])


def test_a_frame_rate_that_is_ignored_is_mentioned(export, tmp_path):
    result = export("trc", "--out", tmp_path / "a.trc", "--policy", "stance", "--fps", 100)
    assert (result.status, "500 rows a second" in result.err) == (0, True)


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("opensim"), reason="Needs the extra `opensim`.")
def test_opensim_reads_the_markers_and_applies_the_ground_reactions(kick, folder):
    subprocess.run([sys.executable, Path(__file__).with_name("in_opensim.py")], cwd=folder, check=True)
    read, ground = np.load(folder / "read.npz"), kick.ground
    assert (tuple(read["names"]), read["units"]) == (MARKER_NAMES, "mm")
    assert read["for_scaling"].tolist() == [len(kick.seconds), 500]
    np.testing.assert_allclose([read["marker_seconds"], read["seconds"]], [kick.seconds] * 2)
    np.testing.assert_allclose(read["markers"], 1000 * y_up(kick.markers_m), atol=1e-3)
    loads = np.stack([ground.force_n, ground.centre_m, ground.free_moment_nm], axis=2)
    np.testing.assert_allclose(read["loads"].swapaxes(0, 1), y_up(loads), atol=1e-5)
