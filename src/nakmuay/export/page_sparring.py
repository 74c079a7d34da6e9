"""What the page needs for a bout: the constants of sparring/, and the corners that a visitor can choose."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from nakmuay.control import library
from nakmuay.motion.technique import HEIGHT_NAMES
from nakmuay.sparring import referee, rules, scripts, side, sight, tactics
from nakmuay.sparring.file import encode_tactics, load_tactics, shipped_names

_OFFERED_SCRIPTS = ("pressure", "counter", "kicker")
_EASIEST = "novice"
_TACTICIANS = {
    _EASIEST: ("Novice (easy)", "A network that has only ever hit a dummy, and takes his time."),
    "champion": ("Champion", "A network that learnt by self-play."),
}


def tactics_files(offered: Mapping[str, tactics.Tactics] | None = None) -> dict[str, bytes]:
    """Relative URL -> content, for these tactics by name or for the shipped ones."""
    if offered is None:
        offered = {name: load_tactics(name) for name in shipped_names()}
    return {f"tactics/{name}.safetensors": encode_tactics(each) for name, each in offered.items()}


def corners(files: Mapping[str, bytes]) -> list[dict[str, Any]]:
    """The scripts, and the tacticians in `files`. A visitor meets the first, so the easiest leads."""
    listed: list[dict[str, Any]] = [
        {"name": name, "label": name.capitalize(), "description": scripts.SCRIPTS[name].description}
        for name in _OFFERED_SCRIPTS
    ]
    for url, content in files.items():
        name = url.removeprefix("tactics/").removesuffix(".safetensors")
        label, description = _TACTICIANS.get(name, (name, "A network."))
        listed.append(
            {"name": name, "label": label, "description": description, "url": url, "bytes": len(content)}
        )
    return sorted(listed, key=lambda corner: corner["name"] != _EASIEST)


def sparring_constants() -> dict[str, Any]:
    """web/src/sparring/constants.ts has the types."""
    return {
        "steps": [{"name": name, "stick": stick} for name, stick in sight.STEPS.items()],
        "zones": HEIGHT_NAMES,
        "side": {
            "decision_ticks": side.DECISION_TICKS,
            "late_decisions": side.LATE_DECISIONS,
            "newest_habit": side.NEWEST_HABIT,
            "limbs": side._LIMBS,
            "steps_to_a_strike_m": side._STEPS_TO_A_STRIKE_M,
            "without_steps_m": side._WITHOUT_STEPS_M,
            "widest_bearing_rad": side._WIDEST_BEARING_RAD,
            "ahead_of_ready_seconds": side._AHEAD_OF_READY_SECONDS,
            "patience_decisions": side._PATIENCE_DECISIONS,
            "square_enough_rad": side._SQUARE_ENOUGH_RAD,
            "turn_a_radian": side._TURN_A_RADIAN,
            "work_seconds": side._WORK_SECONDS,
            "standing_off_m": side._STANDING_OFF_M,
            "pull_to_the_middle": side._PULL_TO_THE_MIDDLE,
            "heights_without_a_strike": library._NO_STRIKE.heights,
        },
        "scripts": {
            "styles": {name: dataclasses.asdict(script) for name, script in scripts.SCRIPTS.items()},
            "near_enough_m": scripts.NEAR_ENOUGH_M,
            "keeps_circling": scripts.KEEPS_CIRCLING,
            "opening_seconds": scripts.OPENING_SECONDS,
            "answers": scripts.ANSWERS,
        },
        "tactics": {
            "distance_marks_m": tactics.DISTANCE_MARKS_M,
            "due_marks_seconds": tactics.DUE_MARKS_SECONDS,
            "limbs": tactics.LIMBS,
            "typical": tactics.TYPICAL,
            "input_limit": tactics.INPUT_LIMIT,
        },
        "rules": {
            "points_with": rules.POINTS_WITH,
            "points_on": rules.POINTS_ON,
            "solid_impulse": rules.SOLID_N_S,
            "wear_on": rules.WEAR_ON,
            "hard_impulse": rules.HARD_N_S,
            "stopping_wear": rules.STOPPING_WEAR_N_S,
            "level_points": rules.LEVEL_POINTS,
            "winning_mark": rules.WINNING_MARK,
            "lowest_mark": rules.LOWEST_MARK,
        },
        "referee": {
            "round_seconds": referee.ROUND_SECONDS,
            "break_seconds": referee.BREAK_SECONDS,
            "count_seconds": referee.COUNT_SECONDS,
            "felling_seconds": referee.FELLING_SECONDS,
            "helpless_seconds": referee.HELPLESS_SECONDS,
        },
    }
