import random
import shutil

import pytest

from nakmuay import InputError
from nakmuay.policy import file
from nakmuay.policy.file import find_policy, load_full_precision, load_policy, save_policy
from support.tiny_run import FORMAT_1


def flipped(content, bit):
    damaged = bytearray(content)
    damaged[bit // 8] ^= 1 << bit % 8
    return damaged


@pytest.mark.parametrize("name", ["policy.safetensors", "policy.full.safetensors"])
def test_a_flipped_bit_is_refused_wherever_it_is(tmp_path, name):
    path = tmp_path / "policy.safetensors"
    save_policy(load_full_precision(FORMAT_1 / path.name), path, full_precision=True)
    assert load_full_precision(path).steps == 64
    content = (tmp_path / name).read_bytes()
    # Every bit of the checksum, its key and the format, and a sample of the rest.
    start, end = content.index(b"checksum"), content.index(b"format") + 12
    for bit in [*range(8 * start, 8 * end), *random.Random(0).sample(range(8 * len(content)), 100)]:
        (tmp_path / name).write_bytes(flipped(content, bit))
        with pytest.raises(InputError):
            load_full_precision(path)


def test_a_flipped_bit_in_a_shipped_file_or_a_copy_is_refused(tmp_path, monkeypatch):
    content, copy = find_policy("stance").read_bytes(), tmp_path / "copy"
    copy.write_bytes(content)
    assert load_policy(copy).steps == load_policy("stance").steps
    copy.write_bytes(flipped(content, 8 * 300_000))
    with pytest.raises(InputError, match="damaged copy of the shipped stance"):
        load_policy(copy)

    monkeypatch.setattr(file, "SHIPPED", shutil.copytree(file.SHIPPED, tmp_path / "shipped"))
    shutil.copy(copy, find_policy("stance"))
    with pytest.raises(InputError, match="Install nakmuay again"):
        load_policy("stance")
