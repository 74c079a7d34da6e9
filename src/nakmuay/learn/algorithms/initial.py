"""The weights that a network starts with. It does not import JAX."""

import itertools
from collections.abc import Sequence

import numpy as np

from nakmuay.policy.network import Network


def random_network(sizes: Sequence[int], random: np.random.Generator) -> Network:
    """Layers of these sizes, from the inputs to the outputs, which start near zero."""
    weights = [random.normal(0, rows**-0.5, (rows, columns)) for rows, columns in itertools.pairwise(sizes)]
    weights[-1] *= 0.01
    return Network(tuple((w.astype(np.float32), np.zeros(w.shape[1], np.float32)) for w in weights))
