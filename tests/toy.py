"""A language of random words, so that nothing but the source tells what the target is."""

from random import Random

LEXICON = {
    "apfel": "apple",
    "baum": "tree",
    "fenster": "window",
    "hund": "dog",
    "katze": "cat",
    "milch": "milk",
    "pferd": "horse",
    "sonne": "sun",
    "vogel": "bird",
    "wasser": "water",
}
TINY = {
    "model.width": 48,
    "model.heads": 2,
    "model.feed_forward": 96,
    "model.encoder_layers": 1,
    "model.decoder_layers": 1,
    "model.filters": 64,
    "model.character_width": 16,
    "training.batch_tokens": 300,
    "training.learning_rate": 0.01,
    "training.dropout": 0.05,
    "training.precision": "float32",
}


def toy_pairs(count, seed=0, space=" "):
    rng = Random(seed)
    sentences = (rng.sample(sorted(LEXICON), rng.randint(1, 5)) for _ in range(count))
    return [
        (space.join(words) + ".", " ".join(LEXICON[word] for word in words) + ".")
        for words in sentences
    ]


def unseen_pairs(count, space=" "):
    """Pairs that are not among the 2,000 that the toy models train on."""
    seen = set(toy_pairs(2000, space=space))
    return [pair for pair in toy_pairs(10 * count, 1, space) if pair not in seen][:count]


def accuracy(model, pairs):
    outputs = model.predict([source for source, _ in pairs])
    return sum(out == target for out, (_, target) in zip(outputs, pairs, strict=True)) / len(pairs)


def as_tsv(pairs):
    return "".join(f"{source}\t{target}\n" for source, target in pairs)
