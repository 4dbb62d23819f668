"""The graphs of a normalised `EditTransducer`, with recurrent or convolutional encoders."""

import numpy as np

from wordshape.exporting import layers
from wordshape.exporting.graph import Graph, Value
from wordshape.exporting.layers import Attention, Layer, Matrix, linear
from wordshape.settings import ModelSettings
from wordshape.text.symbols import CONTROLS, END, PADDING

_IMPOSSIBLE = -1e4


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
    x, real = table.op("Gather", source) + features, layers.is_real(source)
    if encoder.each("forwards"):
        x = layers.recurrent_encoder(encoder, x, real)
    else:
        x = (encoder / "norms.0").norm(layers.with_positions(x, model.width))
        for depth in range(len(encoder.each("layers"))):
            x = _convolve(
                encoder, depth, x, layers.windows((x * real.unsqueeze(2)).pad(1, 1, 1), 3)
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
    x = (network / "target_embedding").look_up(graph.ints("tokens", 2), width**0.5)
    x, bias = x + graph.floats("features", None, 1, width), graph.floats("bias", None, 1, 1, None)
    if is_convolutional := bool(decoder.each("norms")):
        x = (decoder / "norms.0").norm(x + layers.positions(graph.floats("position", 1), width))
    for depth, layer in enumerate(decoder.each("layers")):
        name = f"state{depth}"
        if is_convolutional:
            window = graph.floats(name, None, None, 2 * width).op("Concat", x, axis=-1)
            x, outputs[name] = _convolve(decoder, depth, x, window), window.slice(2, width)
        else:
            gru, state = layer / "gru", graph.floats(name, None, None, width)
            outputs[name] = layers.gru_step(gru, layers.gru_gates(gru, x), state)
            x = (layer / "gru_norm").norm(x + outputs[name])
            attended = Attention(layer / "attention", model.heads).recall(x, str(depth), bias)
            x = (layer / "norm").norm(x + attended)
    of_cell, _, of_column = _heads(network, model)
    attended = Attention(network / "attention", model.heads).recall(x, "", bias)
    by_column = linear(x.op("Concat", attended, axis=-1), of_column).unsqueeze(2)
    cells = graph.floats("rows", None, 1, None, None) + (network / "cells.columns")(x).unsqueeze(2)
    by_cell = linear(layers.plain_norm(cells.op("Relu"), model.cell_width), of_cell)
    logits = by_cell + graph.floats("by_row", None, 1, None, None) + by_column
    return graph.finish(outputs | {"moves": logits.op("Softmax")})


def _convolve(stack: Layer, depth: int, x: Value, windows: Value) -> Value:
    values, gates = (stack / "layers" / depth)(windows).split(2)
    return (stack / "norms" / (depth + 1)).norm(x + values * gates.op("Sigmoid"))


def _heads(network: Layer, model: ModelSettings) -> list[Matrix]:
    heads = np.concatenate(network["heads"].transpose(1, 0, 2)) / 4
    return np.split(heads, [model.cell_width, model.cell_width + model.width], axis=1)


def _forbidden(symbols: int) -> Matrix:
    """The bias of the last row, where a word may end, and that of the others."""
    bias = np.zeros((2, 2, symbols))
    bias[..., END:CONTROLS] = bias[:, 0, PADDING] = bias[0, 1] = _IMPOSSIBLE
    bias[0, 0, END] = 0
    return bias.reshape(2, -1)
