"""The actor as ONNX, from raw observations to actions, with what both mean in its metadata."""

import itertools
import json
from importlib.metadata import version

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from nakmuay.body.muscles import musculature
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.policy.policy import INPUT_LIMIT, Policy

FORMAT = 1
# The package's defaults are its newest, which runtimes take months to accept.
_OPSET, _IR_VERSION = 13, 7


def encode_onnx(policy: Policy) -> bytes:
    constants = {"mean": policy.mean, "spread": policy.spread, "low": -INPUT_LIMIT, "high": INPUT_LIMIT}
    nodes = [
        helper.make_node("Sub", ["observation", "mean"], ["centred"]),
        helper.make_node("Div", ["centred", "spread"], ["scaled"]),
        helper.make_node("Clip", ["scaled", "low", "high"], ["layer_0"]),
    ]
    for number, (weights, bias) in enumerate(policy.actor.layers, start=1):
        own = {f"weights_{number}": weights, f"bias_{number}": bias}
        constants |= own
        hidden = number < len(policy.actor.layers)
        total = f"sum_{number}" if hidden else "action"
        nodes.append(helper.make_node("Gemm", [f"layer_{number - 1}", *own], [total]))
        if hidden:
            nodes.append(helper.make_node("Elu", [total], [f"layer_{number}"]))
    graph = helper.make_graph(
        nodes,
        "actor",
        [helper.make_tensor_value_info("observation", TensorProto.FLOAT, ["batch", len(policy.mean)])],
        [helper.make_tensor_value_info("action", TensorProto.FLOAT, ["batch", policy.actions])],
        [numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in constants.items()],
    )
    model = helper.make_model(
        graph,
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="nakmuay export",
        producer_version=version("nakmuay"),
    )
    helper.set_model_props(model, _metadata(policy))
    return model.SerializeToString()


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
