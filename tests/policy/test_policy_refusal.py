import json
import struct
import tracemalloc

import pytest

from nakmuay import InputError
from nakmuay.policy.container import MAX_BYTES, MAX_HEADER_BYTES
from nakmuay.policy.file import load_policy
from support.tiny_run import FORMAT_1

LARGE = 100_000_000


def write(path, change, more_bytes):
    """The small policy with its header changed, and then a hole of zeros that takes no disk."""
    content = (FORMAT_1 / "policy.safetensors").read_bytes()
    (size,) = struct.unpack("<Q", content[:8])
    header, tensors = json.loads(content[8 : 8 + size]), content[8 + size :]
    change(header, [len(tensors), len(tensors) + more_bytes])
    text = json.dumps(header).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text + tensors)
        file.truncate(file.tell() + more_bytes)
    return path


def swelling(name, dtype="F16", shape=(LARGE // 2,)):
    def change(header, offsets):
        header["set aside"] = header.pop(name)
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": offsets}

    return change


def describing(text):
    return lambda header, _: header["__metadata__"].update(nakmuay=text)


def spare_tensor(header, offsets):
    header["spare"] = {"dtype": "F16", "shape": [LARGE // 2], "data_offsets": offsets}


def another_programs(header, offsets):
    spare_tensor(header, offsets)
    del header["__metadata__"]


@pytest.fixture
def peak_bytes():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("change", "more_bytes", "message"),
    [
        (lambda *_: None, MAX_BYTES, "larger than 200 MB"),
        (lambda *_: None, LARGE, "damaged"),
        (swelling("actor.0.weights"), 0, "damaged"),
        (swelling("actor.0.weights", shape=(10**9, 10**9)), LARGE, "damaged"),
        (swelling("actor.0.weights"), LARGE, "layer 0 of its actor has the wrong shape"),
        (swelling("normaliser.spread"), LARGE, "normaliser does not fit"),
        (swelling("clip.stance", "U8", (LARGE,)), LARGE, "has no 'clip.stance'"),
        (swelling("clip.stance", shape=(0, 2**62, 2**62)), 0, "not a usable policy"),
        (another_programs, LARGE, "no nakmuay description"),
        (describing(" " * MAX_HEADER_BYTES), 0, "header is larger"),
        (describing("[" * 100_000), 0, "not a usable policy"),
        (describing('{"format": ' + "9" * 400 + "}"), 0, "not a usable policy"),
    ],
)
def test_a_bad_file_is_refused_before_its_tensors_are_read(tmp_path, request, change, more_bytes, message):
    path = write(tmp_path / "bad.safetensors", change, more_bytes)
    peak_bytes = request.getfixturevalue("peak_bytes")
    with pytest.raises(InputError, match=message):
        load_policy(path)
    assert peak_bytes() < 1_000_000


def test_a_tensor_that_the_policy_does_not_use_is_never_read(tmp_path, peak_bytes):
    assert load_policy(write(tmp_path / "padded.safetensors", spare_tensor, LARGE)).steps == 64
    assert peak_bytes() < 1_000_000
