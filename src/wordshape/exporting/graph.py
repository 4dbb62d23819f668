"""Write an ONNX graph as if it were arithmetic."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

_OPSETS = {"": 18, "com.microsoft": 1}


@dataclass(frozen=True)
class Value:
    """`x.op("Softmax", axis=-1)` applies any operator. Numbers and arrays become constants."""

    graph: "Graph"
    name: str

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.apply(kind, [self, *others], 1, **attributes)[0]

    def __add__(self, other: Any) -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.op("Div", other)

    def __matmul__(self, other: Any) -> "Value":
        return self.op("MatMul", other)

    def reshape(self, *shape: int) -> "Value":
        """0 keeps the size of that axis."""
        return self.op("Reshape", shape)

    def permute(self, *axes: int) -> "Value":
        return self.op("Transpose", perm=axes)

    def unsqueeze(self, *axes: int) -> "Value":
        return self.op("Unsqueeze", axes)

    def slice(self, axis: int, start: int, stop: int = 2**62) -> "Value":
        return self.op("Slice", [start], [stop], [axis])

    def split(self, parts: int, axis: int = -1) -> list["Value"]:
        return self.graph.apply("Split", [self], parts, axis=axis, num_outputs=parts)

    def pad(self, axis: int, before: int, after: int, fill: Any = 0.0) -> "Value":
        return self.op("Pad", [before, after], fill, [axis])

    def sum(self, *axes: int, keep: bool = False) -> "Value":
        return self.op("ReduceSum", axes, keepdims=int(keep))

    def to_float(self) -> "Value":
        return self.op("Cast", to=TensorProto.FLOAT)

    def size(self, axis: int) -> "Value":
        return self.op("Shape").op("Gather", axis)


@dataclass(eq=False)
class Graph:
    numbers: Iterator[int] = field(default_factory=count)
    """Shared with subgraphs, whose names must differ from these."""
    nodes: list[NodeProto] = field(default_factory=list)
    inputs: list[ValueInfoProto] = field(default_factory=list)
    constants: list[TensorProto] = field(default_factory=list)

    def floats(self, name: str, *shape: int | None) -> Value:
        """An input. None is any size."""
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return Value(self, name)

    def ints(self, name: str, rank: int) -> Value:
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, [None] * rank))
        return Value(self, name)

    def constant(self, value: Any) -> Value:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.constants.append(numpy_helper.from_array(array, self.name()))
        return Value(self, self.constants[-1].name)

    def name(self) -> str:
        return f"_{next(self.numbers)}"

    def apply(self, kind: str, inputs: list[Any], outputs: int, **attributes: Any) -> list[Value]:
        given = [(x if isinstance(x, Value) else self.constant(x)).name for x in inputs]
        names = [self.name() for _ in range(outputs)]
        self.nodes.append(helper.make_node(kind, given, names, **attributes))
        return [Value(self, name) for name in names]

    def proto(self, outputs: dict[str, Value]) -> GraphProto:
        copies = [helper.make_node("Identity", [v.name], [name]) for name, v in outputs.items()]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        nodes = [*self.nodes, *copies]
        return helper.make_graph(nodes, self.name(), self.inputs, results, self.constants)

    def finish(self, outputs: dict[str, Value]) -> bytes:
        """Outputs are named `out.NAME`, so that a state can come in and go out by one name."""
        graph = self.proto({f"out.{name}": value for name, value in outputs.items()})
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())
