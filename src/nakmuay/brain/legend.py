"""The rows and colours of the charts that the page's panel and the report share."""

from typing import Any

from nakmuay.body.look import GLOWS
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import SIDES
from nakmuay.brain.joints import JOINTS
from nakmuay.brain.muscles import muscle_groups, muscle_names
from nakmuay.brain.names import muscle_label

COLOURS = {
    "effort": ("#121724", "#553417", "#b5681a", "#f7b52c", "#fff3b8"),
    "activation": ("#2e2452", "#8a2360", "#e0303c", "#ff9420", "#fff2a0"),
    "response": ("#121724", "#14284a", "#2079cc", "#6fd3ff", "#ffffff"),
}
"""Evenly spaced, from none to the most."""
ACTIVATION_POWER = 0.5
"""Colour follows this power of the activation, since most of standing is done below 25 %."""


def chart_settings(body: str, lit_above: float) -> dict[str, Any]:
    """`ChartSettings` in web/src/manifest.ts. The muscles come limb by limb, in the order of the joints."""
    names = muscle_names(body)
    return {
        "joints": [
            {"name": name, "limb": _limb(name), "hinges": glow.hinges}
            for name, glow in zip(JOINTS, GLOWS, strict=True)
        ],
        "muscles": [
            {"name": muscle_label(names[index]), "limb": limb, "index": index}
            for limb in dict.fromkeys(map(_limb, JOINTS))
            for group in muscle_groups(body)
            if _limb(group.label) == limb
            for index in group.muscles
        ],
        "colours": COLOURS,
        "activation_power": ACTIVATION_POWER,
        "lit_above": lit_above,
        "tick_seconds": TICK_SECONDS,
    }


def _limb(joint: str) -> str:
    side, _, part = joint.partition(" ")
    if side not in SIDES:
        return "trunk"
    return f"{side} {'leg' if part in ('hip', 'knee', 'ankle', 'foot', 'toes') else 'arm'}"
