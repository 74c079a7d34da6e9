"""Checks on what a caller gives the Gymnasium environments."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from gymnasium.vector import AutoresetMode

from nakmuay.arrays import Floats, Mask
from nakmuay.errors import InputError, require_choice
from nakmuay.policy.file import load_policy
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
    if isinstance(policy, str | Path | None):
        return load_policy(policy, body)
    if not isinstance(policy, Policy):
        raise InputError(f"policy must be a shipped name, a path or a Policy, not {policy!r}.")
    if body is not None:
        require_choice("body for this policy:", body, [policy.body])
    return policy


def require_reward_terms(terms: Mapping[str, RewardTerm]) -> dict[str, RewardTerm]:
    if not isinstance(terms, Mapping) or not all(map(callable, terms.values())):
        raise InputError("extra_rewards must map names to functions. Weights go in task={'rewards': ...}.")
    for name in terms:
        if not isinstance(name, str) or name.startswith("_") or name in WEIGHTS:
            raise InputError(f"An extra reward needs a new name that does not begin with _, not {name!r}.")
    return dict(terms)


def worlds_to_reset(options: Mapping[str, object] | None, count: int) -> Mask:
    if not isinstance(options, Mapping | None):
        raise InputError(f"options must be a dict, not {options!r}.")
    if not options:
        return np.ones(count, bool)
    for name in options:
        require_choice("option", name, ["reset_mask"])
    chosen = np.asarray(require_finite("reset_mask", options["reset_mask"], (count,)))
    if chosen.dtype != bool or not chosen.any():
        raise InputError("reset_mask must be booleans, of which at least one is True.")
    return chosen.astype(bool)
