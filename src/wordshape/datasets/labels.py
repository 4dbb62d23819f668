"""Labelled texts: SMS spam, drug reviews, and the synthetic task of Wang, Zhang and Xing (2020)."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from string import ascii_letters

from wordshape.datasets.dataset import Dataset, Request, table
from wordshape.datasets.download import GITHUB, download
from wordshape.errors import UserError
from wordshape.text.files import read_lines
from wordshape.text.words import tidy

_SMS = (
    f"{GITHUB}/MandeepSinghthakur/SpamDetectionMachineLearning"
    "/90484a3a99ff9b46840260c5eb273ae62d46b6a8/smsspamcollection/SMSSpamCollection"
)
_HEADER = ("text", "label")
_REVIEW = ("benefitsReview", "sideEffectsReview", "commentsReview")
_THIRDS = ("seen", "inserted", "replaced")


def _sms(request: Request) -> list[str]:
    """Without repeated rows. Of every ten, two are for testing and the third for validation."""
    lines = dict.fromkeys(read_lines(download(_SMS, "labels/sms-spam")))
    rows = list(enumerate(line.split("\t", 1)[::-1] for line in lines))
    parts = range(3, 10), (2,), (0, 1)
    return [table((row for index, row in rows if index % 10 in part), _HEADER) for part in parts]


def _drugs(label: Callable[[dict[str, str]], str], request: Request) -> list[str]:
    """No text is in two parts. Every tenth training review is for validation."""

    def reviews(path: Path) -> dict[str, str]:
        records = csv.DictReader(read_lines(path, raw=True), delimiter="\t", restval="")
        try:
            return {tidy(" ".join(row[name] for name in _REVIEW)): label(row) for row in records}
        except (KeyError, ValueError, csv.Error) as error:
            raise UserError(
                f"{path} is not as UCI gives it ({error!r}). Unpack it again."
            ) from None

    train, test = (reviews(request.own(f"drugLib{p}_raw.tsv")[0]) for p in ("Train", "Test"))
    rest = [row for row in train.items() if row[0] not in test]
    kept = [row for index, row in enumerate(rest) if index % 10]
    return [table(part, _HEADER) for part in (kept, rest[::10], test.items())]


def _rating(row: dict[str, str]) -> str:
    rating = int(row["rating"])
    return "1 to 4" if rating <= 4 else "5 to 6" if rating <= 6 else "7 to 10"


def _synthetic(request: Request) -> list[str]:
    """Three of 30 random words make a sentence, with the label that most of them have.

    It has a tenth of the paper's sentences. One third of the test is like the training data, one
    has one to three letters inserted, and in one a word that cannot change the label is replaced.
    """
    rng, words = Random(0), dict[str, bool]()

    def new_word() -> str:
        while (word := "".join(rng.choices(ascii_letters, k=3))) in words:
            pass
        return word

    for index in range(30):
        words[new_word()] = index < 15

    def sentence(kind: str) -> tuple[str, str]:
        chosen = rng.choices(list(words), k=3)
        is_positive = sum(words[word] for word in chosen) >= 2
        if kind == "replaced":
            chosen = rng.choices([word for word in words if words[word] == is_positive], k=2)
            chosen.insert(rng.randrange(3), new_word())
        letters = list(" ".join(chosen))
        for _ in range(rng.randint(1, 3) if kind == "inserted" else 0):
            letters.insert(rng.randrange(len(letters) + 1), rng.choice(ascii_letters))
        return "".join(letters), "positive" if is_positive else "negative"

    train, valid = ([sentence("seen") for _ in range(count)] for count in (18_000, 6000))
    thirds = [[sentence(kind) for _ in range(2000)] for kind in _THIRDS]
    test = [row for third in thirds for row in third]
    return [table(part, _HEADER) for part in (train, valid, test, *thirds)]


_GRASSER = (
    "The reviews are from Druglib.com, collected by Gräßer, Kallumadi, Malberg and Zaunseder "
    "(2018). They are for research only, and may not be passed on."
)
DATASETS = {
    "sms-spam": Dataset(
        _sms, "The SMS Spam Collection is by Almeida, Gómez Hidalgo and Yamakami (2011)."
    ),
    "drug-reviews": Dataset(partial(_drugs, lambda row: row["effectiveness"]), _GRASSER),
    "drug-ratings": Dataset(partial(_drugs, _rating), _GRASSER),
    "synthetic": Dataset(
        _synthetic,
        "The sentences are generated as Wang, Zhang and Xing (2020) describe.",
        files=tuple(f"{stem}.tsv" for stem in ("train", "valid", "test", *_THIRDS)),
    ),
}
