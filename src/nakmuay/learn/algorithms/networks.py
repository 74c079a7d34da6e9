"""The networks in JAX, and the optimiser that they share."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import optax.contrib

from nakmuay.policy.network import Network

Params = Any
"""A list of (weights, bias)."""


def to_params(network: Network) -> Params:
    return [(jnp.asarray(weights), jnp.asarray(bias)) for weights, bias in network.layers]


def to_network(params: Params) -> Network:
    return Network(tuple((np.array(weights), np.array(bias)) for weights, bias in params))


def forward(params: Params, inputs: jax.Array) -> jax.Array:
    for weights, bias in params[:-1]:
        inputs = jax.nn.elu(inputs @ weights + bias)
    return inputs @ params[-1][0] + params[-1][1]


predict = jax.jit(forward)


def _muon_layers(params: Params) -> Any:
    hidden = [(optax.contrib.MuonDimensionNumbers(), None) for _ in params[:-1]]
    return [*hidden, (None, None)]


# Muon for the hidden layers' matrices and Adam for the rest, at a unit rate that `descend` scales.
OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0),
    optax.contrib.muon(
        1.0, ns_steps=4, beta=0.9, consistent_rms=0.2, muon_weight_dimension_numbers=_muon_layers
    ),
)


def descend(params: Params, state: Any, gradient: Params, rate: jax.Array | float) -> tuple[Params, Any]:
    updates, state = OPTIMISER.update(gradient, state, params)
    return jax.tree.map(lambda value, update: value + rate * update, params, updates), state
