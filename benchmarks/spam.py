"""A classifier's speed, and its spam F1 with every possible letter swapped for a Cyrillic one.

python benchmarks/spam.py MODEL data/sms-spam --confusables confusables.txt
"""

import argparse
import time
from pathlib import Path

from robustness import confusables, substitution
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import wordshape
from wordshape.noise import Dice
from wordshape.text.records import read_labels

SPAM = wordshape.Scoring(metrics=["f1"], positive="spam")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("--confusables", required=True, help="Unicode's confusables.txt")
    arguments = parser.parse_args()
    train, test = (read_labels(arguments.data / f"{part}.tsv") for part in ("train", "test"))
    texts, labels = zip(*test, strict=True)
    swap, dice = substitution(confusables(arguments.confusables, ("CYRILLIC",)), 1), Dice(0)
    copies = {"clean": list(texts), "Cyrillic": [swap(text, dice) for text in texts]}
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True)
    svm = make_pipeline(vectorizer, LinearSVC()).fit(*zip(*train, strict=True))
    for name, system in (("model", wordshape.load(arguments.model)), ("n-gram SVM", svm)):
        system.predict(["Warming up, рlеаѕе."])
        for kind, copy in copies.items():
            began = time.perf_counter()
            outputs = list(system.predict(copy))
            speed = len(copy) / (time.perf_counter() - began)
            found = wordshape.score(outputs, labels, SPAM).estimates["f1"]
            interval = f"({found.low:.1f} to {found.high:.1f})"
            print(f"{name}, {kind}: F1 {found.value:.1f} {interval}, {speed:,.0f} messages/s")


if __name__ == "__main__":
    main()
