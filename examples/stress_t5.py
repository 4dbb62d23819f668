"""Stress a system that is not ours: google-t5/t5-small, from English into German.

    pip install transformers
    python examples/stress_t5.py ROCS_FOLDER --out report

ROCS_FOLDER holds RoCS-MT v1 (Bawden and Sagot 2023, https://github.com/rbawden/RoCS-MT):
Reddit sentences as they were written, their normalised forms, and translations.
"""

import argparse
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import wordshape
from wordshape.reports.terminal import print_report

NAME, BATCH = "google-t5/t5-small", 24


class T5:
    """Any function from a list of texts to a list of texts will do."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(NAME)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(NAME)

    def __call__(self, texts: list[str]) -> list[str]:
        by_length, outputs = sorted(dict.fromkeys(texts), key=len), []
        for start in range(0, len(by_length), BATCH):
            prompts = [
                f"translate English to German: {t}" for t in by_length[start : start + BATCH]
            ]
            batch = self.tokenizer(prompts, padding=True, return_tensors="pt")
            limit = int(1.5 * batch["input_ids"].shape[1])
            tokens = self.model.generate(**batch, max_new_tokens=limit, num_beams=1)
            outputs += self.tokenizer.batch_decode(tokens, skip_special_tokens=True)
        translations = dict(zip(by_length, outputs, strict=True))
        return [translations[text] for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rocs", type=Path)
    parser.add_argument("--out", required=True)
    parser.add_argument("--sample", type=int, default=500, help="of the 1,922 sentences")
    arguments = parser.parse_args()

    def file(name: str) -> Path:
        return next(arguments.rocs.rglob(f"RoCS-MT.{name}"))

    report = wordshape.stress(
        {"t5-small": T5()},
        [file("src.norm-manseg.en"), file("ref.de")],
        noisy=file("src.raw-manseg.en"),
        kinds=["keyboard", "lookalike", "join"],
        rates=[0.1, 0.3],
        sample=arguments.sample,
        out=arguments.out,
    )
    print_report(report)


if __name__ == "__main__":
    main()
