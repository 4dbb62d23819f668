"""The layers of `wordshape.nn`, as ONNX operators over stored weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Arrays, section
from wordshape.exporting.graph import Graph, Value
from wordshape.text.symbols import PADDING

Matrix = NDArray[Any]

SMALLEST_QUANTIZED = 12_288
"""Smaller matrices gain nothing from int8."""
# Without VNNI, x86 adds two products of bytes in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_RANGE = 63


@dataclass(frozen=True)
class Layer:
    """The weights under one prefix. `layer / "name"` is a part, and `layer(x)` a linear map."""

    arrays: Arrays

    def __truediv__(self, name: str | int) -> "Layer":
        return Layer(section(str(name), self.arrays))

    def __getitem__(self, name: str) -> Matrix:
        return self.arrays[name]

    def __call__(self, x: Value) -> Value:
        return linear(x, self["weight"], self.arrays.get("bias"))

    def each(self, name: str) -> list["Layer"]:
        count = len({key.partition(".")[0] for key in (self / name).arrays})
        return [self / name / index for index in range(count)]

    def norm(self, x: Value) -> Value:
        return x.op("LayerNormalization", self["weight"], self["bias"])

    def look_up(self, rows: Value, scale: float = 1.0) -> Value:
        table, graph = scale * self["weight"], rows.graph
        if table.size < SMALLEST_QUANTIZED:
            return graph.constant(table).op("Gather", rows)
        steps, scales = _quantized(table, 127, axis=int(table.shape[1] > 16))
        found = graph.constant(steps).op("Gather", rows).to_float()
        return found * (graph.constant(scales).op("Gather", rows) if len(scales) > 1 else scales[0])


def linear(x: Value, weight: Matrix, bias: Matrix | None = None) -> Value:
    """In int8, each row of `x` has its own scale, so that it does not depend on its batch."""
    if weight.size < SMALLEST_QUANTIZED:
        product = x @ weight.T
    else:
        steps, scales = _quantized(weight, _WEIGHT_RANGE, axis=1)
        largest = x.op("Abs").op("ReduceMax", [-1]) + 1e-12
        unit, zero = np.float32(1 / 127), np.uint8(128)
        small = (x / largest).op("QuantizeLinear", unit, zero)
        arguments = steps.T, unit, scales[:, 0], zero
        product = small.op("MatMulIntegerToFloat", *arguments, domain="com.microsoft") * largest
    return product if bias is None else product + bias


def _quantized(matrix: Matrix, largest: int, axis: int) -> tuple[Matrix, Matrix]:
    scales = np.abs(matrix).max(axis=axis, keepdims=True).clip(min=1e-12) / np.float32(largest)
    return np.round(matrix / scales).astype(np.int8), scales


def plain_norm(x: Value, width: int) -> Value:
    return x.op("LayerNormalization", np.ones(width))


def glyph_vectors(layers: Layer, glyphs: Value) -> Value:
    """In float32, as in training."""
    first, second = layers / 0, layers / 2
    x = glyphs @ first["weight"].T + first["bias"]
    x = x * ((x / 2**0.5).op("Erf") + 1.0) * 0.5
    return plain_norm(x @ second["weight"].T + second["bias"], len(second["bias"]))


def symbols_input(graph: Graph, kind: str) -> Value:
    return graph.floats("symbols", None, None) if kind == "glyph" else graph.ints("symbols", 2)


def symbol_table(embedding: Layer, symbols: Value) -> Value:
    """The vectors of the control symbols, and then of a batch's own."""
    if "symbols.weight" in embedding.arrays:
        is_part = is_real(symbols).unsqueeze(2)
        parts = (embedding / "symbols").look_up(
            symbols, embedding["symbols.weight"].shape[1] ** 0.5
        )
        vectors = (parts * is_part).sum(1) / is_part.sum(1).op("Sqrt")
    else:
        vectors = glyph_vectors(embedding / "symbols.layers", symbols)
    return symbols.graph.constant(embedding["controls.weight"]).op("Concat", vectors, axis=0)


def is_real(tokens: Value) -> Value:
    """1 or 0."""
    return tokens.op("Greater", PADDING).to_float()


def positions(places: Value, width: int) -> Value:
    angles = places.unsqueeze(1) * np.logspace(0, -3, width // 2)
    return angles.op("Sin").op("Concat", angles.op("Cos"), axis=-1)


def with_positions(x: Value, width: int) -> Value:
    places = x.graph.constant(0).op("Range", x.size(1), 1)
    return x + positions(places.to_float(), width)


def windows(x: Value, width: int) -> Value:
    """(batch, length, size) to (batch, length - width + 1, width × size)."""
    first, *rest = (x.slice(1, at, at + 1 - width or 2**62) for at in range(width))
    return first.op("Concat", *rest, axis=-1)


@dataclass(frozen=True)
class Attention:
    layer: Layer
    heads: int

    def project(self, x: Value, *names: str) -> list[Value]:
        """Any of `query`, `key` and `value` in one product, each (batch, heads, length, size)."""
        size = len(self.layer["query.weight"]) // self.heads
        weights = [self.layer[f"{n}.weight"] * (size**-0.5 if n == "query" else 1) for n in names]
        joint = linear(x, np.concatenate(weights)).reshape(0, 0, -1, size).permute(0, 2, 1, 3)
        return joint.split(len(names), axis=1) if len(names) > 1 else [joint]

    def remember(self, memory: Value, name: str) -> dict[str, Value]:
        """What `recall` of the same name takes as inputs."""
        keys, values = self.project(memory, "key", "value")
        return {f"keys{name}": keys, f"values{name}": values}

    def recall(self, x: Value, name: str, bias: Value) -> Value:
        keys, values = (x.graph.floats(f"{kind}{name}", *[None] * 4) for kind in ("keys", "values"))
        return self.attend(self.project(x, "query")[0], keys, values, bias)

    def attend(self, queries: Value, keys: Value, values: Value, bias: Value) -> Value:
        return self.output((queries @ keys.permute(0, 1, 3, 2) + bias).op("Softmax") @ values)

    def output(self, mixed: Value) -> Value:
        return (self.layer / "output")(mixed.permute(0, 2, 1, 3).reshape(0, 0, -1))


def gru_step(gru: Layer, gates: Value, state: Value) -> Value:
    """`gates` is the input's part, from `gru_gates`."""
    own = linear(state, gru["weight_hh_l0"], gru["bias_hh_l0"]).split(3)
    reset, update, new = gates.split(3)
    new = (new + (reset + own[0]).op("Sigmoid") * own[2]).op("Tanh")
    return new + (update + own[1]).op("Sigmoid") * (state - new)


def gru_gates(gru: Layer, x: Value) -> Value:
    return linear(x, gru["weight_ih_l0"], gru["bias_ih_l0"])


def recurrent_encoder(encoder: Layer, x: Value, real: Value) -> Value:
    lengths, x = real.sum(1).to_int(), x.permute(1, 0, 2)  # Time comes first.
    for ahead, back, norm in zip(
        *map(encoder.each, ("forwards", "backwards", "norms")), strict=True
    ):
        mirrored = _scan(back, x.op("ReverseSequence", lengths))
        x = norm.norm(x + _scan(ahead, x) + mirrored.op("ReverseSequence", lengths))
    return x.permute(1, 0, 2)


def _scan(gru: Layer, x: Value) -> Value:
    body = Graph(x.graph.numbers)
    state, gates = (body.floats(body.name(), None, None) for _ in range(2))
    state = gru_step(gru, gates, state)
    loop = body.proto({body.name(): state, body.name(): state})
    inputs = [x.op("Gather", 0) * 0.0, gru_gates(gru, x)]
    return x.graph.apply("Scan", inputs, 2, body=loop, num_scan_inputs=1)[1]
