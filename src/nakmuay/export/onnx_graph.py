"""Writes an ONNX graph from ordinary arithmetic: `a + b` on its values adds a node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

# The package's defaults are its newest, which runtimes take months to accept.
_OPSET, _IR_VERSION = 13, 7

Shape = Sequence[int | str]


class Graph:
    """It computes in float32. Constants of whole numbers stay whole, for use as indices."""

    def __init__(self) -> None:
        self._nodes, self._constants, self._inputs, self._outputs = [], [], [], []

    def input(self, name: str, shape: Shape, kind: type = np.float32) -> "Value":
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return Value(self, name)

    def output(self, name: str, shape: Shape, value: "Value") -> None:
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> "Value":
        names = [self._name(operand) for operand in operands]
        result = Value(self, f"{operator.lower()}_{len(self._nodes)}")
        self._nodes.append(helper.make_node(operator, names, [result.name], **attributes))
        return result

    def joined(self, *values: "Value") -> "Value":
        """All their numbers in one vector."""
        return self.apply("Concat", *(value.reshape(-1) for value in values), axis=0)

    def encoded(self, name: str, metadata: Mapping[str, str]) -> bytes:
        model = helper.make_model(
            helper.make_graph(self._nodes, name, self._inputs, self._outputs, self._constants),
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid("", _OPSET)],
            producer_name="nakmuay export",
            producer_version=version("nakmuay"),
        )
        helper.set_model_props(model, dict(metadata))
        return model.SerializeToString()

    def _name(self, operand: Any) -> str:
        if isinstance(operand, Value):
            return operand.name
        array, name = np.asarray(operand), f"constant_{len(self._constants)}"
        kind = np.int64 if array.dtype.kind == "i" else np.float32
        self._constants.append(numpy_helper.from_array(array.astype(kind), name))
        return name


@dataclass(frozen=True)
class Value:
    graph: Graph
    name: str

    def apply(self, operator: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.apply(operator, self, *others, **attributes)

    def __add__(self, other: Any) -> "Value":
        return self.apply("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.apply("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.apply("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.apply("Div", other)

    def __matmul__(self, other: Any) -> "Value":
        return self.apply("MatMul", other)

    def __getitem__(self, index: Any) -> "Value":
        """Along the first axis."""
        return self.apply("Gather", np.r_[index] if isinstance(index, slice) else index)

    def above(self, other: Any) -> "Value":
        """1 where it is greater, and 0 elsewhere."""
        return self.apply("Greater", other).as_float()

    def as_float(self) -> "Value":
        return self.apply("Cast", to=TensorProto.FLOAT)

    def reshape(self, *shape: int) -> "Value":
        return self.apply("Reshape", shape)

    def clipped(self, low: float, high: float) -> "Value":
        return self.apply("Clip", float(low), float(high))

    def length(self) -> "Value":
        return self.apply("ReduceL2", keepdims=0)
