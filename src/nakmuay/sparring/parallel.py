"""A bout as a PettingZoo parallel environment, in which each agent is a tactician."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from pettingzoo import ParallelEnv

from nakmuay.body.ring import CORNERS, Ring
from nakmuay.errors import InputError, require_count
from nakmuay.handle import ONLY_WORLD
from nakmuay.physics.single import SingleWorld
from nakmuay.policy.file import PolicySource, policy_for
from nakmuay.sparring.contest import Contest
from nakmuay.sparring.pair import Pair
from nakmuay.sparring.referee import ROUND_SECONDS
from nakmuay.sparring.rewards import WEIGHTS, Purse
from nakmuay.sparring.sight import STAY
from nakmuay.sparring.tactics import INPUT_LIMIT, Repertoire

ByAgent = dict[str, Any]


class SparringEnv(ParallelEnv):
    """An episode is a refereed bout at 500 Hz, and a step is 0.1 s. See docs/sparring.md."""

    metadata: ClassVar[dict[str, Any]] = {"name": "nakmuay_sparring_v0", "render_modes": []}  # pyright: ignore[reportIncompatibleVariableOverride]
    render_mode = None

    def __init__(
        self,
        rounds: int = 1,
        round_seconds: float = ROUND_SECONDS,
        policy: PolicySource = None,
        body: str | None = None,
    ) -> None:
        fighter = policy_for(policy, body)
        self._world = SingleWorld(Ring(fighter.scene, fighter.scene).compile())
        self.model, self.data = self._world.model, self._world.data
        self._pair = Pair(self._world, fighter, fighter)
        self._contest = Contest(self._pair, (None, None), require_count("rounds", rounds, 1), round_seconds)
        self._purse, self._repertoire = Purse(self._pair), Repertoire.of(fighter)
        self._random = np.random.default_rng()
        self.action_names = self._repertoire.actions
        self.possible_agents, self.agents = list(CORNERS), []
        self.action_spaces = {agent: gymnasium.spaces.Discrete(len(self.action_names)) for agent in CORNERS}
        self.observation_spaces = {
            agent: gymnasium.spaces.Dict(
                observation=gymnasium.spaces.Box(-INPUT_LIMIT, INPUT_LIMIT, (self._repertoire.input_size,)),
                action_mask=gymnasium.spaces.Box(0, 1, (len(self.action_names),), np.int8),
            )
            for agent in CORNERS
        }

    def observation_space(self, agent: str) -> gymnasium.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._random = np.random.default_rng(require_count("seed", seed))
        self._contest.reset(self._random)
        self._purse.reset(ONLY_WORLD)
        self.agents = list(CORNERS)
        return self._observe(), {agent: {} for agent in CORNERS}

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """An action that the mask forbids counts as `stay`."""
        if not self.agents:
            raise InputError("There is no bout under way. Call reset() first.")
        if set(actions) != set(CORNERS):
            raise InputError(f"Give an action for each of {' and '.join(CORNERS)}, not for {list(actions)}.")
        given = [np.asarray(actions[agent]).tolist() for agent in CORNERS]
        given = [require_count("An action", action, 0, len(self.action_names) - 1) for action in given]
        for action, allowed, side, own in zip(
            given, self._allowed, self._pair.sides, self._pair.arena.controllers, strict=True
        ):
            taken = np.array([action if allowed[action] else STAY])
            side.carry_out(ONLY_WORLD, self._repertoire.choice(taken, own.library))
        self._contest.play_to_next_decision()

        terms, referee = self._purse.settle(), self._contest.referees[0]
        paid = {
            agent: {name: WEIGHTS[name] * float(term[fighter, 0]) for name, term in terms.items()}
            for fighter, agent in enumerate(CORNERS)
        }
        score = referee.score if self._contest.over else None
        timed_out = bool(score and score.ending == "decision")
        self.agents = [] if score else self.agents
        return (
            self._observe(),
            {agent: sum(own.values()) for agent, own in paid.items()},
            dict.fromkeys(CORNERS, bool(score) and not timed_out),
            dict.fromkeys(CORNERS, timed_out),
            {agent: {"terms": own, "phase": referee.phase, "score": score} for agent, own in paid.items()},
        )

    def _observe(self) -> ByAgent:
        sights = [side.sight() for side in self._pair.sides]
        staying = np.arange(len(self.action_names)) == STAY
        fighting = self._contest.fighting[0]
        self._allowed = [self._repertoire.allowed(sight)[0] if fighting else staying for sight in sights]
        return {
            agent: {"observation": self._repertoire.inputs(sight)[0], "action_mask": allowed.astype(np.int8)}
            for agent, sight, allowed in zip(CORNERS, sights, self._allowed, strict=True)
        }


parallel_env = SparringEnv
