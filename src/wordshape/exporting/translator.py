"""The graphs of `Seq2Seq` with the word reader."""

from wordshape.constants import LEAST_VARIANCE
from wordshape.exporting.graph import Graph, Value
from wordshape.exporting.layers import (
    Attention,
    Layer,
    glyph_vectors,
    linear,
    plain_norm,
    positions,
    windows,
    with_positions,
)
from wordshape.settings import ModelSettings
from wordshape.text.symbols import COPY


def graphs(network: Layer, model: ModelSettings) -> dict[str, bytes]:
    return {
        "read": _read(network, model),
        "encode": _encode(network, model),
        "step": _step(network, model),
    }


def _read(network: Layer, model: ModelSettings) -> bytes:
    graph, reader = Graph(), network / "reader"
    characters = glyph_vectors(network / "embedding.layers", graph.floats("symbols", None, None))
    letters = characters.pad(0, 1, 0).op("Gather", graph.ints("spellings", 2))
    responses = (reader / "convolution")(windows(letters, model.filter_width))
    statistics = [reader[f"norm.{name}"] for name in ("weight", "bias", "running_mean")]
    statistics.append(reader["norm.running_var"].clip(min=LEAST_VARIANCE))
    features = responses.op("ReduceMax", [1], keepdims=0).op("BatchNormalization", *statistics)
    both = features.op("Concat", (reader / "hidden")(features).op("Relu"), axis=-1)
    return graph.finish({"vectors": plain_norm((reader / "projection")(both), model.width)})


def _encode(network: Layer, model: ModelSettings) -> bytes:
    graph = Graph()
    marks = (network / "reader.marks").look_up(graph.ints("marks", 2))
    x = with_positions(graph.floats("vectors", None, None, model.width) + marks, model.width)
    bias = graph.floats("source_bias", None, 1, 1, None)
    for layer in network.each("encoder.layers"):
        attention = Attention(layer / "attention", model.heads)
        queries, keys, values = _projections(attention, layer, x)
        x = _feed_forward(layer, x + attention.attend(queries, keys, values, bias))
    memory = (network / "encoder.norm").norm(x)
    outputs = {"memory": memory.whole}
    for depth, layer in enumerate(network.each("decoder.layers")):
        outputs |= Attention(layer / "source_attention", model.heads).remember(memory, str(depth))
    return graph.finish(outputs)


def _step(network: Layer, model: ModelSettings) -> bytes:
    """Its inputs lie in the order of `Slots`, and `places` puts the result in the search's."""
    graph, width, target = Graph(), model.width, network / "target_embedding"
    tokens, memory = graph.ints("tokens", 2), graph.floats("memory", None, None, width)
    is_copy = tokens.op("GreaterOrEqual", size := len(target["weight"]))
    copied = memory.op("GatherND", (tokens - size).op("Max", 0).unsqueeze(2), batch_dims=1)
    x = target.look_up(is_copy.op("Where", COPY, tokens), width**0.5)
    x = x + copied * is_copy.to_float().unsqueeze(2) + positions(graph.floats("position", 1), width)
    bias = graph.floats("bias", None, None, None).unsqueeze(1)
    source_bias, outputs = graph.floats("source_bias", None, 1, 1, None), dict[str, Value]()
    for depth, layer in enumerate(network.each("decoder.layers")):
        attention, names = (
            Attention(layer / "attention", model.heads),
            (f"past_keys{depth}", f"past_values{depth}"),
        )
        queries, key, value = _projections(attention, layer, x)
        keys, values = (
            graph.floats(n, None, model.heads, None, width // model.heads) for n in names
        )
        # The newest position joins the softmax by itself, so that the cache is never copied.
        own, past = (queries * key).sum(-1, keep=True), queries @ keys.permute(0, 1, 3, 2) + bias
        weights = own.op("Concat", past, axis=-1).op("Softmax")
        x = x + attention.output(weights.slice(3, 0, 1) * value + weights.slice(3, 1) @ values)
        source = Attention(layer / "source_attention", model.heads)
        x = x + source.recall((layer / "source_norm").norm(x), str(depth), source_bias)
        x = _feed_forward(layer, x)
        outputs |= zip(names, (key, value), strict=True)
    norm, places = (network / "decoder.norm").norm, graph.ints("places", 1)
    pointers = linear(norm(x), network["pointer.weight"] * width**-0.5) @ memory.permute(0, 2, 1)
    pointers = (pointers + graph.floats("copy_bias", None, 1, None)).op("LogSoftmax")
    symbols = target(norm(x.op("Gather", places))).op("LogSoftmax")
    copies = symbols.slice(2, COPY, COPY + 1) + pointers.op("Gather", places)
    return graph.finish(outputs | {"log_probs": symbols.op("Concat", copies, axis=-1)})


def _projections(attention: Attention, layer: Layer, x: Value) -> list[Value]:
    normed = (layer / "attention_norm").norm(x)
    return [attention.project(normed, name) for name in ("query", "key", "value")]


def _feed_forward(layer: Layer, x: Value) -> Value:
    parts = layer / "feed_forward"
    return x + (parts / 3)((parts / 1)((parts / 0).norm(x)).op("Relu"))
