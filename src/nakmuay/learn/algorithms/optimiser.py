"""The optimiser of every network: momentum, preconditioned layer by layer as in K-FAC.

A layer's inputs are strongly correlated, and so are its outputs' effects, so a plain gradient moves mostly
along a few directions. Here it is multiplied on each side by a negative power of that side's covariance.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.learn.algorithms.networks import Params, to_network, to_params
from nakmuay.policy.network import Network

# Covariances change slowly and cost as much as several steps, so most batches reuse the last ones.
_REFRESH_EVERY_BATCHES, _REFRESH_ROWS, _COVARIANCE_MEMORY = 4, 2048, 0.8
# As a share of the mean variance. It keeps inputs that hardly move from being amplified without bound.
_DAMPING = 0.03
_OUTPUT_POWER = 0.5
# Of each layer's step, at a learning rate of 1. Adam's steps are about this size, so its rates carry over.
_STEP_RMS = 0.2


class Fit(NamedTuple):
    """A network that is being trained, and all that the optimiser remembers about it."""

    params: Params
    momentum: Params
    covariances: list[tuple[Floats, Floats]]
    """For each layer: of its inputs, and of how its outputs move the network's."""
    preconditioners: list[tuple[Floats, Floats]]
    batches: Floats
    """How many it has been shown."""

    @staticmethod
    def of(network: Network) -> "Fit":
        shapes = [(len(weights) + 1, len(bias)) for weights, bias in network.layers]
        zeros = [(np.zeros((a, a), np.float32), np.zeros((b, b), np.float32)) for a, b in shapes]
        momentum = jax.device_put([np.zeros(shape, np.float32) for shape in shapes])
        return Fit(to_params(network), momentum, zeros, zeros, np.zeros((), np.int32))

    @property
    def network(self) -> Network:
        return to_network(self.params)

    def shown(
        self, inputs: Floats, power: float, random: np.random.Generator, sensitivity: Floats | float = 1.0
    ) -> "Fit":
        """Call this before the steps on each new batch of `inputs`.

        A `power` of 0.5 whitens the inputs, and 1 gives Newton's step, which suits targets with little noise.
        `sensitivity` is how much a change in each of the network's outputs matters.
        """
        batches = int(self.batches) + 1
        fit, early = self._replace(batches=np.array(batches, np.int32)), batches <= _REFRESH_EVERY_BATCHES
        if not early and batches % _REFRESH_EVERY_BATCHES:
            return fit
        rows = inputs[random.permutation(len(inputs))[:_REFRESH_ROWS]].astype(np.float32)
        probe = random.standard_normal((len(rows), self.params[-1].shape[1]), np.float32) * sensitivity
        kept = 0.3 if early else _COVARIANCE_MEMORY
        covariances = jax.tree.map(
            lambda old, new: kept * np.asarray(old) + (1 - kept) * new,
            self.covariances,
            _covariances(self.network, rows, probe),
        )
        inverses = [(_inverse_power(a, power), _inverse_power(b, _OUTPUT_POWER)) for a, b in covariances]
        return fit._replace(covariances=covariances, preconditioners=jax.device_put(inverses))


def descend(
    params: Params,
    momentum: Params,
    preconditioners: list[tuple[Floats, Floats]],
    gradient: Params,
    rate: jax.Array | float,
    decay: float,
) -> tuple[Params, Params]:
    """The weights and the momentum after one step. The momentum keeps `decay` of itself."""
    norm = jnp.maximum(jnp.sqrt(sum(jnp.square(layer).sum() for layer in gradient)), 1)
    stepped = []
    for layer, velocity, (left, right), slope in zip(
        params, momentum, preconditioners, gradient, strict=True
    ):
        velocity = decay * velocity + (1 - decay) * slope / norm
        # A weight that has never had a gradient stays exactly as it is, whatever rounding says.
        step = (left @ (decay * velocity + (1 - decay) * slope / norm) @ right) * (velocity != 0)
        size = jnp.sqrt(jnp.square(step).mean() + 1e-30)
        stepped.append((layer - rate * _STEP_RMS / size * step, velocity))
    return [layer for layer, _ in stepped], [velocity for _, velocity in stepped]


def _covariances(network: Network, inputs: Floats, probe: Floats) -> list[tuple[Floats, Floats]]:
    """Passes `probe`, a random change of the outputs, back through the network."""
    seen, found = [inputs, *network.activations(inputs)[:-1]], []
    for below, (weights, _) in zip(reversed(seen), reversed(network.layers), strict=True):
        with_bias = np.pad(below, ((0, 0), (0, 1)), constant_values=1)
        found.append((with_bias.T @ with_bias / len(inputs), probe.T @ probe / len(inputs)))
        if below is not inputs:
            probe = probe @ weights.T * (np.minimum(below, 0) + 1)
    return found[::-1]


def _inverse_power(covariance: Floats, power: float) -> Floats:
    variances, directions = np.linalg.eigh(covariance / (covariance.diagonal().mean() + 1e-30))
    return (directions * (np.maximum(variances, 0) + _DAMPING) ** -power) @ directions.T
