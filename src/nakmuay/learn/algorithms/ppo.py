"""Proximal policy optimisation, with a learning rate steered by the KL divergence. It knows no task."""

import functools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.learn.algorithms.distributions import Distribution, masked
from nakmuay.learn.algorithms.initial import random_network
from nakmuay.learn.algorithms.networks import Params, forward, predict
from nakmuay.learn.algorithms.optimiser import Fit, descend
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.algorithms.rollout import Environment, Rollout, advantages, collect, standardise
from nakmuay.policy.network import Network

_RATE_BOUNDS, _LARGEST_RATE_STEP = (1e-6, 1e-2), 1.5
_LARGEST_LOG_RATIO = 3.0
# The actor's gradient is mostly noise, and the critic's is not.
_ACTOR_POWER, _ACTOR_MOMENTUM = 0.5, 0.9
_CRITIC_POWER, _CRITIC_MOMENTUM = 0.75, 0.7


class Learner(NamedTuple):
    """Everything that an update changes."""

    actor: Fit
    critic: Fit
    actor_rate: Floats

    @staticmethod
    def of(actor: Network, critic: Network, hints: int, rate: float) -> "Learner":
        """The critic gains inputs for `hints`, which start with no influence."""
        (weights, bias), *deeper = critic.layers
        critic = Network(((np.pad(weights, ((0, hints), (0, 0))), bias), *deeper))
        return Learner(Fit.of(actor), Fit.of(critic), np.array(rate, np.float32))

    def networks(self) -> tuple[Network, Network]:
        """The actor, and the critic as it is when its hints are zero."""
        actor, ((weights, bias), *deeper) = self.actor.network, self.critic.network.layers
        return actor, Network(((weights[: len(actor.layers[0][0])], bias), *deeper))

    def arrays(self) -> dict[str, Floats]:
        """For a checkpoint."""
        return {
            "learner." + jax.tree_util.keystr(path, simple=True, separator="."): np.asarray(leaf)
            for path, leaf in jax.tree.leaves_with_path(self)
        }

    def restored(self, arrays: dict[str, Floats]) -> "Learner":
        """The learner of the same shape whose `arrays` these are."""
        own = self.arrays()
        if "learner.0" in arrays:
            arrays = own | _from_format_1(arrays, [name for name in own if ".params." in name])
        leaves = [arrays[name].reshape(leaf.shape) for name, leaf in own.items()]
        return jax.tree.unflatten(jax.tree.structure(self), leaves)


def _from_format_1(arrays: dict[str, Floats], layers: list[str]) -> dict[str, Floats]:
    """Its numbered arrays are weights and biases, then another optimiser's state, and last the rate."""
    old = [arrays[f"learner.{index}"] for index in range(sum(name.startswith("learner.") for name in arrays))]
    named = {name: np.vstack(old[2 * index : 2 * index + 2]) for index, name in enumerate(layers)}
    return named | {"learner.actor_rate": old[-1]}


class _Batch(NamedTuple):
    inputs: Any
    allowed: Any
    outputs: Any
    next_outputs: Any
    labels: Any
    actions: Any
    advantages: Any


def train(
    environment: Environment,
    distribution: Distribution,
    steps: int,
    config: PpoConfig | None = None,
    hidden: Sequence[int] = (64, 64),
    seed: int = 0,
) -> Iterator[tuple[Network, dict[str, float]]]:
    """Train fresh networks for `steps`, over all worlds. Yields the actor and figures after each batch."""
    config, random, first = config or PpoConfig(), np.random.default_rng(seed), environment.observe()
    size, hints = np.shape(first.inputs)[1], 0 if first.hints is None else np.shape(first.hints)[1]
    actor, critic = (random_network((size, *hidden, outputs), random) for outputs in (distribution.size, 1))
    learner, done = Learner.of(actor, critic, hints, config.first_actor_rate), 0
    while done < steps:
        act = functools.partial(predict, learner.actor.params)
        rollout = collect(environment, act, distribution, config.horizon, random)
        target_kl = float(np.interp(done, (0, steps), config.kl))
        learner, figures = update(learner, rollout, config, distribution, target_kl, random)
        done += rollout.rewards.size
        yield learner.actor.network, {"steps": done, "reward": float(rollout.rewards.mean())} | figures


def update(
    learner: Learner,
    gathered: Rollout,
    config: PpoConfig,
    distribution: Distribution,
    target_kl: float,
    random: np.random.Generator,
) -> tuple[Learner, dict[str, float]]:
    """Learn from a rollout that `distribution` acted in. With a `target_kl` of 0 only the critic learns.

    An update that leaves a weight infinite or NaN is dropped, since nothing could be learnt after it.
    """
    rollout = gathered.sound()
    if rollout is None:
        return learner, dict.fromkeys(("kl", "critic_loss", "actor_rate"), float("nan"))
    told = np.concatenate([rollout.inputs, rollout.hints], axis=-1)
    values = np.asarray(predict(learner.critic.params, told))[..., 0]
    # What follows a surprise says nothing about the actions before it, and would only add noise to them.
    cut = rollout.truncated | rollout.surprised
    gains = advantages(rollout.rewards, values, rollout.terminated, cut, config.gamma, config.gae_lambda)

    # The two networks learn side by side: products this small gain little from being split between cores.
    with ThreadPoolExecutor(1) as beside:
        own_random = np.random.default_rng(random.integers(2**63))
        returns = _rows(gains + values[:-1])
        fitting = beside.submit(_fit_critic, learner.critic, _rows(told[:-1]), returns, config, own_random)
        actor, rate, kl = learner.actor, learner.actor_rate, 0.0
        if target_kl > 0:
            actor, kl = _improve_actor(learner, _batch(rollout, gains), config, distribution, random)
            # Rounding can leave a tiny divergence below zero.
            change = np.clip((target_kl / max(kl, 1e-12)) ** 0.25, 1 / _LARGEST_RATE_STEP, _LARGEST_RATE_STEP)
            rate = np.array(np.clip(rate * change, *_RATE_BOUNDS), np.float32)
        critic, critic_loss = fitting.result()
    if all(np.isfinite(array).all() for array in (*actor.params, *critic.params, rate)):
        learner = Learner(actor, critic, rate)
    return learner, {"kl": kl, "critic_loss": critic_loss, "actor_rate": float(learner.actor_rate)}


def _rows(column: Floats) -> Floats:
    return column.reshape(-1, *column.shape[2:])


def _minibatches(rows: int, epochs: int, count: int, random: np.random.Generator) -> Ints:
    size = max(1, rows // count)
    return np.reshape([random.permutation(rows)[: size * count] for _ in range(epochs)], (-1, size))


def _batch(rollout: Rollout, gains: Floats) -> _Batch:
    outputs, ended = rollout.outputs, (rollout.terminated | rollout.truncated)[..., None]
    batch = _Batch(
        inputs=rollout.inputs[:-1],
        allowed=rollout.allowed,
        outputs=outputs,
        next_outputs=np.where(ended, outputs, np.concatenate([outputs[1:], outputs[-1:]])),
        labels=outputs if rollout.labels is None else rollout.labels,
        actions=rollout.actions,
        advantages=standardise(gains, rollout.situations),
    )
    return jax.tree.map(_rows, batch)


def _improve_actor(
    learner: Learner,
    batch: _Batch,
    config: PpoConfig,
    distribution: Distribution,
    random: np.random.Generator,
) -> tuple[Fit, float]:
    fit, kl = learner.actor.shown(batch.inputs, _ACTOR_POWER, random, distribution.sensitivity), 0.0
    state, fixed = (fit.params, fit.momentum), jax.device_put((fit.preconditioners, batch, distribution))
    for rows in _minibatches(len(batch.inputs), config.epochs, config.minibatches, random):
        state, kl = _actor_step(*state, *fixed, rows, learner.actor_rate, config.clip)
    return fit._replace(params=state[0], momentum=state[1]), float(kl)


def _fit_critic(
    fit: Fit, inputs: Floats, returns: Floats, config: PpoConfig, random: np.random.Generator
) -> tuple[Fit, float]:
    """One epoch: with more, it fits the batch better and the next one worse."""
    fit, loss = fit.shown(inputs, _CRITIC_POWER, random), 0.0
    state = fit.params, fit.momentum
    for rows in _minibatches(len(inputs), 1, config.minibatches, random):
        state, loss = _critic_step(
            *state, fit.preconditioners, inputs[rows], returns[rows], config.critic_rate
        )
    return fit._replace(params=state[0], momentum=state[1]), float(loss)


@jax.jit
def _actor_step(
    params: Params,
    momentum: Params,
    preconditioners: Any,
    whole: _Batch,
    distribution: Distribution,
    rows: Ints,
    rate: jax.Array,
    clip: float,
) -> tuple[tuple[Params, Params], jax.Array]:
    batch = jax.tree.map(lambda column: column[rows], whole)
    before = distribution.log_probability(batch.outputs, batch.actions)

    def loss(params: Params) -> tuple[jax.Array, jax.Array]:
        outputs = masked(forward(params, batch.inputs), batch.allowed)
        log_ratio = distribution.log_probability(outputs, batch.actions) - before
        ratio = jnp.exp(jnp.minimum(log_ratio, _LARGEST_LOG_RATIO))
        gain = jnp.minimum(ratio * batch.advantages, jnp.clip(ratio, 1 - clip, 1 + clip) * batch.advantages)
        cost = distribution.cost(outputs, batch.next_outputs, batch.labels)
        return (cost - gain).mean(), distribution.divergence(batch.outputs, outputs).mean()

    gradient, kl = jax.grad(loss, has_aux=True)(params)
    return descend(params, momentum, preconditioners, gradient, rate, _ACTOR_MOMENTUM), kl


@jax.jit
def _critic_step(
    params: Params, momentum: Params, preconditioners: Any, inputs: jax.Array, returns: jax.Array, rate: float
) -> tuple[tuple[Params, Params], jax.Array]:
    def loss(params: Params) -> jax.Array:
        return jnp.square(forward(params, inputs)[:, 0] - returns).mean()

    value, gradient = jax.value_and_grad(loss)(params)
    return descend(params, momentum, preconditioners, gradient, rate, _CRITIC_MOMENTUM), value
