"""The error that a user's mistake raises, and the checks that most inputs share."""

import difflib
import math
import reprlib
import sys
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np

from nakmuay.arrays import Floats

_SHORT = reprlib.Repr()
_SHORT.maxstring = 120


class InputError(ValueError):
    """A mistake in something a user supplied. The command line prints it without a traceback."""


def shown(value: object) -> str:
    """A user's value as a message quotes it: cut short if it is long."""
    if isinstance(value, int) and abs(value) >= 10**_SHORT.maxlong:
        return f"a number of about {math.log10(abs(value)) + 0.5:.0f} digits"
    return _SHORT.repr(value)


def require_choice(what: str, value: object, choices: Iterable[str]) -> str:
    """Return `value` if it is one of `choices`; otherwise raise an error that lists them."""
    choices = list(choices)
    if isinstance(value, str) and value in choices:
        return value
    close = difflib.get_close_matches(value if isinstance(value, str) else shown(value), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"Unknown {what} {shown(value)}.{hint} Choose from: {', '.join(choices) or '(none)'}.")


def require_number(what: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a float if it is a finite number from `low` to `high`."""
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise InputError(f"{what} is too large: it is {shown(value)}.")
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{what} must be a finite number, not {shown(value)}.")
    number = float(value)
    if not low <= number <= high:
        bounds = f"at least {low:.10g}" if high == math.inf else f"from {low:.10g} to {high:.10g}"
        raise InputError(f"{what} must be {bounds}, not {number:.10g}.")
    return number


def require_count(what: str, value: object, low: float = 0, high: float = math.inf) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{what} must be a whole number, not {shown(value)}.")
    require_number(what, value, low, high)
    return int(value)


def require_array(what: str, value: object, size: int) -> Floats:
    """Return `value` as an array if it is `size` finite numbers."""
    try:
        array = np.array(value, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be {size} numbers, not {shown(value)}.") from error
    if array.shape != (size,):
        raise InputError(f"{what} must be {size} numbers, not an array of shape {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, but it holds NaN or infinity.")
    return array
