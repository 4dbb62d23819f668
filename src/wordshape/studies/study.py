"""Run each cell of a recipe once."""

import json
import logging
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from wordshape.errors import UserError
from wordshape.folder import CHECKPOINT, DESCRIPTION, blaming
from wordshape.metrics import Estimate, Scoring
from wordshape.studies.materials import Materials
from wordshape.studies.recipe import Cell, read_recipe
from wordshape.studies.summary import Summary, summarize
from wordshape.tasks import load
from wordshape.tasks.model import Model
from wordshape.tasks.run import Run
from wordshape.text.files import FilePath, make_folder, write_text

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
) -> Summary:
    """Run the cells that `out` lacks, and write results.json, results.md and results.png there.

    `shard=(2, 3)` takes every third cell, from the second on. Processes that share `out` also
    share the work. `download` is the folder of data that users must fetch themselves.
    """
    if not 1 <= shard[0] <= shard[1]:
        raise UserError("--shard takes a part and the number of parts, as in 2/3.")
    path, folder = Path(recipe).expanduser(), Path(out).expanduser() / ("smoke" if smoke else "")
    plan, cells = read_recipe(path, smoke=smoke)
    materials = Materials(path.parent, folder / "data", Path(download) if download else None)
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
    import torch

    setup, began = cell.setup, time.monotonic()
    tests = {test.part: materials.pairs(setup, test.part) for test in setup.tests.values()}
    if setup.model:
        model = load(materials.model(setup.model))
        if model.task != setup.task:
            raise UserError(f"{setup.model} is a model for '{model.task}', not '{setup.task}'.")
    else:
        model = _trained(cell, place / "model", materials)
    scoring, scores = Scoring(metrics=setup.metrics, positive=setup.positive), {}
    for name, test in setup.tests.items():
        pairs = tests[test.part]
        copies = [materials.noisy(setup, pairs, kind) for kind in test.noise] or [pairs]
        found = [model.score(copy, scoring).measures for copy in copies]
        draws = {metric: np.mean([m[metric].draws for m in found], axis=0) for metric in found[0]}
        scores[name] = {m: asdict(e) for m, d in draws.items() if (e := Estimate.of(d))}
    shown = next(iter(tests.values()))[:_EXAMPLES]
    result = {
        "labels": cell.labels,
        "seed": cell.seed,
        "setup": setup.model_dump(exclude_defaults=True),
        "scores": scores,
        "validation": model.provenance["validation"],
        "seconds": time.monotonic() - began,
        "threads": torch.get_num_threads(),
        "examples": [[*pair, model.predict(pair.source)] for pair in shown],
    }
    write_text(place / RESULT, json.dumps(result, ensure_ascii=False, indent=1))
    (place / "model" / CHECKPOINT).unlink(missing_ok=True)


def _trained(cell: Cell, folder: Path, materials: Materials) -> Model:
    setup, can_resume = cell.setup, (folder / CHECKPOINT).exists()
    if (folder / DESCRIPTION).exists() and not can_resume:
        return load(folder)
    has_valid = materials.path(setup, "valid").exists()
    return Run(
        task=setup.task,
        train=materials.pairs(setup, "train"),
        valid=materials.pairs(setup, "valid") if has_valid else None,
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
