"""A sparring run's state, and the iteration that advances it."""

import dataclasses
import functools
import threading
from typing import Any

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.errors import InputError
from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.distributions import Categorical
from nakmuay.learn.algorithms.initial import random_network
from nakmuay.learn.algorithms.networks import predict
from nakmuay.learn.algorithms.rollout import Observation, Outcome, Rollout, collect
from nakmuay.learn.provenance import provenance
from nakmuay.learn.recipe import Sparring, recorded
from nakmuay.policy.container import network_from, network_tensors
from nakmuay.policy.file import load_policy
from nakmuay.sparring.blame import blamed
from nakmuay.sparring.file import load_tactics
from nakmuay.sparring.league import League
from nakmuay.sparring.sight import STEPS
from nakmuay.sparring.tactics import Repertoire, Tactics
from nakmuay.sparring.task import DECISION_SECONDS, SparringTask, Turn
from nakmuay.task.black_box import Wreck

_FIRST_STEPPING_LOGIT = 4.5
"""There are far more presses than steps. Drawing evenly from all, he would never get to walk."""
_WEANED_AFTER_SHARE, _WEANED_PAY = 2 / 3, 0.25
"""Late in a run `answered` shrinks. Having found his defences, he would throw them blindly to earn it."""


def starting_tactics(recipe: Sparring) -> Tactics:
    known, random = Repertoire.of(load_policy(recipe.fighter)), np.random.default_rng(recipe.seed)
    if recipe.start_tactics:
        start = load_tactics(recipe.start_tactics)
        if start.repertoire != known:
            raise InputError(f"{recipe.start_tactics} knows other buttons than {recipe.fighter} has.")
        actor, critic = start.actor, start.critic
    else:
        actor, critic = (
            random_network((known.input_size, *recipe.hidden, n), random) for n in (len(known.actions), 1)
        )
        actor.layers[-1][1][: len(STEPS)] = _FIRST_STEPPING_LOGIT
    return Tactics(known, actor, critic, recorded(recipe), recipe.seed, provenance=provenance(recipe))


class TacticsTrainer:
    fallback = None

    def __init__(self, recipe: Sparring, start: Tactics, threads: int = 0) -> None:
        self._recipe, self._start, self._config = recipe, start, recipe.ppo.for_learner()
        self._league = League(recipe.league, [load_tactics(name) for name in recipe.rivals])
        fighter = load_policy(recipe.fighter)
        self._task = SparringTask(
            fighter, self._league, recipe.league, recipe.ppo.rings, recipe.seed, threads
        )
        self._learner = ppo.Learner.of(start.actor, start.critic, 0, self._config.first_actor_rate)
        self._turns: list[Turn] = []
        self.steps = 0
        self.wrecks: list[Wreck] = []

    @property
    def policy(self) -> Tactics:
        actor, critic = self._learner.networks()
        return dataclasses.replace(self._start, actor=actor, critic=critic, steps=self.steps)

    @property
    def stage(self) -> str:
        return "dummy" if self._task.warming_up else "league"

    def solved(self) -> bool:
        return False

    def observe(self) -> Observation:
        return Observation(*self._task.observe())

    def step(self, actions: Ints) -> Outcome:
        self._turns.append(turn := self._task.step(actions))
        weights = dict(self._recipe.league.rewards)
        if self.steps >= _WEANED_AFTER_SHARE * self._recipe.total_steps:
            weights["answered"] *= _WEANED_PAY
        earned = sum(weight * turn.terms[name] for name, weight in weights.items())
        # The next episode is no better or worse for a fall in this one, so that too only cuts the record.
        cut = turn.fell | turn.timed_out
        return Outcome(np.asarray(earned) / DECISION_SECONDS, np.zeros_like(cut), cut, diverged=turn.diverged)

    def iterate(self, stop: threading.Event | None = None) -> dict[str, float]:
        recipe, league, random = self._recipe, self._league, self._task.random
        self._task.warming_up, self._turns = self.steps < recipe.league.dummy_steps, []
        if self.steps >= (len(league.past) + 1) * recipe.league.past_every_steps:
            league.admit(self.policy)
        kl, entropy = (
            float(np.interp(self.steps, (0, recipe.total_steps), ends))
            for ends in (recipe.ppo.kl, recipe.ppo.entropy)
        )
        choosing = Categorical(len(self._start.repertoire.actions), entropy)
        actor = functools.partial(predict, self._learner.actor.params)
        rollout = collect(self, actor, choosing, recipe.ppo.horizon, random)
        self._blame_falls(rollout)
        self._learner, losses = ppo.update(self._learner, rollout, self._config, choosing, kl, random)
        self.steps += rollout.rewards.size

        a_minute = 60 / DECISION_SECONDS
        means = {
            name: float(np.mean([turn.terms[name] for turn in self._turns])) for name in recipe.league.rewards
        }
        pressed = np.bincount(rollout.actions.ravel(), minlength=choosing.size) / rollout.actions.size
        strikes, defences = np.split(pressed[len(STEPS) :], [3 * len(self._start.repertoire.strikes)])
        return {
            "rating": league.rating,
            "reward": float(rollout.rewards.mean()),
            "falls_a_minute": a_minute * means["fell"],
            "strikes_a_minute": a_minute * float(strikes.sum()),
            "defences_a_minute": a_minute * float(defences.sum()),
            "diverged": int(rollout.diverged.sum()),
            **{f"a_minute/{name}": a_minute * mean for name, mean in means.items()},
            **{f"ppo/{name}": value for name, value in losses.items()},
        }

    def _blame_falls(self, rollout: Rollout) -> None:
        falls, begun = (np.array([turn.terms[name] for turn in self._turns]) for name in ("fell", "kicked"))
        known = self._start.repertoire
        striking = range(len(STEPS), len(known.actions) - len(known.defences))
        moved = blamed(falls, begun, np.isin(rollout.actions, striking), rollout.truncated)
        rollout.rewards[:] += self._recipe.league.rewards["fell"] * (moved - falls) / DECISION_SECONDS

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        (arrays, facts), league = self._task.snapshot(), self._league
        for number, past in enumerate(league.past):
            arrays |= network_tensors(f"past{number}", past.actor, np.float32)
        facts |= {"steps": self.steps, "past": len(league.past), "ratings": [league.rating, *league.ratings]}
        return arrays | self._learner.arrays(), facts

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None:
        self._learner, self.steps, start = self._learner.restored(arrays), facts["steps"], self._start
        self._task.restore(arrays, facts)
        sizes = start.repertoire.input_size, len(start.repertoire.actions)
        actors = (network_from(f"past{number}", arrays, *sizes) for number in range(facts["past"]))
        self._league.past = [dataclasses.replace(start, actor=actor) for actor in actors]
        self._league.rating, *self._league.ratings = facts["ratings"]
