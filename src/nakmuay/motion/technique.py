"""The technique file: keyframes, what strikes where, and the form that a coach would check."""

import itertools
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from nakmuay import schema
from nakmuay.body.skeleton import SEGMENT_NAMES, SIDES, SITE_NAMES, Vector
from nakmuay.errors import InputError, require_choice, require_number, shown
from nakmuay.files import require_portable_name

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "assets" / "techniques"
HEIGHT_NAMES = ("low", "middle", "high")

# What a keyframe can set, and how many numbers each takes. docs/techniques.md explains them.
_SIDED_CHANNELS = {
    "foot": 3, "foot_yaw": 1, "heel": 1, "free": 1, "hip": 3, "knee": 1, "ankle": 1,
    "girdle": 2, "shoulder": 3, "elbow": 1, "pronate": 1, "wrist": 1, "fist": 3, "reach": 1,
}  # fmt: skip
CHANNELS = {"com": 2, "height": 1, "pelvis": 3, "spine": 3, "neck": 2, "gaze": 1} | {
    f"{side}_{name}": size for side in SIDES for name, size in _SIDED_CHANNELS.items()
}
_UNITS: dict[str, tuple[str, int, int]] = dict.fromkeys(("com", "height", "foot", "fist"), ("metres", -5, 5))
_UNITS |= dict.fromkeys(("free", "reach"), ("shares of the whole", 0, 1))
TURNING_CHANNELS = ("pelvis", "gaze", "foot_yaw")
"""Their first number is a yaw, which goes on rising as he turns round."""
_UNITS |= dict.fromkeys(TURNING_CHANNELS, ("degrees", -1080, 1080))
_DEGREES = ("degrees", -360, 360)


@dataclass(frozen=True)
class Strike:
    striker: str
    """One of the skeleton's sites."""
    time: float
    """When the striker passes the target, in seconds from the press."""
    target: tuple[float, float]
    """Forward and left, in the frame that the keyframes use."""
    heights: tuple[float, float, float]
    """Low, middle and high."""
    radius: float = 0.1
    """The widest miss that is still a hit."""
    speed: float = 3.5
    """The lowest speed at the target that is still a hit."""
    peak_speed: float = 4.0
    """The peak speed that training asks for."""
    prop: Literal["bag", "ball"] = "bag"
    approach: tuple[float, float, float] = (1.0, 0.0, 0.0)
    """The way the striker travels through the target. The prop is hung behind the target along it."""
    aim_off: tuple[Vector, Vector, Vector] = ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
    """How far from the low, middle and high target the reference passes, to allow for a limb that lags it."""
    sideways: float = 0.1
    """How far to either side of `target` he can aim without a step."""
    depth: tuple[float, float] = (0.08, 0.04)
    """The same, short of it and beyond it."""

    def __post_init__(self) -> None:
        require_choice("striker", self.striker, SITE_NAMES)
        if not 0 < self.heights[0] < self.heights[1] < self.heights[2]:
            raise InputError(f"strike.heights must be above the floor and rise, not {list(self.heights)}.")
        for value in (*self.target, *self.heights):
            require_number("strike.target and strike.heights, in metres,", value, -5, 5)
        for value in itertools.chain(*self.aim_off):
            require_number("strike.aim_off, in metres,", value, -0.2, 0.2)
        for value in (self.sideways, *self.depth):
            require_number("strike.sideways and strike.depth, in metres,", value, 0.01, 0.5)
        require_number("strike.radius", self.radius, 0.01, 0.5)
        require_number("strike.speed", self.speed, 0.1, 30)
        require_number("strike.peak_speed", self.peak_speed, 0.1, 30)
        if not any(self.approach[:2]):
            raise InputError("strike.approach needs a forward or sideways part.")


@dataclass(frozen=True)
class FormCheck:
    """One thing a coach looks for. Its value is the largest that `measure` gets `during` the technique."""

    name: str
    measure: Literal["turn", "distance", "offset", "travel"]
    """Degrees that `of` has turned since the press; metres from `to` to `of`; the same along `axis`;
    metres that `of` has moved along `axis` since `during` began."""
    of: str
    to: str = "head"
    axis: tuple[float, float, float] = (1.0, 0.0, 0.0)
    during: tuple[float, float] | None = None
    at_least: float | None = None
    at_most: float | None = None

    def __post_init__(self) -> None:
        for point in (self.of, self.to):
            require_choice("segment or site", point, [*SEGMENT_NAMES, *SITE_NAMES])
        if self.measure == "turn":
            require_choice("segment", self.of, SEGMENT_NAMES)
        if (self.at_least is None) == (self.at_most is None):
            raise InputError(f"The form check {self.name!r} needs either at_least or at_most.")

    def passes(self, value: float) -> bool:
        return value >= self.at_least if self.at_least is not None else value <= (self.at_most or 0)


@dataclass(frozen=True)
class Technique:
    name: str
    family: str
    seconds: float
    key: tuple[dict[str, Any], ...]
    """Each has a `time` and any of `CHANNELS`."""
    strike: Strike | None = None
    """None for the stance and for defences."""
    form: tuple[FormCheck, ...] = ()
    description: str = ""
    format: int = FORMAT
    travel: tuple[float, float] = (0.0, 0.0)
    """Forward and left, from the guard that he starts in to the one that he ends in."""
    turns: int = 0
    """How many times he turns right round to his left; negative is to his right."""
    hold: float | None = None
    """The moment at which a defence can be held."""
    ready: float | None = None
    """When the next technique may cut in. Without it: once he has struck, and his feet are down for good."""

    def __post_init__(self) -> None:
        _require_name(self.name)
        object.__setattr__(self, "family", self.family.strip().lower())
        for metres in self.travel:
            require_number("travel, in metres,", metres, -4, 4)
        require_number("turns", self.turns, -2, 2)
        require_number("seconds", self.seconds, 0.2, 10)
        if self.strike:
            require_number("strike.time", self.strike.time, 0.06, self.seconds - 0.1)
        if self.hold is not None and self.strike:
            raise InputError("Only a defence can have a hold.")
        for name, moment in (("hold", self.hold), ("ready", self.ready)):
            if moment is not None:
                require_number(name, moment, self.strike.time if self.strike else 0.02, self.seconds)
        for check in self.form:
            start, end = check.during or (0, self.seconds)
            require_number(f"The start of the form check {check.name!r}", start, 0, min(end, self.seconds))
        _check_keys(self.key, self.seconds)

    def slowed(self, times: float) -> "Technique":
        """The same motion, taking `times` as long. The speed that makes a hit stays as it is."""

        def later(moment: float) -> float:
            return round(moment * times, 6)

        strike = self.strike
        return replace(
            self,
            seconds=later(self.seconds),
            key=tuple(key | {"time": later(key["time"])} for key in self.key),
            strike=strike and replace(strike, time=later(strike.time), peak_speed=strike.peak_speed / times),
            form=tuple(
                replace(check, during=check.during and (later(check.during[0]), later(check.during[1])))
                for check in self.form
            ),
            hold=self.hold and later(self.hold),
            ready=self.ready and later(self.ready),
        )


def _require_name(name: str) -> None:
    # Thai and many other scripts write vowels and tones as combining marks, which are not "letters".
    usable = all(each in "_ -" or unicodedata.category(each)[0] in "LMN" for each in name)
    if not (usable and 0 < len(name) <= 64 and name[0] not in " -"):
        raise InputError(f"A name takes up to 64 letters, digits, spaces, _ and -, not {shown(name)}.")


def require_button_name(name: str) -> None:
    _require_name(name)
    require_portable_name(name)
    if name.endswith(" "):
        raise InputError(f"A name cannot end in a space, as {name!r} does.")
    if name in ("stance", "footwork"):
        raise InputError(f"The name {name!r} is already taken; each button needs its own.")


def unit_of(channel: str) -> str:
    return _UNITS.get(channel.split("_", 1)[-1], _DEGREES)[0]


def _check_keys(keys: tuple[dict[str, Any], ...], seconds: float) -> None:
    previous = -1.0
    for index, key in enumerate(keys):
        time = require_number(f"key[{index}].time", key.get("time"), 0, seconds)
        if time <= previous:
            raise InputError(f"key[{index}].time is {time:g}, but each key must be later than the last.")
        previous = time
        for name, value in key.items():
            size = CHANNELS.get(require_choice(f"channel in key[{index}]", name, ["time", *CHANNELS]), 1)
            if value == "stance" or name == "time":
                continue
            unit, low, high = _UNITS.get(name.split("_", 1)[-1], _DEGREES)
            listed = [value] if size == 1 else value
            for number in schema.convert(tuple[(Any,) * size], listed, f"key[{index}].{name}"):
                require_number(f"key[{index}].{name}, in {unit},", number, low, high)


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def technique_path(name_or_path: str | Path) -> Path:
    return schema.find("technique", name_or_path, SHIPPED)


def load_technique(name_or_path: str | Path) -> Technique:
    """Read a shipped technique by name, or any technique file by path."""
    return schema.load(Technique, "technique", name_or_path, SHIPPED, FORMAT)[0]
