"""The tactician: a small network above the frozen fighter, which picks his next press or step."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.control.command import NO_BUTTON
from nakmuay.control.library import Library
from nakmuay.control.state import FOOTWORK_CLIP
from nakmuay.motion.technique import HEIGHT_NAMES
from nakmuay.policy.network import Network
from nakmuay.policy.policy import FIRST_BUTTON, Policy
from nakmuay.sparring.sight import STAY, STEPS, Choice, Sight, draw

DISTANCE_MARKS_M = (0.5, 0.65, 0.8, 0.95, 1.1, 1.25, 1.4, 1.55)
DUE_MARKS_SECONDS = (0.6, 0.4, 0.2, 0.0, -0.2, -0.4)
LIMBS = ("fist", "elbow", "knee", "shin", "instep", "sole")
TYPICAL = {"distance": 1.0, "speed": 0.5, "limbs": 0.25, "room": 1.5, "habit": 0.25, "work_rate": 30.0}
INPUT_LIMIT = 4.0


@dataclass(frozen=True)
class Repertoire:
    """The buttons that a tactician knows, by name, which fix its inputs and actions. See docs/sparring.md."""

    strikes: tuple[str, ...]
    defences: tuple[str, ...]

    @staticmethod
    def of(policy: Policy) -> "Repertoire":
        infos = [clip.info for clip in policy.clips[FIRST_BUTTON:]]
        return Repertoire(*(tuple(i.name for i in infos if bool(i.strike) == kind) for kind in (True, False)))

    @property
    def buttons(self) -> tuple[str, ...]:
        return self.strikes + self.defences

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """Each step, then each strike at each zone, then each defence."""
        aimed = (f"{name} {zone}" for name in self.strikes for zone in HEIGHT_NAMES)
        return (*STEPS, *aimed, *self.defences)

    @property
    def input_size(self) -> int:
        fixed = 7 + len(DISTANCE_MARKS_M) + 15 + len(LIMBS) + len(DUE_MARKS_SECONDS) + 10 + len(STEPS)
        return fixed + 3 * len(self.buttons)

    def inputs(self, sight: Sight) -> Floats:
        """(n, input_size), each of the order of 1."""
        own, other = self._clips(sight.library), self._clips(sight.opponents_library)
        striking = sight.opponents_library.strikes[sight.clip, None]
        blocks = [
            np.column_stack([sight.distance / TYPICAL["distance"] - 1, np.arctan2(*sight.place.T[::-1])]),
            np.column_stack([sight.velocity / TYPICAL["speed"], sight.turned]),
            np.column_stack([sight.staggering, sight.clip == FOOTWORK_CLIP]),
            _ramps(sight.distance, DISTANCE_MARKS_M),
            sight.limbs / TYPICAL["limbs"],
            (sight.opponents_library.limb[sight.clip, None] == np.array(LIMBS)) & striking,
            np.nan_to_num(_ramps(sight.due_seconds, DUE_MARKS_SECONDS)),
            (sight.clip[:, None] == other) & (other != NO_BUTTON),
            np.column_stack(
                [sight.own_velocity / TYPICAL["speed"], np.minimum(sight.room / TYPICAL["room"], 1) - 1]
            ),
            np.column_stack(
                [sight.own_seconds * (sight.own_clip >= FIRST_BUTTON), sight.own_clip == FOOTWORK_CLIP]
            ),
            np.column_stack([sight.work_rate / TYPICAL["work_rate"], sight.may_step]),
            sight.step[:, None] == np.arange(len(STEPS)),
            (sight.own_clip[:, None] == own) & (own != NO_BUTTON),
            sight.habits[:, own] / TYPICAL["habit"],
        ]
        return np.clip(np.concatenate(blocks, axis=1, dtype=np.float32), -INPUT_LIMIT, INPUT_LIMIT)

    def allowed(self, sight: Sight) -> Mask:
        """(n, actions). Staying always is."""
        allowed = sight.may_press[:, self._choices(sight.library).button]
        allowed[:, : len(STEPS)], allowed[:, STAY] = sight.may_step[:, None], True
        return allowed

    def choice(self, actions: Ints, library: Library) -> Choice:
        return Choice(*(column[actions] for column in vars(self._choices(library)).values()))

    def _clips(self, library: Library) -> Ints:
        """Of each button. A fighter who lacks one has `NO_BUTTON` for it."""
        clips = {info.name: clip for clip, info in enumerate(library.infos)}
        return np.array([clips.get(name, NO_BUTTON) for name in self.buttons], int)

    def _choices(self, library: Library) -> Choice:
        """What each action means."""
        zones, (strikes, defences) = len(HEIGHT_NAMES), np.split(self._clips(library), [len(self.strikes)])
        button = np.concatenate([np.full(len(STEPS), NO_BUTTON), np.repeat(strikes, zones), defences])
        number = np.arange(len(button))
        return Choice(button, (number - len(STEPS)) % zones, number * (number < len(STEPS)))


def _ramps(values: Floats, marks: tuple[float, ...]) -> Floats:
    return np.maximum(1 - np.abs((values[:, None] - marks) / (marks[1] - marks[0])), 0)


@dataclass(frozen=True)
class Tactics:
    repertoire: Repertoire
    actor: Network
    critic: Network
    recipe: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    steps: int = 0
    provenance: dict[str, Any] = field(default_factory=dict)

    def chances(self, sight: Sight) -> Floats:
        """Of each action (n, actions)."""
        logits = np.where(self.repertoire.allowed(sight), self.actor(self.repertoire.inputs(sight)), -np.inf)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=float)
        return weights / weights.sum(axis=1, keepdims=True)

    def forecast(self, sight: Sight) -> Floats:
        """The critic's value (n,): the reward that it expects a second, over the next few."""
        return self.critic(self.repertoire.inputs(sight))[:, 0]

    def choose(self, sight: Sight, random: np.random.Generator) -> Choice:
        """He draws his action, as in training. Always taking the likeliest, he would hardly ever strike."""
        return self.repertoire.choice(draw(self.chances(sight), random), sight.library)
