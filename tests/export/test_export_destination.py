"""Mistakes are named, nothing is left half written, and nobody's file is lost."""

import os

import pytest

from nakmuay.motion.technique import technique_path


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fbx --out a.fbx", "site, onnx, mjcf, bvh, glb, csv"),
        ("bvh --out a.bvh --do jab,crosss", "Did you mean 'cross'"),
        ("bvh --out a.bvh --do jab,", "Choose from: "),
        ("bvh --out a.bvh --do jab --policy stance", "from: stance, get_up"),
        ("bvh --out a.bvh --fps 0", "--fps must be from 1 to 500"),
        ("csv --out a.csv --seed -1", "seed must be at least 0"),
        ("csv --out a.csv --body myoleg", "myoleg26, myoleg80"),
        ("onnx --out a.onnx --policy runs/absent", "There is no policy file"),
        ("mjcf --out a.xml --policy stance --body myoleg26", "for the 'servo' body"),
        ("glb --out absent/a.glb", "There is no folder absent"),
        ("glb --out a.gltf", "needs .glb"),
        ("mot --out a.trc", "needs .mot"),
        ("glb --out .", "is a folder"),
        (f"glb --out {'long' * 99}.glb", "too long"),
        ("bvh --out capture.bvh", "did not write capture.bvh"),
        ("site --out capture.bvh", "not a folder"),
        ("site --out capture.bvh/site", "not a folder"),
        ("site --out .", "holds other files"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_is_named_and_changes_nothing(export, tmp_path, monkeypatch, request, arguments, message):
    if arguments.startswith("site"):
        request.getfixturevalue("built_app")
    monkeypatch.chdir(tmp_path)
    capture = tmp_path / "capture.bvh"
    capture.write_bytes(b"HIERARCHY\nROOT pelvis\n")
    result = export(*arguments.split())
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert message in result.err
    assert (list(tmp_path.iterdir()), capture.read_bytes()) == ([capture], b"HIERARCHY\nROOT pelvis\n")


@pytest.mark.parametrize("kind", ["onnx", "mjcf", "bvh", "glb", "csv", "trc", "mot", "c3d"])
def test_an_export_replaces_an_empty_file_and_then_itself_exactly(export, tmp_path, kind):
    path, written = tmp_path / f"out.{kind}", []
    path.touch()
    for _ in range(2):
        assert export(kind, "--out", path, "--policy", "stance").status == 0
        written.append(path.read_bytes())
    assert written[0] == written[1] != b""


def test_a_link_is_written_through_and_a_pipe_is_refused(export, tmp_path):
    (tmp_path / "link.xml").symlink_to("real.xml")
    assert export("mjcf", "--out", tmp_path / "link.xml").status == 0
    assert (tmp_path / "link.xml").is_symlink() and (tmp_path / "real.xml").is_file()
    os.mkfifo(tmp_path / "pipe")
    assert "not a file" in export("mjcf", "--out", tmp_path / "pipe", "--overwrite").err


@pytest.mark.parametrize(
    "arguments",
    [
        "export mjcf --out a.xml",
        "technique preview cover --out a.png",
        "film --do jab --size 64 48 --out a.gif",
    ],
)
def test_an_edited_result_is_replaced_only_when_asked(command, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    arguments = arguments.split()
    path = tmp_path / arguments[-1]
    path.write_bytes(b"mine")
    assert "--overwrite" in command(*arguments).err
    assert path.read_bytes() == b"mine"
    assert command(*arguments, "--overwrite").status == 0
    path.write_bytes(edited := path.read_bytes() + b" ")
    assert "--overwrite" in command(*arguments).err
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], edited)


def test_a_preview_never_replaces_its_technique(command, tmp_path):
    path = tmp_path / "my.toml"
    path.write_bytes(text := technique_path("jab").read_bytes())
    assert "is an input" in command("technique", "preview", path, "--out", path, "--overwrite").err
    assert path.read_bytes() == text
