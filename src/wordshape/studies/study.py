"""Run each cell of a recipe once."""

import json
import logging
import os
import shutil
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wordshape.arrays import section
from wordshape.errors import UserError
from wordshape.folder import CHECKPOINT, CURVE, DESCRIPTION, METRICS, WEIGHTS, blaming
from wordshape.studies import measures
from wordshape.studies.materials import Materials
from wordshape.studies.recipe import Cell, read_recipe
from wordshape.studies.summary import Summary, summarize
from wordshape.tasks import load
from wordshape.tasks.model import Model
from wordshape.tasks.run import Run
from wordshape.text.files import FilePath, make_folder, replacing, write_text
from wordshape.threads import thread_limit

log = logging.getLogger(__name__)

RESULT = "result.json"
_EXAMPLES = 20


def study(
    recipe: FilePath,
    out: FilePath,
    *,
    smoke: bool = False,
    shard: tuple[int, int] = (1, 1),
    download: FilePath | None = None,
    tagger: str | None = None,
) -> Summary:
    """Run the cells that `out` lacks, and write results.json, results.md and results.png there.

    `shard=(2, 3)` takes every third cell, from the second on. Processes that share `out` also
    share the work. `download` is the folder of data that users must fetch themselves. `tagger`
    is a shell command that prints CoNLL-U, for the tests of gender and morphology.
    """
    if not 1 <= shard[0] <= shard[1]:
        raise UserError("--shard takes a part and the number of parts, as in 2/3.")
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UserError("A study does not run under torchrun. Start one process for each device.")
    path, folder = Path(recipe).expanduser(), Path(out).expanduser() / ("smoke" if smoke else "")
    plan, cells = read_recipe(path, smoke=smoke)
    materials = Materials(
        path.parent, folder / "data", Path(download) if download else None, tagger
    )
    if any(measures.needs_tagger(cell.setup) for cell in cells):
        measures.tagger(materials)
    places = [folder / "cells" / f"{cell.name}{materials.stamp(cell.setup)}" for cell in cells]
    for at in range(shard[0] - 1, len(cells), shard[1]):
        make_folder(places[at])
        try:
            with FileLock(places[at] / ".cell.lock", blocking=False):
                if not (places[at] / RESULT).exists():
                    log.info("Cell %d of %d: %s", at + 1, len(cells), cells[at].name)
                    _run(cells[at], places[at], materials)
        except Timeout:
            log.info("Another process has cell %d.", at + 1)
    summary = summarize(plan, cells, list(map(_result, places)))
    make_folder(folder)
    with FileLock(folder / ".lock"):
        summary.write(folder)
    return summary


def _run(cell: Cell, place: Path, materials: Materials) -> None:
    setup, began = cell.setup, time.monotonic()
    for test in setup.tests.values():  # A missing table shows now, and not after training.
        if test.measure not in ("winomt", "morphology"):
            materials.pairs(setup, test.part, test.data)
    valid = materials.pairs(setup, "valid") if setup.tune else None
    if setup.model:
        model = load(materials.model(setup.model))
        if model.task != setup.task:
            raise UserError(f"{setup.model} is a model for '{model.task}', not '{setup.task}'.")
    else:
        model = _trained(cell, place, materials)
    model = model.tuned(valid) if valid else model
    exams = {
        name: measures.Examination(model.decoding(**test.decoding), setup, test, materials)
        for name, test in setup.tests.items()
    }
    scores = {name: {m: asdict(e) for m, e in x.figures().items()} for name, x in exams.items()}
    first = next((x for x in exams.values() if x.test.measure == "scores"), None)
    result = {
        "labels": cell.labels,
        "seed": cell.seed,
        "setup": setup.model_dump(exclude_defaults=True),
        "scores": scores,
        "validation": model.provenance["validation"],
        "decoding": model.settings.decoding.model_dump(),
        "seconds": time.monotonic() - began,
        "facts": _facts(model, place / "model") | ({"speed": first.speed()} if first else {}),
        "threads": thread_limit(),
        "hardware": model.provenance.get("hardware", []),
        "examples": [[*p, first.model.predict(p.source)] for p in first.pairs[:_EXAMPLES]]
        if first
        else [],
    }
    write_text(place / RESULT, json.dumps(result, ensure_ascii=False, indent=1))
    (place / "model" / CHECKPOINT).unlink(missing_ok=True)


def _facts(model: Model, folder: Path) -> dict[str, float]:
    weights = section("network", model.describe()[1]).values()
    facts = {"parameters": float(sum(weight.size for weight in weights))} if weights else {}
    if (folder / METRICS).exists():
        last = json.loads((folder / METRICS).read_bytes().splitlines()[-1])
        facts |= {"examples": last["examples"], "minutes": last["seconds"] / 60}
    return facts


def _trained(cell: Cell, place: Path, materials: Materials) -> Model:
    """Cells that differ only in their tests share a mark, and the later one copies the model."""
    training, folder = cell.setup.training, place / "model"
    mark = f"trained-{Cell({}, training, cell.seed).name}{materials.stamp(training, tests=False)}"
    if not folder.exists() and (twin := next(place.parent.glob(f"*/{mark}"), None)):
        make_folder(folder)
        for name in (WEIGHTS, METRICS, CURVE, DESCRIPTION):
            if (original := twin.parent / "model" / name).exists():
                with replacing(folder / name) as scratch:
                    shutil.copyfile(original, scratch)
    model = _train(cell, folder, materials)
    write_text(place / mark, "")
    return model


def _train(cell: Cell, folder: Path, materials: Materials) -> Model:
    setup, can_resume = cell.setup, (folder / CHECKPOINT).exists()
    if (folder / DESCRIPTION).exists() and not can_resume:
        return load(folder)
    return Run(
        task=setup.task,
        train=materials.training(setup, "train") or (),
        valid=materials.training(setup, "valid"),
        back_translated=materials.training(setup, "back"),
        layout=materials.layout(setup),
        out=folder,
        preset=setup.preset,
        settings=setup.settings,
        minutes=setup.minutes,
        steps=setup.steps,
        seed=cell.seed,
        resume=can_resume,
        overwrite=not can_resume,
    ).execute()


def _result(place: Path) -> dict[str, Any] | None:
    if not (place / RESULT).exists():
        return None
    with blaming(place / RESULT):
        result: dict[str, Any] = json.loads((place / RESULT).read_bytes())
    return result
