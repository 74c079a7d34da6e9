"""Tells a damaged policy file from a whole one. See docs/policy-file.md."""

import re
import zlib
from pathlib import Path

import numpy as np

from nakmuay.errors import InputError

BLANK = "00000000"
"""What stands in the checksum's own place while it is worked out."""

_FIELD = re.compile(rb'\\"checksum\\": \\"([0-9a-f]{8})')
# The shipped files of format 1, which has no place for a checksum.
_SHIPPED_CHECKSUMS = {
    "joint-muscles": "9850078b", "myoleg26": "60f0dff0", "myoleg80": "290bb0a4", "first-student": "abd63235",
    "stance": "36473399", "teacher-balance": "e8e6c574",
    "teacher-footwork": "fed7d7ea", "teacher-hands": "ee6ee010", "teacher-legs": "23715db0",
}  # fmt: skip


def sealed(content: bytes) -> bytes:
    """The file with its checksum worked out and put in place. Without a place for one, nothing."""
    if not (field := _FIELD.search(content)):
        return b""
    before, after = content[: field.start(1)], content[field.end(1) :]
    return before + _crc(before + BLANK.encode() + after).encode() + after


def verify(path: Path) -> None:
    if sealed(content := path.read_bytes()) != content:
        raise InputError("it is damaged, since its checksum does not match")


def verify_format_1(path: Path, shipped: Path) -> None:
    """Catches damage to a shipped file, and one flipped bit in a copy. More may be a user's own edit."""
    for name, checksum in _SHIPPED_CHECKSUMS.items():
        original = shipped / f"{name}.safetensors"
        if original.stat().st_size != path.stat().st_size:
            continue
        if path.samefile(original):
            if _crc(path.read_bytes()) != checksum:
                raise InputError("it is damaged. Install nakmuay again")
        elif np.bitwise_count(np.fromfile(path, np.uint8) ^ np.fromfile(original, np.uint8)).sum() == 1:
            raise InputError(f"it is a damaged copy of the shipped {name}")


def _crc(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
