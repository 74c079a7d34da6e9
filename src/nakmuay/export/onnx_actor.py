"""The actor as ONNX, from raw observations to actions, with what both mean in its metadata."""

import itertools
import json

from nakmuay.body.muscles import musculature
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.export.onnx_graph import Graph, Value
from nakmuay.policy.policy import INPUT_LIMIT, Policy

FORMAT = 1


def encode_onnx(policy: Policy) -> bytes:
    graph = Graph()
    observation = graph.input("observation", ["batch", len(policy.mean)])
    graph.output("action", ["batch", policy.actions], actor(policy, observation))
    return graph.encoded("actor", _metadata(policy))


def actor(policy: Policy, observation: Value) -> Value:
    """Actions (n, actions) for observations (n, size)."""
    *hidden, last = policy.actor.layers
    layer = ((observation - policy.mean) / policy.spread).clipped(-INPUT_LIMIT, INPUT_LIMIT)
    for weights, bias in hidden:
        layer = layer.apply("Gemm", weights, bias).apply("Elu")
    return layer.apply("Gemm", *last)


def _metadata(policy: Policy) -> dict[str, str]:
    starts = itertools.accumulate((block.size for block in policy.blocks), initial=0)
    lists = {
        "observation_layout": [
            {"name": block.name, "start": start, "size": block.size}
            for block, start in zip(policy.blocks, starts, strict=False)
        ],
        "buttons": policy.buttons,
        "actions": musculature(policy.body).names if policy.drive.direct else HINGE_NAMES,
    }
    plain = {"format": str(FORMAT), "body": policy.body, "tick_seconds": str(TICK_SECONDS)}
    return plain | {key: json.dumps(value) for key, value in lists.items()}
