"""Checks on what a caller gives the Gymnasium environments."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from gymnasium.vector import AutoresetMode

from nakmuay.arrays import Floats, Mask
from nakmuay.errors import InputError, require_choice, require_count
from nakmuay.policy.file import policy_for
from nakmuay.policy.policy import Policy
from nakmuay.task.rewards import WEIGHTS
from nakmuay.task.user_rewards import RewardTerm


def require_finite(what: str, value: object, shape: tuple[int, ...]) -> Floats:
    """Return `value` as an array if it is finite numbers of that shape."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of shape {shape}: {error}") from error
    if array.dtype.kind not in "biuf" or array.shape != shape:
        raise InputError(f"{what} must be numbers of shape {shape}, not {array.dtype} {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, but it holds NaN or infinity.")
    return array


def require_switch(what: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{what} must be True or False, not {value!r}.")
    return value


def require_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(require_choice("autoreset_mode", mode, [known.value for known in AutoresetMode]))


def require_policy(policy: str | Path | Policy | None, body: str | None) -> Policy:
    if not isinstance(policy, str | Path | Policy | None):
        raise InputError(f"policy must be a shipped name, a path or a Policy, not {policy!r}.")
    return policy_for(policy, body)


def require_reward_terms(terms: Mapping[str, RewardTerm]) -> dict[str, RewardTerm]:
    if not isinstance(terms, Mapping) or not all(map(callable, terms.values())):
        raise InputError("extra_rewards must map names to functions. Weights go in task={'rewards': ...}.")
    for name in terms:
        if not isinstance(name, str) or name.startswith("_") or name in WEIGHTS:
            raise InputError(f"An extra reward needs a new name that does not begin with _, not {name!r}.")
    return dict(terms)


def worlds_to_reset(options: Mapping[str, object] | None, count: int) -> Mask:
    """Options that mean nothing here are ignored, as in Gymnasium's own environments."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options must be a dict, not {options!r}.")
    if options is None or "reset_mask" not in options:
        return np.ones(count, bool)
    chosen = np.asarray(require_finite("reset_mask", options["reset_mask"], (count,)))
    if chosen.dtype != bool or not chosen.any():
        raise InputError("reset_mask must be booleans, of which at least one is True.")
    return chosen.astype(bool)


def seeds_of_worlds(seed: object, count: int) -> list[int | None]:
    """One a world, as Gymnasium deals them: a single seed counts upwards."""
    if seed is None:
        return [None] * count
    if not isinstance(seed, list | tuple | range | np.ndarray) or getattr(seed, "ndim", 1) != 1:
        return [require_count("seed", seed) + world for world in range(count)]
    if len(seed) != count:
        raise InputError(f"A list of seeds needs one for each of the {count} worlds, not {len(seed)}.")
    return [None if each is None else require_count("Each seed", each) for each in seed]
