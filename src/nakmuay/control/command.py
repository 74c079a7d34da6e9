"""What a person, a script or the coach asks of a fighter. It is the controller's only input."""

from dataclasses import dataclass

from nakmuay.arrays import Floats, Ints, Mask

NO_BUTTON = 0


@dataclass(frozen=True)
class Command:
    """Each field is one value for all the rows that it is given to, or one each. None changes nothing."""

    button: Ints | int | None = None
    """The clip of a technique. It takes the place of the press that waits; `NO_BUTTON` only forgets that."""
    height: Floats | float = 0.0
    """Of that technique's target, in metres."""
    on_prop: Mask | bool | None = None
    """Whether a prop hangs at that target or, without a button, at the latest technique's."""
    target: Floats | None = None
    """Moves the latest technique's target to this point in the world."""
    stick: Floats | None = None
    """Forward and left, in the unit disc. It stays where it is put."""
    turn: Floats | float | None = None
    """From -1, to his right, to 1."""
