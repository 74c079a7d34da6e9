"""The networks in JAX."""

import jax
import jax.numpy as jnp
import numpy as np

from nakmuay.policy.network import Network

Params = list[jax.Array]
"""A matrix (inputs + 1, outputs) for each layer. Its last row is the bias."""


def to_params(network: Network) -> Params:
    return jax.device_put([np.vstack(layer) for layer in network.layers])


def to_network(params: Params) -> Network:
    return Network(tuple((layer[:-1], layer[-1]) for layer in map(np.array, params)))


# `jax.nn.elu` takes three times as long on a CPU, and works out the exponential again for its slope.
@jax.custom_jvp
def _elu(x: jax.Array) -> jax.Array:
    return jnp.where(x > 0, x, jnp.exp(jnp.minimum(x, 0)) - 1)


_elu.defjvps(lambda change, y, _: change * (jnp.minimum(y, 0) + 1))


def forward(params: Params, inputs: jax.Array) -> jax.Array:
    for layer in params[:-1]:
        inputs = _elu(inputs @ layer[:-1] + layer[-1])
    return inputs @ params[-1][:-1] + params[-1][-1]


predict = jax.jit(forward)
