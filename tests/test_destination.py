"""The guard replaces only what a command wrote itself, and never leaves half a result."""

import errno
import hashlib
import itertools
import json
import os
from pathlib import Path

import pytest

from nakmuay import InputError
from nakmuay.destination import OutFile, OutFolder, record_path

FIRST = {"index.html": b"first", "assets/old.js": b"old", "bodies/one/policy": b"one"}
SECOND = {"index.html": b"second", "assets/new.js": b"new"}


def write(folder, files, command="export", **options):
    OutFolder(folder, command, files, **options).write({folder / name: files[name] for name in files})


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("nakmuay-"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_folder_is_brought_up_to_date_around_the_users_files(tmp_path):
    write(tmp_path, FIRST)
    (tmp_path / "CNAME").write_bytes(b"mine")
    (tmp_path / "assets/old.js").write_bytes(b"edited")
    write(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND | {"CNAME": b"mine", "assets/old.js": b"edited"}
    assert not (tmp_path / "bodies").exists()


def test_a_site_from_the_first_release_is_brought_up_to_date(tmp_path):
    write(tmp_path, FIRST)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in FIRST.items()}
    (tmp_path / "nakmuay-export.json").write_text(json.dumps({"format": 1, "sha256": digests}))
    write(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND
    assert len(list(tmp_path.glob("*.json"))) == 1


@pytest.mark.parametrize("author", ["user", "editor", "another command"])
def test_someone_elses_file_is_refused_at_once_unless_overwrite_is_given(tmp_path, author):
    if author != "user":
        write(tmp_path, FIRST, "export" if author == "editor" else "brain")
    if author != "another command":
        (tmp_path / "index.html").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"index\.html.*--overwrite"):
        OutFolder(tmp_path, "export", SECOND)
    assert contents(tmp_path) == before
    write(tmp_path, SECOND, overwrite=True)
    assert (tmp_path / "index.html").read_bytes() == b"second"


def test_an_edit_made_while_the_command_works_is_kept(tmp_path):
    write(tmp_path, FIRST)
    out = OutFolder(tmp_path, "export", FIRST)
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(InputError, match="changed"):
        out.write({tmp_path / "index.html": b"second"})
    assert contents(tmp_path) == FIRST | {"index.html": b"mine"}


def test_overwrite_clears_the_old_result_only_when_the_new_one_is_written(tmp_path):
    for name in ("film", "events.1", "notes"):
        (tmp_path / name).write_bytes(b"old")
    out = OutFolder(tmp_path, "train", ["policy", "film"], patterns=["events.*"], overwrite=True)
    (tmp_path / "events.2").write_bytes(b"new")
    assert len(contents(tmp_path)) == 4
    out.write({tmp_path / "policy": b"1"})
    out.update({tmp_path / "film": b"2"})
    out.update({}, remove=[tmp_path / "policy", tmp_path / "notes"])
    assert contents(tmp_path) == {"film": b"2", "events.2": b"new", "notes": b"old"}


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_replaced_under_any_name(tmp_path, link):
    source = out = tmp_path / "my.toml"
    source.write_bytes(b"mine")
    if link:
        link(source, out := tmp_path / "other")
    for one, other in ((source, out), (out, source)):
        with pytest.raises(InputError, match="is an input"):
            OutFile(one, "film", overwrite=True, inputs=[other])
        with pytest.raises(InputError, match="is an input"):
            OutFolder(tmp_path, "train", [one.name], overwrite=True, inputs=[other])


def test_an_input_is_not_removed_as_left_over(tmp_path):
    write(tmp_path, FIRST)
    write(tmp_path, SECOND, inputs=[tmp_path / "bodies/one/policy"])
    assert contents(tmp_path) == SECOND | {"bodies/one/policy": b"one"}


def test_nothing_outside_the_folder_is_written_or_removed(tmp_path):
    site, beside = tmp_path / "site", tmp_path / "beside"
    write(site, SECOND)
    write(beside, FIRST)
    listed = json.loads(record_path(beside, "export").read_text())["sha256"]
    record = json.loads(record_path(site, "export").read_text())
    record["sha256"] |= {
        "../beside/index.html": listed["index.html"],
        str(beside / "assets/old.js"): listed["assets/old.js"],
        "absent": None,
    }
    record_path(site, "export").write_text(json.dumps(record))
    write(site, SECOND)
    (site / "bodies").symlink_to(beside)
    with pytest.raises(InputError, match="bodies"):
        write(site, FIRST, overwrite=True)
    assert contents(beside) == FIRST


def test_a_full_disk_leaves_the_earlier_result_or_nothing(tmp_path, monkeypatch):
    write(tmp_path / "old", FIRST)
    calls = itertools.count(1)

    def fill_up(_):
        if next(calls) % 3 == 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    for name in ("old", "new"):
        with pytest.raises(InputError, match="No space left"):
            write(tmp_path / name, SECOND)
    assert (contents(tmp_path / "old"), list(tmp_path.iterdir())) == (FIRST, [tmp_path / "old"])


@pytest.mark.parametrize("renames", range(4))
def test_after_a_kill_at_any_point_the_command_still_knows_its_files(tmp_path, monkeypatch, renames):
    write(tmp_path, FIRST)
    calls, replace = itertools.count(), Path.replace

    def until_killed(path, target):
        if next(calls) == renames:
            raise KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", until_killed)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, SECOND)
    write(tmp_path, {"index.html": b"third"})
    assert contents(tmp_path) == {"index.html": b"third"}


def test_single_files_are_remembered_with_nothing_left_beside_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, content in ((tmp_path, b"1"), (Path(), b"2")):
        OutFile(folder / "a.toml", "import", beside=[folder / "a.png"]).write(content, content)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.toml": b"2", "a.png": b"2"}
    with pytest.raises(InputError, match=r"did not write a\.toml"):
        OutFile(Path("a.toml"), "film")


def test_a_file_is_written_even_where_no_record_can_be_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", os.devnull)
    OutFile(tmp_path / "a.gif", "film").write(b"film")
    assert contents(tmp_path) == {"a.gif": b"film"}


@pytest.mark.parametrize("name", ["CON", "aux.png", "Com1.tar.gz", "nul/a.gif", "lpt9 .txt"])
def test_names_that_windows_reserves_are_refused(tmp_path, name):
    with pytest.raises(InputError, match="Windows reserves"):
        OutFile(tmp_path / name, "film")
    OutFile(tmp_path / f"my-{name}", "film")
