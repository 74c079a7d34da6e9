"""A policy: two networks, and everything else that is needed to run them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import Scene
from nakmuay.motion.clip import RISING, STANCE, Clip
from nakmuay.policy.drive import DriveSettings
from nakmuay.policy.network import Held, Network
from nakmuay.policy.settings import ControlSettings

INPUT_LIMIT = 8.0
FIRST_BUTTON = 2
"""A policy's clips are the stance, the footwork, then one for each button."""


@dataclass(frozen=True)
class Block:
    """A named run of the observation."""

    name: str
    size: int


@dataclass(frozen=True)
class Policy:
    body: str
    blocks: tuple[Block, ...]
    clips: tuple[Clip, ...]
    mean: Floats
    spread: Floats
    actor: Network
    critic: Network
    settings: ControlSettings = field(default_factory=ControlSettings)
    recipe: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    steps: int = 0
    drive: DriveSettings = field(default_factory=DriveSettings)
    skills: tuple[str, ...] = (STANCE,)
    """What it, or a policy that it started from, was trained on: stance, footwork, buttons, rising."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """The digests of the files that its run read, and its ancestors' recipes. See learn/provenance.py."""
    rising: Clip | None = None
    """The clip of getting up, if he can."""

    @property
    def actions(self) -> int:
        """One a hinge or, under direct drive, one a muscle."""
        return len(self.drive.action_regions(self.body))

    @property
    def scene(self) -> Scene:
        """The complete scene at 500 Hz, with the body that he was trained in."""
        drive, flows = self.drive, self.settings.flow is not None
        return Scene(
            self.body, strengths=drive.strengths, long_bag=flows, refitted_fibres=drive.refitted_fibres
        )

    @property
    def buttons(self) -> tuple[str, ...]:
        return tuple(clip.info.name for clip in self.clips[FIRST_BUTTON:])

    @property
    def dashes(self) -> bool:
        return not self.settings.flow or self.settings.flow.dashes

    def with_skills(self, *names: str) -> "Policy":
        """The same policy with these skills too, and without any whose clip it no longer has."""
        clips = [clip.info.name for clip in self.clips] + [RISING] * (self.rising is not None)
        return replace(self, skills=tuple(name for name in clips if name in (*self.skills, *names)))

    def normalise(self, observation: Floats) -> Floats:
        return np.clip((observation - self.mean) / self.spread, -INPUT_LIMIT, INPUT_LIMIT).astype(np.float32)

    def act(self, observation: Floats, held: Held | None = None) -> Floats:
        """Actions (n, actions) for observations (n, size), with no exploration noise."""
        return self.actor(self.normalise(observation), held)

    def forecast(self, observation: Floats) -> Floats:
        """The critic's value (n,): the reward it expects a tick, on average, over the next second or so."""
        return self.critic(self.normalise(observation))[:, 0]
