"""Invented words with a rule-made pronunciation, Cyrillic spelling and plural."""

from itertools import pairwise
from random import Random

SOUNDS = {"a": "AA", "b": "B", "e": "EH", "k": "K", "l": "L", "m": "M", "o": "OW", "x": "K S"}
CYRILLIC = str.maketrans("abeklmox", "абеклмоц")
SMALL = {
    "model.width": 32,
    "model.heads": 2,
    "model.feed_forward": 64,
    "model.cell_width": 16,
    "model.encoder_layers": 1,
    "model.decoder_layers": 1,
    "model.members": 1,
    "training.batch_tokens": 300,
    "training.learning_rate": 0.01,
    "training.warmup_steps": 10,
    "training.dropout": 0.05,
    "training.precision": "float32",
}


def words(count, seed=0):
    rng, found = Random(seed), {}
    while len(found) < count:
        letters = [rng.choice(("bklmx", "aeo")[at % 2]) for at in range(rng.randint(3, 7))]
        found["".join(letters)] = None
    return list(found)


TRAIN, TEST = words(700)[:640], words(700)[640:]


def pronounce(word):
    """A last "e" is silent."""
    return " ".join(SOUNDS[letter] for letter in word.removesuffix("e"))


def pronunciations(some):
    return [(word, pronounce(word)) for word in some]


def spellings(some):
    return [(word, word.translate(CYRILLIC)) for word in some]


def labelled(some):
    matches = spellings(some)
    return [(*pair, 1) for pair in matches] + [(a, b, 0) for (a, _), (_, b) in pairwise(matches)]
