"""Reads a BVH file into a skeleton and a table of channel values, in the file's own units and axes."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.errors import InputError
from nakmuay.files import decode
from nakmuay.motion.mocap.formats import refuse_other_formats

MAX_BYTES = 500_000_000
MAX_JOINTS = 1000
MAX_JOINT_FRAMES = 50_000_000
"""Frames times joints. A joint without channels takes memory in every frame but no room in the file, so
size alone does not bound it. 500 MB of ordinary capture holds about half of this."""

# Joints are often named in Japanese or Chinese, and half of such a letter can look like a brace.
_OTHER_ENCODINGS = ("cp932", "gb18030", "utf_16_le", "utf_16_be")
_MAX_LINE_CHARACTERS = 1_000_000
_MAX_NAME_CHARACTERS = 500
_BLOCK_CHARACTERS = 250_000
_LARGEST_VALUE = 1e12
_CHANNELS = [axis + kind for kind in ("position", "rotation", "scale") for axis in "xyz"]
_LINE = re.compile(r"(?!\Z)[^\r\n]*\r?\n?")
_WORD = re.compile(r"[{}]|[^\s{}]+")
_GLUED_MINUS = re.compile(r"(?<=[\d.])-")
# How C libraries print NaN and infinity.
_NOT_A_NUMBER = re.compile(r"[+-]?(nan(\(\w*\))?|inf(inity)?|1\.#[a-z]+\d*)", re.IGNORECASE)
_FRAME_COUNT = re.compile(r"frames\s*:?\s*(\d{1,18})", re.IGNORECASE)
_FRAME_TIME = re.compile(r"frame\s*time\s*:?\s*(\S+)", re.IGNORECASE)


@dataclass(frozen=True)
class Joint:
    """A ROOT, a JOINT or an End Site. An End Site is named after its parent: `LeftFoot/end`."""

    name: str
    parent: int
    is_end_site: bool
    offset: Floats
    columns: tuple[tuple[str, int], ...]
    """Each channel in the file's order, such as "zrotation", with its column in `Bvh.values`."""


@dataclass(frozen=True)
class Bvh:
    """A parent comes before its children, and a root's parent is -1."""

    joints: list[Joint]
    values: Floats
    """(frames, channels). Rotations are in degrees. A NaN in the file is bridged from its neighbours."""
    missing: dict[int, Ints]
    """For each column in which the file has NaN or infinity, those frames."""
    line_numbers: Ints
    """(frames,)"""
    frame_seconds: float
    """As the file gives it, which may be zero or wrong."""
    warnings: list[str]

    @property
    def parents(self) -> Ints:
        return np.array([joint.parent for joint in self.joints])


def read_bvh(path: Path) -> Bvh:
    """Read the file at `path`, or raise an InputError that gives the line or the cause."""
    try:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise InputError(f"the file is {size / 1e6:,.1f} MB, and the limit is {MAX_BYTES / 1e6:g} MB.")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:  # A pipe has no size to check beforehand.
            raise InputError(f"the file is over the limit of {MAX_BYTES / 1e6:g} MB.")
        refuse_other_formats(path.suffix, content)
        return parse_bvh(decode(content, "the file", _OTHER_ENCODINGS))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_bvh(content: str) -> Bvh:
    text = _Text(content)
    joints = _hierarchy(text)
    channels = sum(len(joint.columns) for joint in joints)
    if not channels:
        raise text.error("the skeleton has no channels, so it cannot move.")
    declared = int(text.header(_FRAME_COUNT, "Frames: 120"))
    _require_room(text, declared, len(joints))
    frame_time = text.header(_FRAME_TIME, "Frame Time: 0.008333")
    frame_seconds = _number(frame_time.replace(",", "."), text.line_number)
    values, line_numbers = _motion(text, channels, len(joints))
    warnings = []
    # Exporters are often out by one. A larger shortfall means that the end of the take is lost.
    if len(values) < max(declared - 1, 1):
        advice = " If it is whole, correct its 'Frames:' line." if len(values) else ""
        cause = f"is cut off after {len(values)} of its {declared} frames" if declared else "has no frames"
        raise text.error(f"the file {cause}.{advice}")
    if len(values) != declared:
        warnings.append(f"The file declares {declared} frames but holds {len(values)}; all were read.")
    missing = _bridge(values)
    scales = [column for joint in joints for channel, column in joint.columns if channel.endswith("scale")]
    if any(np.abs(values[:, column] - 1).max() > 0.01 for column in scales):
        warnings.append("The file's scale channels are not all 1, and were ignored.")
    return Bvh(joints, values, missing, line_numbers, frame_seconds, warnings)


class _Text:
    """The file as words or as lines, with the number of the line last read."""

    def __init__(self, content: str) -> None:
        self.line_number = 0
        self.lines = self._lines(content)
        self._words_left: list[str] = []

    def _lines(self, content: str) -> Iterator[str]:
        for match in _LINE.finditer(content):
            self.line_number += 1
            line = match[0]
            if len(line) > _MAX_LINE_CHARACTERS:
                raise self.error(f"the line is over {_MAX_LINE_CHARACTERS:,} characters long.")
            # Old Windows tools end a file with Ctrl-Z.
            line = line.strip().removesuffix("\x1a")
            if line and not line.startswith(("#", "//")):
                yield line

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.line_number}: {cause}" if self.line_number else "the file is empty.")

    def _line(self, expected: str) -> str:
        line = next(self.lines, None)
        if line is None:
            raise self.error(f"the file is cut off where {expected} should follow.")
        return line

    def word(self, expected: str) -> str:
        while not self._words_left:
            self._words_left = _WORD.findall(self._line(expected))[::-1]
        return self._words_left.pop()

    def name(self) -> str:
        """The rest of the line, up to a brace: a name may hold spaces."""
        words = []
        while self._words_left and self._words_left[-1] != "{":
            words.append(self._words_left.pop())
        name = " ".join(words)
        if len(name) > _MAX_NAME_CHARACTERS:
            raise self.error(f"the name {_quoted(name)} is over {_MAX_NAME_CHARACTERS} characters long.")
        # Names are printed, so they must not carry a terminal's control codes.
        return "".join(letter if letter.isprintable() else "\ufffd" for letter in name)

    def header(self, pattern: re.Pattern[str], example: str) -> str:
        """The value in a line that looks like `example`."""
        line = self.name() or self._line(f"a line such as {example!r}")
        match = pattern.fullmatch(" ".join(line.split()))
        if not match:
            raise self.error(f"expected a line such as {example!r}, not {_quoted(line)}.")
        return match[1]


@dataclass
class _Draft:
    """A joint whose block may still be open."""

    name: str
    parent: int
    is_end_site: bool
    offset: list[float] | None = None
    columns: list[tuple[str, int]] = field(default_factory=list)


def _hierarchy(text: _Text) -> list[Joint]:
    """Everything up to and including the word MOTION."""
    first = text.word("HIERARCHY")
    if first.upper() != "HIERARCHY":
        raise text.error(f"a BVH file is text that starts with HIERARCHY, not {_quoted(first)}.")
    drafts: list[_Draft] = []
    # A stack of our own, because a chain of 1,000 joints would pass Python's recursion limit.
    unclosed: list[int] = []
    counts = {"joints": 0, "End Sites": 0}
    columns = 0
    while True:
        current = drafts[unclosed[-1]] if unclosed else None
        allowed = _keywords(current, started=bool(drafts))
        expected = " or ".join(allowed).replace("END", "End Site")
        word = text.word(expected)
        keyword = "END" if word.upper() == "ENDSITE" else word.upper()
        if keyword not in allowed:
            inside = f" in {_quoted(current.name)}" if current else ""
            raise text.error(f"expected {expected}{inside}, not {_quoted(word)}.")
        if keyword == "MOTION":
            return [
                Joint(d.name, d.parent, d.is_end_site, np.array(d.offset), tuple(d.columns)) for d in drafts
            ]
        if keyword in ("ROOT", "JOINT", "END"):
            kind = "End Sites" if keyword == "END" else "joints"
            counts[kind] += 1
            if counts[kind] > MAX_JOINTS:
                raise text.error(f"the skeleton is over the limit of {MAX_JOINTS:,} {kind}.")
            name = text.name() or f"joint{len(drafts)}"
            if current and keyword == "END":
                name = f"{current.name}/end"
            if (brace := text.word("{")) != "{":
                raise text.error(f"expected {{ after {_quoted(name)}, not {_quoted(brace)}.")
            drafts.append(_Draft(name, unclosed[-1] if unclosed else -1, keyword == "END"))
            unclosed.append(len(drafts) - 1)
        elif current and keyword == "OFFSET":
            current.offset = _offset(text)
        elif current and keyword == "CHANNELS":
            current.columns = [(channel, columns + i) for i, channel in enumerate(_channels(text))]
            columns += len(current.columns)
        else:
            unclosed.pop()


def _keywords(current: _Draft | None, started: bool) -> list[str]:
    """The words that may come next inside the block of `current`, or outside any block."""
    if current is None:
        return ["ROOT", "MOTION"] if started else ["ROOT"]
    channels = [] if current.columns else ["CHANNELS"]
    if current.offset is None:
        return ["OFFSET", *channels]
    return [*channels, "}"] if current.is_end_site else [*channels, "JOINT", "END", "}"]


def _offset(text: _Text) -> list[float]:
    numbers: list[float] = []
    while len(numbers) < 3:
        word = text.word("the three numbers of an OFFSET").rstrip(",")
        numbers += [_number(part, text.line_number) for part in _split_numbers(word)]
    if len(numbers) > 3:
        raise text.error(f"an OFFSET has three numbers, not {len(numbers)}.")
    return numbers


def _channels(text: _Text) -> list[str]:
    count = text.word("the number of channels")
    if not re.fullmatch("[0-9]", count):
        raise text.error(f"CHANNELS must be followed by a count from 0 to 9, not {_quoted(count)}.")
    channels = []
    for _ in range(int(count)):
        word = text.word("a channel's name")
        if word.lower() not in _CHANNELS:
            raise text.error(
                f"expected {count} channels such as Xposition or Zrotation, not {_quoted(word)}."
            )
        channels.append(word.lower())
    return channels


def _require_room(text: _Text, frames: int, joints: int) -> None:
    if frames * joints > MAX_JOINT_FRAMES:
        raise text.error(
            f"{frames:,} frames of {joints:,} joints are over the limit of {MAX_JOINT_FRAMES:,} "
            "for frames times joints. Export a shorter stretch."
        )


def _motion(text: _Text, channels: int, joints: int) -> tuple[Floats, Ints]:
    """All remaining lines, as (frames, channels), and their numbers."""
    # A bytearray grows in place; joining a list of blocks would need the memory twice.
    table, line_numbers = bytearray(), array("q")
    block: dict[int, str] = {}
    characters = 0
    for frames, line in enumerate(text.lines, 1):
        _require_room(text, frames, joints)
        # A block is parsed only once another line follows it, so the last block holds the last line.
        if characters > _BLOCK_CHARACTERS:
            table += _rows(block, channels, last_line_number=None).tobytes()
            block, characters = {}, 0
        block[text.line_number] = line
        line_numbers.append(text.line_number)
        characters += len(line)
    if block:
        table += _rows(block, channels, last_line_number=max(block)).tobytes()
    return np.frombuffer(table, float).reshape(-1, channels), np.array(line_numbers)


def _bridge(values: Floats) -> dict[int, Ints]:
    """Fill in each NaN, and return the frames that had one, by column."""
    missing = {}
    for column in np.flatnonzero(np.isnan(values).any(axis=0)).tolist():
        track = values[:, column]
        missing[column], known = np.flatnonzero(np.isnan(track)), np.flatnonzero(~np.isnan(track))
        track[missing[column]] = np.interp(missing[column], known, track[known]) if known.size else 0
    return missing


def _rows(lines: dict[int, str], channels: int, last_line_number: int | None) -> Floats:
    """Lines, by their numbers, as (lines, channels). NumPy reads clean ones several times faster."""
    try:
        rows = np.loadtxt(list(lines.values()), comments=None, ndmin=2)
        if rows.shape == (len(lines), channels) and not (np.abs(rows) > _LARGEST_VALUE).any():
            return rows
    except ValueError:
        pass
    rows = []
    for line_number, line in lines.items():
        words = _split_numbers(line)
        if len(words) != channels:
            cut = line_number == last_line_number and len(words) < channels
            raise InputError(
                f"line {line_number}: {'the file is cut off: ' if cut else ''}"
                f"the row has {len(words)} values, but the skeleton has {channels} channels."
            )
        rows.append(
            [np.nan if _NOT_A_NUMBER.fullmatch(word) else _number(word, line_number) for word in words]
        )
    return np.array(rows)


def _split_numbers(line: str) -> list[str]:
    """Parts numbers that a fixed column width ran together. A comma is a decimal mark where no point is."""
    line = line.replace(", ", " ").replace(",", " " if "." in line else ".")
    return _GLUED_MINUS.sub(" -", line).split()


def _number(word: str, line_number: int) -> float:
    try:
        value = float(word)
    except ValueError:
        raise InputError(f"line {line_number}: expected a number, not {_quoted(word)}.") from None
    if not abs(value) <= _LARGEST_VALUE:
        cause = "is too large for a position or an angle" if np.isfinite(value) else "is NaN or infinite"
        raise InputError(f"line {line_number}: the value {_quoted(word)} {cause}.")
    return value


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")
