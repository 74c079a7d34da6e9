"""Mistakes are named, nothing is left half written, and nobody's file is lost."""

import errno
import json
import os
from pathlib import Path

import pytest

from nakmuay import InputError
from nakmuay.export.destination import INVENTORY, write_folder

FIRST = {"index.html": b"first", "assets/old.js": b"old", "bodies/one/policy": b"one"}
SECOND = {"index.html": b"second", "assets/new.js": b"new"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != INVENTORY)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fbx --out a.fbx", "site, onnx, mjcf, bvh, glb, csv"),
        ("bvh --out a.bvh --do jab,crosss", "Did you mean 'cross'"),
        ("bvh --out a.bvh --do jab,", "Choose from: "),
        ("bvh --out a.bvh --do jab --policy stance", "(none)"),
        ("bvh --out a.bvh --fps 0", "--fps must be from 1 to 500"),
        ("csv --out a.csv --seed -1", "seed must be at least 0"),
        ("csv --out a.csv --body myoleg", "myoleg26, myoleg80"),
        ("onnx --out a.onnx --policy runs/absent", "There is no policy file"),
        ("mjcf --out a.xml --policy stance --body myoleg26", "for the 'servo' body"),
        ("glb --out absent/a.glb", "There is no folder absent"),
        ("glb --out a.gltf", "needs .glb"),
        ("glb --out .", "is a folder"),
        (f"glb --out {'long' * 99}.glb", "too long"),
        ("bvh --out capture.bvh", "did not write capture.bvh"),
        ("site --out capture.bvh", "needs a folder"),
        ("site --out capture.bvh/site", "Not a directory"),
        ("site --out .", "did not write, or that were edited since: capture.bvh"),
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


@pytest.mark.parametrize("kind", ["onnx", "mjcf", "bvh", "glb", "csv"])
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
    assert "did not write" in export("mjcf", "--out", tmp_path / "pipe").err


def test_a_folder_is_brought_up_to_date_around_the_users_files(tmp_path):
    (tmp_path / ".nojekyll").touch()
    write_folder(tmp_path, FIRST)
    (tmp_path / "CNAME").write_bytes(b"mine")
    (tmp_path / "assets/old.js").write_bytes(b"edited")
    write_folder(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND | {".nojekyll": b"", "CNAME": b"mine", "assets/old.js": b"edited"}


@pytest.mark.parametrize("earlier", [None, FIRST])
def test_a_users_index_is_not_replaced(tmp_path, earlier):
    if earlier:
        write_folder(tmp_path, earlier)
    (tmp_path / "index.html").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"index\.html"):
        write_folder(tmp_path, SECOND)
    assert contents(tmp_path) == before


def test_nothing_outside_the_folder_is_written_or_removed(tmp_path):
    site, beside = tmp_path / "site", tmp_path / "beside"
    write_folder(site, SECOND)
    write_folder(beside, FIRST)
    listed = json.loads((beside / INVENTORY).read_text())["sha256"]
    inventory = json.loads((site / INVENTORY).read_text())
    inventory["sha256"] |= {
        "../beside/index.html": listed["index.html"],
        str(beside / "assets/old.js"): listed["assets/old.js"],
        "absent": None,
    }
    (site / INVENTORY).write_text(json.dumps(inventory))
    write_folder(site, SECOND)
    (site / "bodies").symlink_to(beside)
    with pytest.raises(InputError, match="bodies"):
        write_folder(site, FIRST)
    assert contents(beside) == FIRST


def test_a_full_disk_leaves_the_earlier_export_or_nothing(tmp_path, monkeypatch):
    write_folder(tmp_path / "old", FIRST)
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        if content == b"new":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    for name in ("old", "new"):
        with pytest.raises(InputError, match="No space left"):
            write_folder(tmp_path / name, SECOND)
    assert (contents(tmp_path / "old"), list(tmp_path.iterdir())) == (FIRST, [tmp_path / "old"])
