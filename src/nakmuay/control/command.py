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
    """Whether the waiting press is at something solid. Without `button` or `at`, the latest technique is."""
    at: Floats | None = None
    """Where in the world the waiting press is aimed, in place of `height`. NaN is at its usual target."""
    hold: Mask | bool | None = None
    """Whether that defence is to be held. Without a button, False lets go of it."""
    target: Floats | None = None
    """Moves the latest technique's target to this point in the world."""
    get_up: Mask | bool | None = None
    """Whether he gets up whenever he is down. It stays as it is put."""
    stick: Floats | None = None
    """Forward and left, in the unit disc. It stays where it is put."""
    turn: Floats | float | None = None
    """From -1, to his right, to 1."""
