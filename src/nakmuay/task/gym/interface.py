"""The spaces: `Fighter`'s own observations and actions, unless a learner asks for easier ones."""

import typing
from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import Region
from nakmuay.errors import InputError, require_choice, require_number
from nakmuay.policy.policy import INPUT_LIMIT, Policy
from nakmuay.task.gym.arguments import require_finite, require_switch

REGIONS: tuple[str, ...] = typing.get_args(Region)

# Only a world that is blowing up comes near this.
_RAW_LIMIT = 1000.0


class Interface:
    """Converts between `Fighter`'s observations and actions and an environment's."""

    def __init__(
        self, policy: Policy, normalise: bool, regions: Sequence[str], action_limit: float | None
    ) -> None:
        self.policy, self.normalises = policy, require_switch("normalise", normalise)
        widest = policy.settings.action_limit
        self.action_limit = require_number(
            "action_limit", widest if action_limit is None else action_limit, 0.01, widest
        )
        self.columns = _columns(policy, regions)
        """Where each of the environment's actions lies among `Fighter`'s."""

    def observation_space(self) -> Box:
        limit = INPUT_LIMIT if self.normalises else _RAW_LIMIT
        return Box(-limit, limit, self.policy.mean.shape, np.float32)

    def action_space(self) -> Box:
        return Box(-self.action_limit, self.action_limit, self.columns.shape, np.float32)

    def observation(self, raw: Floats) -> Floats:
        """`Fighter.observation` (or a batch of them), as the environment gives it."""
        if np.shape(raw)[-1:] != self.policy.mean.shape:
            raise InputError(
                f"The environment's policy observes {len(self.policy.mean)} numbers, not {np.shape(raw)}. "
                "Give Fighter the same policy."
            )
        return self.policy.normalise(raw) if self.normalises else np.clip(raw, -_RAW_LIMIT, _RAW_LIMIT)

    def action(self, action: ArrayLike, batch: tuple[int, ...] = ()) -> Floats:
        """An action of the environment's (or a `batch` of them), as `Fighter.step` takes it."""
        given = require_finite("action", action, (*batch, len(self.columns)))
        whole = np.zeros((*batch, self.policy.actions))
        whole[..., self.columns] = np.clip(given, -self.action_limit, self.action_limit)
        return whole


def _columns(policy: Policy, regions: Sequence[str]) -> Ints:
    if not isinstance(regions, list | tuple):
        raise InputError(f"regions must list some of {', '.join(REGIONS)}, not {regions!r}.")
    worked = policy.drive.action_regions(policy.body)
    columns = np.flatnonzero(np.isin(worked, [require_choice("region", name, REGIONS) for name in regions]))
    if not columns.size:
        raise InputError(f"regions needs at least one of: {', '.join(dict.fromkeys(worked))}.")
    return columns
