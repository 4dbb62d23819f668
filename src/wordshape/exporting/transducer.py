"""The graphs of a normalised `EditTransducer`, with recurrent or convolutional encoders."""

import numpy as np

from wordshape.constants import IMPOSSIBLE
from wordshape.exporting import layers
from wordshape.exporting.graph import Graph, Value
from wordshape.exporting.layers import Attention, Bounded, Layer, Matrix, linear
from wordshape.settings import ModelSettings
from wordshape.text.symbols import CONTROLS, END, PADDING


def graphs(network: Layer, model: ModelSettings) -> dict[str, bytes]:
    return {
        f"{name}{member}": build(network / member, model)
        for member in range(model.members)
        for name, build in (("encode", _encode), ("step", _step))
    }


def _encode(network: Layer, model: ModelSettings) -> bytes:
    graph, encoder = Graph(), network / "encoder"
    table = layers.symbol_table(network / "embedding", layers.symbols_input(graph, model.embedding))
    source = graph.ints("source", 2)
    features = (network / "features").look_up(graph.ints("features", 2), 0.5).sum(1, keep=True)
    real = layers.is_real(source)
    if encoder.each("forwards"):
        x = layers.recurrent_encoder(encoder, table, source, features)
    else:
        x = (encoder / "norms.0").norm(
            layers.with_positions(table.op("Gather", source) + features, model.width)
        )
        for depth in range(len(encoder.each("layers"))):
            x = _convolve(
                encoder, depth, x, layers.windows((x.whole * real.unsqueeze(2)).pad(1, 1, 1), 3)
            )
    is_last = real.slice(1, 1).pad(1, 0, 1).op("Less", 0.5).unsqueeze(2)
    forbidden = is_last.op("Where", *_forbidden(len(network["heads"])))
    outputs = {
        "features": features,
        "bias": (real - 1.0).unsqueeze(1, 2) * 1e30,
        "rows": (network / "cells.rows")(x).unsqueeze(1),
        "by_row": (linear(x, _heads(network, model)[1]) + forbidden).unsqueeze(1),
    } | Attention(network / "attention", model.heads).remember(x, "")
    if encoder.each("forwards"):
        for depth, layer in enumerate(network.each("decoder.layers")):
            outputs |= Attention(layer / "attention", model.heads).remember(x, str(depth))
    return graph.finish(outputs)


def _step(network: Layer, model: ModelSettings) -> bytes:
    graph, width, decoder, outputs = Graph(), model.width, network / "decoder", {}
    given = (network / "target_embedding").look_up(graph.ints("tokens", 2), width**0.5)
    given, bias = (
        given + graph.floats("features", None, 1, width),
        graph.floats("bias", None, 1, 1, None),
    )
    if decoder.each("norms"):
        x = (decoder / "norms.0").norm(given + layers.positions(graph.floats("position", 1), width))
        for depth in range(len(decoder.each("layers"))):
            window = graph.floats(f"state{depth}", None, None, 2 * width).op(
                "Concat", x.whole, axis=-1
            )
            x, outputs[f"state{depth}"] = (
                _convolve(decoder, depth, x, window),
                window.slice(2, width),
            )
    else:
        for depth, layer in enumerate(decoder.each("layers")):
            gru, state = layer / "gru", graph.floats(f"state{depth}", None, None, width)
            outputs[f"state{depth}"] = state = layers.gru_step(
                gru, layers.gru_gates(gru, given), state
            )
            x = (layer / "gru_norm").norm(given + state)
            attended = Attention(layer / "attention", model.heads).recall(x, str(depth), bias)
            x = (layer / "norm").norm(x.whole + attended)
            given = x.whole
    of_cell, _, of_column = _heads(network, model)
    attended = Attention(network / "attention", model.heads).recall(x, "", bias)
    by_column = linear(x.whole.op("Concat", attended, axis=-1), of_column).unsqueeze(2)
    cells = graph.floats("rows", None, 1, None, None) + (network / "cells.columns")(x).unsqueeze(2)
    by_cell = linear(layers.plain_norm(cells.op("Relu"), model.cell_width), of_cell)
    logits = by_cell + graph.floats("by_row", None, 1, None, None) + by_column
    return graph.finish(outputs | {"moves": logits.op("Softmax")})


def _convolve(stack: Layer, depth: int, x: Bounded, windows: Value) -> Bounded:
    values, gates = (stack / "layers" / depth)(windows).split(2)
    return (stack / "norms" / (depth + 1)).norm(x.whole + values * gates.op("Sigmoid"))


def _heads(network: Layer, model: ModelSettings) -> list[Matrix]:
    heads = np.concatenate(network["heads"].transpose(1, 0, 2)) / 4
    return np.split(heads, [model.cell_width, model.cell_width + model.width], axis=1)


def _forbidden(symbols: int) -> Matrix:
    """The bias of the last row, where a word may end, and that of the others."""
    bias = np.zeros((2, 2, symbols))
    bias[..., END:CONTROLS] = bias[:, 0, PADDING] = bias[0, 1] = IMPOSSIBLE
    bias[0, 0, END] = 0
    return bias.reshape(2, -1)
