"""The layers of `wordshape.nn`, as ONNX operators over stored weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Arrays, section
from wordshape.exporting.graph import Graph, Value
from wordshape.text.symbols import PADDING

Matrix = NDArray[Any]

SMALLEST_QUANTIZED = 4096
"""Smaller matrices gain nothing from int8."""
# Without VNNI, x86 adds two products of bytes in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_RANGE = 63
_ZERO = np.uint8(128)
_DEVIATIONS = 8.0  # A normalised activation beyond this is clipped.


@dataclass(frozen=True)
class Bounded:
    """`plain × gain + shift`, where `plain` keeps within ±`limit`, so its int8 scale is fixed."""

    plain: Value
    limit: float
    gain: Matrix | float = 1.0
    shift: Matrix | float = 0.0

    @cached_property
    def small(self) -> Value:
        return self.plain.op("QuantizeLinear", self.limit / 127, _ZERO)

    @cached_property
    def whole(self) -> Value:
        return self.plain * self.gain + self.shift


@dataclass(frozen=True)
class Layer:
    """The weights under one prefix. `layer / "name"` is a part, and `layer(x)` a linear map."""

    arrays: Arrays

    def __truediv__(self, name: str | int) -> "Layer":
        return Layer(section(str(name), self.arrays))

    def __getitem__(self, name: str) -> Matrix:
        return self.arrays[name]

    def __call__(self, x: Value | Bounded) -> Value:
        return linear(x, self["weight"], self.arrays.get("bias"))

    def each(self, name: str) -> list["Layer"]:
        count = len({key.partition(".")[0] for key in (self / name).arrays})
        return [self / name / index for index in range(count)]

    def norm(self, x: Value) -> Bounded:
        gain = self["weight"]
        return Bounded(plain_norm(x, len(gain)), _DEVIATIONS, gain, self["bias"])

    def look_up(self, rows: Value, scale: float = 1.0) -> Value:
        table, graph = scale * self["weight"], rows.graph
        if table.size < SMALLEST_QUANTIZED:
            return graph.constant(table).op("Gather", rows)
        steps, scales = _quantized(table, 127, axis=int(table.shape[1] > 16))
        found = graph.constant(steps).op("Gather", rows).to_float()
        return found * (graph.constant(scales).op("Gather", rows) if len(scales) > 1 else scales[0])


def linear(x: Value | Bounded, weight: Matrix, bias: Matrix | None = None) -> Value:
    """In int8, `x` has a fixed scale or one for each row, so no input depends on its batch."""
    if isinstance(x, Bounded):
        weight, bias = (
            weight * x.gain,
            (weight * x.shift).sum(axis=1) + (0 if bias is None else bias),
        )
    if weight.size < SMALLEST_QUANTIZED:
        product = (x.plain if isinstance(x, Bounded) else x) @ weight.T
    elif isinstance(x, Bounded):
        return _int8_product(x, weight, bias)
    else:
        largest = x.op("Abs").op("ReduceMax", [-1]) + 1e-12
        product = _int8_product(Bounded(x / largest, 1.0), weight) * largest
    return product if bias is None else product + bias


def _int8_product(x: Bounded, weight: Matrix, *bias: Matrix | None) -> Value:
    steps, scales = _quantized(weight, _WEIGHT_RANGE, axis=1)
    arguments = steps.T, x.limit / 127, scales[:, 0], _ZERO, np.int8(0), *bias
    return x.small.op("MatMulIntegerToFloat", *arguments, domain="com.microsoft")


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

    def project(self, x: Value | Bounded, name: str) -> Value:
        """The `query`, `key` or `value` vectors: (batch, heads, length, size)."""
        weight = self.layer[f"{name}.weight"]
        size = len(weight) // self.heads
        projected = linear(x, weight * size**-0.5 if name == "query" else weight)
        return projected.reshape(0, 0, -1, size).permute(0, 2, 1, 3)

    def remember(self, memory: Bounded, name: str) -> dict[str, Value]:
        """What `recall` of the same name takes as inputs."""
        return {f"{kind}s{name}": self.project(memory, kind) for kind in ("key", "value")}

    def recall(self, x: Bounded, name: str, bias: Value) -> Value:
        keys, values = (
            bias.graph.floats(f"{kind}{name}", *[None] * 4) for kind in ("keys", "values")
        )
        return self.attend(self.project(x, "query"), keys, values, bias)

    def attend(self, queries: Value, keys: Value, values: Value, bias: Value) -> Value:
        return self.output((queries @ keys.permute(0, 1, 3, 2) + bias).op("Softmax") @ values)

    def output(self, mixed: Value) -> Value:
        return (self.layer / "output")(mixed.permute(0, 2, 1, 3).reshape(0, 0, -1))


def gru_gates(gru: Layer, x: Value | Bounded, side: str = "ih") -> list[Value]:
    """What the input, or with `hh` the state, adds to the reset, update and new gates."""
    weights, biases = (np.split(gru[f"{kind}_{side}_l0"], 3) for kind in ("weight", "bias"))
    return [linear(x, weight, bias) for weight, bias in zip(weights, biases, strict=True)]


def gru_step(gru: Layer, gates: list[Value], state: Value) -> Value:
    (reset, update, new), own = gates, gru_gates(gru, Bounded(state, 1.0), "hh")
    new = (new + (reset + own[0]).op("Sigmoid") * own[2]).op("Tanh")
    return new + (update + own[1]).op("Sigmoid") * (state - new)


def recurrent_encoder(
    encoder: Layer, table: Value, words: Value, features: Value | None = None
) -> Bounded:
    """Reads the rows of `table` that `words` name, each plus its word's `features`."""
    words = words.permute(1, 0)  # Time comes first.
    x, normed = table.op("Gather", words), None
    if features:
        features = features.permute(1, 0, 2)
        x += features

    def gates(gru: Layer) -> list[Value]:
        if normed:
            return gru_gates(gru, normed)
        # The first layer multiplies each distinct symbol once.
        found = [gate.op("Gather", words) for gate in gru_gates(gru, table)]
        weights = zip(found, np.split(gru["weight_ih_l0"], 3), strict=True)
        return [gate + linear(features, weight) for gate, weight in weights] if features else found

    real = is_real(words).unsqueeze(2)
    for ahead, back, norm in zip(
        *map(encoder.each, ("forwards", "backwards", "norms")), strict=True
    ):
        x += _scan(ahead, gates(ahead)) + _scan(back, gates(back), real)
        normed = norm.norm(x)
        last, x = x, normed.whole
    return encoder.each("norms")[-1].norm(last.permute(1, 0, 2))


def _scan(gru: Layer, gates: list[Value], real: Value | None = None) -> Value:
    """Given `real`, it runs backwards, and its state stays zero until the word begins."""
    inputs, body = [*gates, real] if real else gates, Graph(gates[0].graph.numbers)
    state, *given = (body.floats(body.name(), None, None) for _ in range(1 + len(inputs)))
    state = gru_step(gru, given[:3], state)
    state = state * given[3] if real else state
    loop, direction = body.proto({body.name(): state, body.name(): state}), [int(real is not None)]
    ways = {"scan_input_directions": direction * len(inputs), "scan_output_directions": direction}
    start = gates[0].op("Gather", 0) * 0.0
    return start.graph.apply(
        "Scan", [start, *inputs], 2, body=loop, num_scan_inputs=len(inputs), **ways
    )[1]
