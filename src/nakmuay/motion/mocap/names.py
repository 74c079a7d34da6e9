"""What a joint's name suggests. Names are only hints: rigs disagree on what a "shoulder" or a "leg" is."""

import re

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PARTS = {
    "hip": "upleg|upperleg|thigh|femur|hip$",
    "knee": "knee|shin|calf|tibia|lowleg|lowerleg|(?<!up)(?<!upper)leg$",
    "ankle": "ankle|foot$",
    "ball": "toe|ball",
    "shoulder": "uparm|upperarm|humerus|shldr|shoulder$|(?<!fore)(?<!low)(?<!lower)arm$",
    "elbow": "elbow|forearm|lowarm|lowerarm|radius",
    "wrist": "wrist|hand$",
    "neck": "neck",
    "head": "head$",
}


def named_side(name: str) -> int:
    """1 for a name that says left, -1 for right, otherwise 0."""
    words = _words(name)
    letters = "".join(words)
    if "left" in letters or "right" in letters:
        return ("left" in letters) - ("right" in letters)
    if "l" in words or "r" in words:
        return ("l" in words) - ("r" in words)
    # In one letter case, as in `lfemur` or `RSHIN`, only the part's name shows where the side ends.
    glued = words and any(re.match(pattern, words[-1][1:]) for pattern in _PARTS.values())
    return {"l": 1, "r": -1}.get(words[-1][0], 0) if glued else 0


def named_parts(name: str) -> set[str]:
    """The parts, such as "knee", that some rig calls by this name."""
    letters = "".join(word for word in _words(name) if word not in ("l", "r", "left", "right"))
    return {part for part, pattern in _PARTS.items() if re.search(pattern, letters)}


def _words(name: str) -> list[str]:
    """Lower-case words, without a namespace such as `rig:`."""
    return [word.lower() for word in _WORDS.findall(name.rpartition(":")[2])]
