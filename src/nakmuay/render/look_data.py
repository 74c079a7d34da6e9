"""The robot's look as plain data, for the view in web/src/view."""

import dataclasses
from typing import Any

from nakmuay.body import look


def look_data(bare: bool) -> dict[str, Any]:
    """A `bare` robot is bones inside a see-through shell, which leaves room to draw his muscles."""
    parts, shell = (look.BARE_PARTS, look.SHELL_PARTS) if bare else (look.PARTS, ())
    tables = {"materials": look.MATERIALS, "parts": parts, "shell": shell, "glows": look.GLOWS}
    plain = {name: [dataclasses.asdict(row) for row in rows] for name, rows in tables.items()}
    return plain | {"glow_colour": look.GLOW_COLOUR, "blue_colours": look.BLUE_COLOURS}
