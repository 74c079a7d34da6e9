"""From a stretch of capture to a technique, and the text of its file."""

import dataclasses
import json
from dataclasses import dataclass

import numpy as np
import tomli_w

from nakmuay import schema
from nakmuay.errors import InputError, require_number
from nakmuay.motion.feasibility import edge_misses_m, first_touch_m, impossibility
from nakmuay.motion.mocap.capture import Capture
from nakmuay.motion.mocap.cautions import cautions
from nakmuay.motion.mocap.channels import channels_of
from nakmuay.motion.mocap.framing import Framing
from nakmuay.motion.mocap.keyframes import keys_of
from nakmuay.motion.mocap.placing import floor_height
from nakmuay.motion.mocap.retarget import leg_scale, retarget
from nakmuay.motion.mocap.sampling import SHORTEST_SECONDS, Smoothed
from nakmuay.motion.mocap.strikes import Found, main_strike, uncut
from nakmuay.motion.mocap.targeting import strike_along, striking_site
from nakmuay.motion.solve import Solution, site_path, solve
from nakmuay.motion.technique import Technique, require_button_name
from nakmuay.motion.tracks import guard_after

_WINDOW_SECONDS = (SHORTEST_SECONDS, 8)
_FAMILIES = {"fist": "punch", "elbow": "elbow", "knee": "knee", "foot": "kick"}
_BAG_TOUCH_M = 0.075
_EDGE_MISS_M, _LEAST_LEEWAY_M = 0.025, 0.01
_FLOOR_SEARCH_SECONDS, _MOST_DRIFT_M = 0.5, 0.1


@dataclass(frozen=True)
class Imported:
    solution: Solution
    found: Found
    framing: Framing
    scale: float
    """Our leg's length over the capture's."""
    warnings: tuple[str, ...]

    @property
    def technique(self) -> Technique:
        return self.solution.technique


def import_technique(
    capture: Capture,
    name: str,
    start: float | None = None,
    end: float | None = None,
    facing_deg: float | None = None,
    mirror: bool | None = None,
) -> Imported:
    """The strike between two times on the file's clock. What is left as None is inferred."""
    require_button_name(name)
    motion = Smoothed(capture)
    start, end = _window(capture, start, end)
    if facing_deg is not None:
        require_number("--facing, in degrees,", facing_deg, -360, 360)
    if (found := main_strike(motion, start, end)) is None:
        raise InputError(
            f"No limb strikes between {start:g} and {end:g} s. Leave both out to list the strikes."
        )
    whole, soles_at_m = uncut(motion, found), _soles_at_m(capture, start, end)
    # Over a long take the feet may sink or float, so an inferred floor is moved to them.
    floor_m = float(np.clip(soles_at_m, -_MOST_DRIFT_M, _MOST_DRIFT_M)) * (capture.overrides.floor is None)
    framing = Framing.around(motion, found, whole, start, end, facing_deg, mirror, floor_m)
    landmarks, furthest = framing.landmarks(motion), framing.technique_time(found.furthest)
    poses = retarget(landmarks)
    striker = striking_site(poses, framing.sided(found.side), found.part, furthest)
    tracks, travel, turns = channels_of(poses, framing, striker, furthest)
    travel = np.round(travel, 4)
    unaimed = Technique(
        name,
        _FAMILIES[found.part],
        framing.seconds,
        keys_of(tracks, framing.times, guard_after(travel, turns), furthest),
        description="Retargeted from motion capture.",
        travel=(float(travel[0]), float(travel[1])),
        turns=turns,
    )
    strike = strike_along(site_path(solve(unaimed).keyframed, striker), striker, furthest)
    solution = _with_best_prop(_with_true_leeway(solve(dataclasses.replace(unaimed, strike=strike))))

    warnings = tuple(cautions(solution, framing, whole, soles_at_m - floor_m))
    if reason := impossibility(solution):
        advice = "Try a window with one strike that starts and ends on both feet, and check --fps and --up."
        refusal = f"The strike from {start:g} to {end:g} s cannot be imported: {reason}."
        raise InputError(" ".join([refusal, *capture.warnings, *warnings, advice]))
    return Imported(solution, found, framing, leg_scale(landmarks), warnings)


def _window(capture: Capture, start: float | None, end: float | None) -> tuple[float, float]:
    first, last = float(capture.times[0]), float(capture.times[-1])
    start = require_number("--start", first if start is None else start)
    end = require_number("--end", last if end is None else end)
    # A file's length is often quoted as frames over rate, which is one frame past its last moment.
    if min(start, end) < 0 or max(start, end) > last + 1 / capture.fps + 0.005:
        raise InputError(
            f"The window from {start:g} to {end:g} s is outside the file, which lasts {last:.2f} s."
        )
    start, end = max(start, first), min(end, last)
    require_number("The window from --start to --end, in seconds,", round(end - start, 6), *_WINDOW_SECONDS)
    if inside := [(time, line) for time, line in capture.gaps.items() if start <= time <= end]:
        time, line = inside[0]
        raise InputError(f"Line {line}, at {time:.2f} s, has NaN or infinity. Choose a window clear of it.")
    return start, end


def _soles_at_m(capture: Capture, start: float, end: float) -> float:
    near = (capture.times > start - _FLOOR_SEARCH_SECONDS) & (capture.times < end + _FLOOR_SEARCH_SECONDS)
    return floor_height(
        {name: path[near] for name, path in capture.landmarks.items()}, capture.leg_m, capture.fps
    )


def _with_true_leeway(solution: Solution) -> Solution:
    """A limb that cannot be aimed as far as is usual claims less, and he steps to its target instead."""
    strike = solution.technique.strike
    assert strike is not None
    left, right, *depth = edge_misses_m(solution, strike).values()
    if max(left, right, *depth) <= _EDGE_MISS_M:
        return solution
    sideways, near, far = (
        max(round(span - miss, 2), _LEAST_LEEWAY_M)
        for span, miss in zip((strike.sideways, *strike.depth), (max(left, right), *depth), strict=True)
    )
    narrowed = dataclasses.replace(strike, sideways=sideways, depth=(near, far))
    return solve(dataclasses.replace(solution.technique, strike=narrowed))


def _with_best_prop(solution: Solution) -> Solution:
    """The bag, unless the limb would meet it far from the target, as a rising one does."""
    strike = solution.technique.strike
    assert strike is not None
    on_ball = dataclasses.replace(strike, prop="ball")
    if first_touch_m(solution, strike) <= max(_BAG_TOUCH_M, first_touch_m(solution, on_ball)):
        return solution
    return dataclasses.replace(solution, technique=dataclasses.replace(solution.technique, strike=on_ball))


def technique_toml(technique: Technique) -> str:
    """Laid out like a file written by hand, with each list of numbers on one line."""
    table = schema.plain(technique)
    keys, strike, forms = table.pop("key"), table.pop("strike", None), table.pop("form")

    if strike and not np.any(strike["aim_off"]):
        del strike["aim_off"]

    def lines(values: dict[str, object]) -> str:
        # Finite numbers, and lists of them, are spelt alike in JSON and TOML.
        return "".join(
            tomli_w.dumps({name: value}) if isinstance(value, str) else f"{name} = {json.dumps(value)}\n"
            for name, value in values.items()
        )

    sections = [lines({"format": table.pop("format"), **table})]
    sections += [f"[strike]\n{lines(strike)}"] if strike else []
    sections += [f"[[form]]\n{lines(form)}" for form in forms]
    return "\n".join(sections + [f"[[key]]\n{lines(key)}" for key in keys])
