"""The graphs of the networks that give logits in one pass: `Stance` and the classifiers."""

from wordshape.constants import IMPOSSIBLE, NGRAM_GAIN, SINKHORN_STEPS
from wordshape.exporting import layers
from wordshape.exporting.graph import Graph, Value
from wordshape.exporting.layers import Layer
from wordshape.settings import ModelSettings
from wordshape.text.symbols import END


def matcher(network: Layer, model: ModelSettings) -> dict[str, bytes]:
    graph = Graph()
    symbols = layers.symbols_input(graph, model.embedding)
    words = [graph.ints(side, 2).pad(1, 1, 0, END) for side in ("left", "right")]
    return _stacked([_stance(network / member, symbols, words) for member in range(model.members)])


def classifier(network: Layer, model: ModelSettings) -> dict[str, bytes]:
    graph = Graph()
    symbols, source = layers.symbols_input(graph, model.embedding), graph.ints("source", 2)
    real, width, logits = layers.is_real(source).unsqueeze(2), model.filter_width, []
    for member in (network / index for index in range(model.members)):
        x = layers.symbol_table(member / "embedding", symbols).op("Gather", source) * real
        x = (member / "convolution")(layers.windows(x.pad(1, width // 2, (width - 1) // 2), width))
        logits.append((member / "output")((x * real).op("ReduceMax", [1], keepdims=0).op("Relu")))
    if (ngrams := network / model.members).arrays:
        found = ngrams.look_up(graph.ints("buckets", 1)) * graph.floats("weights", None).unsqueeze(
            1
        )
        owners = graph.ints("owners", 1).unsqueeze(1).op("Expand", found.op("Shape"))
        bags = (logits[0] * 0.0).op("ScatterElements", owners, found, reduction="add")
        logits.append((bags + ngrams["bias"]) * NGRAM_GAIN)
    return _stacked(logits)


def _stacked(logits: list[Value]) -> dict[str, bytes]:
    first, *rest = (member.unsqueeze(0) for member in logits)
    return {"logits": first.graph.finish({"logits": first.op("Concat", *rest, axis=0)})}


def _stance(network: Layer, symbols: Value, words: list[Value]) -> Value:
    table, reals = (
        layers.symbol_table(network / "embedding", symbols),
        [*map(layers.is_real, words)],
    )
    left, right = (layers.recurrent_encoder(network / "encoder", table, w).whole for w in words)
    scores = left @ right.permute(0, 2, 1) * len(network["encoder.norms.0.bias"]) ** -0.5
    rows, columns = reals[0].unsqueeze(2), reals[1].unsqueeze(1)
    weighted = scores * _transport(scores, rows, columns) * rows * columns * rows.sum(1, keep=True)
    real, weights = (rows * columns).unsqueeze(1), (network / "convolution")
    features = weighted.unsqueeze(1).op("Conv", weights["weight"], weights["bias"], pads=[3] * 4)
    pooled, used = (
        x.op("MaxPool", kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1).sum(2, 3)
        for x in (features.op("Relu") * real, real)
    )
    return (network / "output")(pooled / used).reshape(-1)


def _transport(scores: Value, rows: Value, columns: Value) -> Value:
    """`rows` and `columns` are 1 where they are real."""
    row_mass, column_mass = (
        real.op("Less", 0.5).op("Where", IMPOSSIBLE, real.sum(1, 2, keep=True).op("Log") * -1.0)
        for real in (rows, columns)
    )
    v = column_mass
    for _ in range(SINKHORN_STEPS):
        u = row_mass - (scores + v).op("ReduceLogSumExp", [2])
        v = column_mass - (scores + u).op("ReduceLogSumExp", [1])
    return (scores + u + v).op("Exp")
