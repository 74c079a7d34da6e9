"""Proximal policy optimisation, with scheduled noise and a learning rate steered by the KL divergence."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.learn.algorithms.networks import (
    OPTIMISER,
    Params,
    descend,
    forward,
    predict,
    to_network,
    to_params,
)
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.algorithms.rollout import Rollout, advantages, standardise
from nakmuay.policy.network import Network
from nakmuay.policy.policy import Policy
from nakmuay.task.environment import HINTS

_RATE_BOUNDS, _RATE_STEP = (1e-6, 1e-2), 1.2
_LARGEST_LOG_RATIO = 3.0

_Costs = tuple[float, float, float, Floats]
"""The clip, the costs of acting and of changing his mind, and each action's weight in the lesson."""


class Learner(NamedTuple):
    """Everything that an update changes."""

    actor: Params
    critic: Params
    actor_optimiser: Any
    critic_optimiser: Any
    actor_rate: jax.Array

    @staticmethod
    def starting_from(policy: Policy, config: PpoConfig) -> "Learner":
        actor, critic = to_params(policy.actor), to_params(policy.critic)
        critic[0] = (jnp.pad(critic[0][0], ((0, HINTS), (0, 0))), critic[0][1])
        return Learner(
            actor, critic, OPTIMISER.init(actor), OPTIMISER.init(critic), jnp.float32(config.first_actor_rate)
        )

    def networks(self) -> tuple[Network, Network]:
        """The actor, and the critic without its hints, which are zero whenever no shove is under way."""
        (weights, bias), *deeper = self.critic
        return to_network(self.actor), to_network([(weights[:-HINTS], bias), *deeper])


NO_UPDATE: dict[str, float] = dict.fromkeys(("kl", "critic_loss", "actor_rate"), float("nan"))
"""The figures of an iteration that had nothing to learn from."""


class _Batch(NamedTuple):
    inputs: Any
    next_means: Any
    means: Any
    actions: Any
    advantages: Any
    returns: Any
    labels: Any


class Lesson(NamedTuple):
    """What a tutor would have done (ticks, worlds, actions), and how much that counts for each action."""

    labels: Floats
    weights: Floats


def noise_shape(config: PpoConfig, policy: Policy) -> Floats:
    """Each action's share of the exploration noise; zero for those that do not learn."""
    lower = ("legs", "lower_back")
    shares = [
        (1 if region in lower else config.upper_body_noise) * (region in config.regions)
        for region in policy.drive.action_regions(policy.body)
    ]
    return np.array(shares, np.float32)


def update(
    learner: Learner,
    rollout: Rollout,
    config: PpoConfig,
    spread: Floats,
    target_kl: float,
    random: np.random.Generator,
    lesson: Lesson | None = None,
) -> tuple[Learner, dict[str, float]]:
    """One PPO update. `spread` was each action's noise. With a `target_kl` of 0 only the critic learns.

    An update that leaves a weight infinite or NaN is dropped, since nothing could be learnt after it.
    """
    before = learner
    told = np.concatenate([rollout.inputs, rollout.hints], axis=-1)
    values = np.asarray(predict(learner.critic, told))[..., 0]
    # What follows a surprise says nothing about the actions before it, and would only add noise to them.
    cut = rollout.timed_out | rollout.surprised
    gains = advantages(rollout.rewards, values, rollout.fell, cut, config.gamma, config.gae_lambda)
    ended = (rollout.fell | rollout.timed_out)[..., None]
    next_means = np.where(ended, rollout.means, np.concatenate([rollout.means[1:], rollout.means[-1:]]))
    standardised = standardise(gains, rollout.situations)
    lesson = lesson or Lesson(rollout.means, 0 * spread)
    returns = gains + values[:-1]
    columns = (told[:-1], next_means, rollout.means, rollout.actions, standardised, returns, lesson.labels)
    batch = _Batch(*(jnp.asarray(column.reshape(gains.size, *column.shape[2:])) for column in columns))

    size, kl = gains.size // config.minibatches, 0.0
    epochs = [random.permutation(gains.size)[: size * config.minibatches] for _ in range(config.epochs)]
    minibatches = np.reshape(epochs, (-1, size))
    # The two networks learn side by side: products this small gain little from being split between cores.
    with ThreadPoolExecutor(1) as beside:
        fitting = beside.submit(_fit_critic, before, batch, minibatches, config.critic_rate)
        if target_kl > 0:
            costs = (config.clip, config.action_cost, config.smoothness_cost, lesson.weights)
            learner, kl = _improve_actor(learner, batch, minibatches, spread, costs, target_kl)
        critic, critic_optimiser, critic_loss = fitting.result()
    learner = learner._replace(critic=critic, critic_optimiser=critic_optimiser)
    finite = all(np.isfinite(leaf).all() for leaf in jax.tree.leaves((learner.actor, learner.critic)))
    learner = learner if finite else before
    return learner, {"kl": kl, "critic_loss": critic_loss, "actor_rate": float(learner.actor_rate)}


def _improve_actor(
    learner: Learner, batch: _Batch, minibatches: Ints, spread: Floats, costs: _Costs, target_kl: float
) -> tuple[Learner, float]:
    actor, optimiser, rate, kl = learner.actor, learner.actor_optimiser, learner.actor_rate, 0.0
    for rows in minibatches:
        actor, optimiser, kl = _actor_step(actor, optimiser, rate, batch, rows, spread, costs)
    rate = jnp.clip(rate * (_RATE_STEP if kl < target_kl else 1 / _RATE_STEP), *_RATE_BOUNDS)
    return learner._replace(actor=actor, actor_optimiser=optimiser, actor_rate=rate), float(kl)


def _fit_critic(learner: Learner, batch: _Batch, minibatches: Ints, rate: float) -> tuple[Params, Any, float]:
    critic, optimiser, loss = learner.critic, learner.critic_optimiser, 0.0
    for rows in minibatches:
        critic, optimiser, loss = _critic_step(critic, optimiser, rate, batch, rows)
    return critic, optimiser, float(loss)


@jax.jit
def _actor_step(
    actor: Params, optimiser: Any, rate: jax.Array, whole: _Batch, rows: Ints, spread: Floats, costs: _Costs
) -> tuple[Params, Any, jax.Array]:
    batch = _Batch(*(column[rows] for column in whole))
    clip, action_cost, smoothness_cost, teaching = costs
    learning = spread > 0

    def half_squared(difference: jax.Array) -> jax.Array:
        return 0.5 * jnp.square(difference * learning / jnp.maximum(spread, 1e-6)).sum(axis=1)

    def loss(actor: Params) -> tuple[jax.Array, jax.Array]:
        means = forward(actor, batch.inputs[:, :-HINTS])
        log_ratio = half_squared(batch.actions - batch.means) - half_squared(batch.actions - means)
        ratio = jnp.exp(jnp.minimum(log_ratio, _LARGEST_LOG_RATIO))
        gain = jnp.minimum(ratio * batch.advantages, jnp.clip(ratio, 1 - clip, 1 + clip) * batch.advantages)
        cost = action_cost * jnp.square(means) + smoothness_cost * jnp.square(means - batch.next_means)
        cost += teaching * jnp.square(means - batch.labels)
        return (cost * learning).sum(axis=1).mean() - gain.mean(), half_squared(means - batch.means).mean()

    gradient, kl = jax.grad(loss, has_aux=True)(actor)
    return *descend(actor, optimiser, gradient, rate), kl


@jax.jit
def _critic_step(
    critic: Params, optimiser: Any, rate: float, whole: _Batch, rows: Ints
) -> tuple[Params, Any, jax.Array]:
    def loss(critic: Params) -> jax.Array:
        return jnp.square(forward(critic, whole.inputs[rows])[:, 0] - whole.returns[rows]).mean()

    value, gradient = jax.value_and_grad(loss)(critic)
    return *descend(critic, optimiser, gradient, rate), value
