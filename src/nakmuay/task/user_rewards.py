"""Reward terms that a user has written."""

import runpy
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats
from nakmuay.control.controller import Controller
from nakmuay.errors import InputError, require_choice

RewardTerm = Callable[[Controller], ArrayLike]
"""Called after every tick, and returns one number a world."""


def split_source(source: str) -> tuple[str, str]:
    """The file and the function in `rewards.py:my_term`."""
    file, _, function = source.rpartition(":")
    if not (file and function.isidentifier()):
        raise InputError(f"A reward term of your own is written as FILE.py:FUNCTION, not {source!r}.")
    return file, function


def load_term(source: str) -> RewardTerm:
    """Runs the file."""
    file, function = split_source(source)
    if not Path(file).is_file():
        raise InputError(f"There is no file {file}, which should define the reward term {function}.")
    defined = runpy.run_path(file)
    functions = [name for name, value in defined.items() if callable(value)]
    return defined[require_choice(f"function in {file}:", function, functions)]


def earned(name: str, term: RewardTerm, controller: Controller, counted: Floats) -> Floats:
    """The term's value (n,) in the worlds that are `counted`, and zero in the rest."""
    returned = np.asarray(term(controller))
    if returned.dtype.kind not in "biuf" or returned.shape != counted.shape:
        raise InputError(
            f"The reward term {name!r} must return numbers of shape {counted.shape}, one a world, "
            f"not {returned.dtype} of shape {returned.shape}."
        )
    values = np.where(counted, returned, 0.0)
    if not np.isfinite(values).all():
        raise InputError(f"The reward term {name!r} must be finite, but it holds NaN or infinity.")
    return values
