"""The commands `train`, `predict` and `data`."""

import logging
import shlex
import sys
import time
import tomllib
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import wordshape
from wordshape.cli.options import Files, Input, Reading, Search, Threads, load
from wordshape.errors import UserError
from wordshape.threads import limit_threads

log = logging.getLogger(__name__)


def train(
    task: str,
    /,
    *,
    train: Files,
    out: Path,
    valid: Files | None = None,
    back_translated: Files | None = None,
    preset: str | None = None,
    config: Path | None = None,
    changes: Annotated[list[str] | None, Parameter(name="--set")] = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    parent: Annotated[str | None, Parameter(name="--from")] = None,
    threads: Threads | None = None,
    reading: Reading | None = None,
) -> None:
    """Train a model.

    Args:
        task: What to learn: `translate`, `transduce`, `match` or `classify`.
        train: One table, or two line-aligned files.
        out: The model folder to write.
        valid: Validation data. By default it is split off the training data.
        back_translated: More pairs for a translator, whose sources are machine output.
        preset: The kind of model, the default first. For translate: robust, subword, character,
            subword-source, lee, canine, charformer, two-step, curriculum, pixels, word-cnn; add
            +base or +big for size. For transduce: edit, rnn, transformer, learned-edit. For match:
            blend, edit, stance, cls, learned-edit, levenshtein. For classify: blend, ngram,
            cnn-lstm, image.
        config: A TOML file of settings.
        changes: One setting, as in `model.width=128`. May be repeated.
        minutes: Finish within this time. With no budget, stop when validation stops improving.
        steps: Train for this many updates.
        seed: The seed of all randomness; 0 by default.
        resume: Continue the run in --out.
        overwrite: Replace the model in --out.
        parent: A model to fine-tune.
        threads: CPU threads to use.
    """
    started = time.monotonic()
    from wordshape.settings import read_config
    from wordshape.tasks.run import Run

    limit_threads(threads)
    model = Run(
        task=task,
        train=train,
        out=out,
        valid=valid,
        back_translated=back_translated,
        preset=preset,
        settings=(read_config(config) if config else {}) | dict(map(_setting, changes or ())),
        minutes=minutes,
        steps=steps,
        seed=seed,
        resume=resume,
        overwrite=overwrite,
        parent=parent,
        layout=(reading or Reading()).layout(),
        command=shlex.join(["wordshape", *sys.argv[1:]]),
    ).execute(started)
    step = model.provenance["validation"].get("step")
    which = "the model" if step is None else f"the best model, from step {step}"
    log.info("%s holds %s.", out, which)


def predict(
    model: str,
    file: Input = "-",
    /,
    *,
    json: bool = False,
    beam: int | None = None,
    nbest: Annotated[int | None, Parameter(alias="--top")] = None,
    abstain: float | None = None,
    column: Annotated[str | None, Parameter(alias="--columns")] = None,
    lexicon: str | None = None,
    encoding: str = "utf-8",
    threads: Threads | None = None,
    search: Search | None = None,
) -> None:
    """Print one output for each line of input.

    Args:
        model: A model folder, or a shipped model: `de-en`, `en-g2p`, `ar-en-names`, `places`.
        file: The input; `-` is standard input. A tab parts two texts, or a word and its features.
        json: Print JSON Lines with scores and warnings.
        beam: The width of the search. By default the model's own.
        nbest: Give this many outputs: separated by tabs, or as `alternatives` with --json.
        abstain: Give no label where a classifier's probability is below this.
        column: Read this column of a table, by name or number, and keep the other columns.
            For a model that reads two, name both: `left,right`.
        lexicon: A table of words and outputs, which a transducer consults first.
        encoding: The encoding of the input.
        threads: CPU threads to use.
    """
    from wordshape.cli.printing import Printer

    limit_threads(threads)
    loaded = load(model, lexicon, encoding, search)
    loaded = loaded if abstain is None else loaded.abstaining(abstain)
    printer = Printer(loaded, as_json=json, beam=beam, nbest=nbest)
    if column is None:
        printer.print_lines(file, encoding)
    else:
        printer.print_table(file, column, encoding)


def tune(
    model: Path, /, *, valid: Files, threads: Threads | None = None, reading: Reading | None = None
) -> None:
    """Choose a translator's beam and length penalty, and store them in its folder.

    Args:
        model: A model folder.
        valid: Validation data: one table, or two line-aligned files.
        threads: CPU threads to use.
    """
    from wordshape.folder import SHIPPED, locate

    limit_threads(threads)
    if (folder := locate(str(model))).is_relative_to(SHIPPED):
        raise UserError(f"A shipped model is not changed. Copy {folder}, and tune the copy.")
    tuned = wordshape.load(folder).tuned(valid, (reading or Reading()).layout())
    tuned.save(folder)
    found = tuned.settings.decoding
    print(f"{folder} now has beam {found.beam} and length penalty {found.length_penalty:g}.")


def export(model: str, /, *, out: Path, overwrite: bool = False) -> None:
    """Write a model as int8 ONNX, which runs faster and without PyTorch.

    Args:
        model: A model folder with its task's default preset, or a shipped model's name.
        out: The folder to write. Every command that takes a model takes it.
        overwrite: Replace an export in --out.
    """
    wordshape.export(model, out, overwrite=overwrite)
    log.info("%s holds the exported model.", out)


def data(
    name: str,
    /,
    *,
    out: Path,
    source: str | None = None,
    download: Annotated[Path | None, Parameter(name="--from")] = None,
    overwrite: bool = False,
) -> None:
    """Fetch public data: train.tsv, valid.tsv and test.tsv, or tables of real errors.

    Args:
        name: Sentences: multi30k, tatoeba, iwslt. Words: cmudict, ar2en, sigmorphon. Pairs:
            cognates-ie, cognates-aa, cognates-ie-leaky, toponyms. Labels: sms-spam, synthetic,
            drug-reviews, drug-ratings. Errors: typos. Tests only: wmt21-news, software-help,
            tico19, winomt, morpheval.
        out: The folder to write.
        source: The source language, where there is a choice: de, fr or cs; fre, kor or gre.
        download: The folder of your own download of IWSLT or of the drug reviews.
        overwrite: Replace tables in --out.
    """
    wordshape.fetch(name, out, source=source, download=download, overwrite=overwrite)


def _setting(change: str) -> tuple[str, Any]:
    """Read `key=value`, where the value is TOML or else a bare string."""
    key, equals, value = change.partition("=")
    if not equals:
        raise UserError(f"--set takes KEY=VALUE, as in model.width=128, not '{change}'.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value.strip()
