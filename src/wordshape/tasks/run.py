"""Start, resume or fine-tune a training run in a folder."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wordshape import extras
from wordshape import folder as files
from wordshape.arrays import Arrays, prefixed, section
from wordshape.errors import UserError
from wordshape.settings import SHAPING, Budget, Settings, flatten
from wordshape.tasks import load, model_class, restore
from wordshape.tasks.data import TrainingData
from wordshape.tasks.model import Model
from wordshape.tasks.presets import read_preset
from wordshape.text.files import FilePath, make_folder
from wordshape.text.pairs import Data, Layout

log = logging.getLogger(__name__)

_OUTPUTS = (files.DESCRIPTION, files.CHECKPOINT, files.WEIGHTS, files.METRICS, files.CURVE)
_FIXED = (*(f"{name}." for name in SHAPING), "labels.ngrams")


@dataclass(frozen=True, kw_only=True)
class Run:
    """The arguments of `wordshape.train`."""

    task: str
    train: Data
    out: FilePath
    valid: Data | None = None
    """By default a part of `train` that shares no source with the rest."""
    back_translated: Data | None = None
    """More training pairs for a translator, whose sources are machine output."""
    preset: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the preset, such as `{"model.width": 128}`."""
    minutes: float | None = None
    steps: int | None = None
    seed: int | None = None
    resume: bool = False
    overwrite: bool = False
    parent: FilePath | None = None
    """A model to fine-tune."""
    layout: Layout = field(default_factory=Layout)
    command: str | None = None
    """Recorded in the model."""

    def execute(self, started: float | None = None) -> Model:
        """Train, and return the best model. The budget has been running since `started`."""
        started = started or time.monotonic()
        budget, folder = Budget(self.minutes, self.steps), Path(self.out).expanduser()
        if self.seed is not None and not 0 <= self.seed < 2**63:
            raise UserError("--seed takes a whole number from 0 to 2^63.")
        extras.require("Training", "torch")
        self._check_folder(folder)
        sources = self.train, self.valid, self.back_translated
        data = TrainingData.read(self._class, self.layout, *sources)
        from wordshape.training.team import joining

        with joining() as team, _locked(folder) if team.is_leader else nullcontext():
            self._train(data, budget, folder, started, team.is_leader)
            team.total([0])  # Nobody loads the model before the leader has written it.
        return load(folder)

    @property
    def _class(self) -> type[Model]:
        return model_class(self.task)

    def _train(
        self, data: TrainingData, budget: Budget, folder: Path, started: float, is_leader: bool
    ) -> None:
        import torch

        from wordshape.training.hardware import describe_hardware
        from wordshape.training.loop import Trainer

        plan: dict[str, Any] = {"data": data.fingerprint(), "budget": asdict(budget)}
        checkpoint = None
        if self.resume and (folder / files.CHECKPOINT).exists():
            checkpoint = files.read_arrays(folder / files.CHECKPOINT)
            with files.blaming(folder / files.CHECKPOINT):
                model, plan = self._resumed(*checkpoint, plan)
            if self.command:
                model.provenance.setdefault("resumed_by", []).append(self.command)
            train, valid = data.split(model.settings.training.max_length, plan["seed"])
        else:
            plan["seed"] = self.seed or 0
            parent = None if self.parent is None else load(self.parent)
            settings = self._starting_settings(parent, len(data.train))
            train, valid = data.split(settings.training.max_length, plan["seed"])
            torch.manual_seed(plan["seed"])
            model = self._class.create(train, settings, parent)
            model.inherit(parent)
            model.provenance = self._provenance(parent, plan["seed"], len(train))

        problem = model.problem(train, valid, folder, plan["seed"])
        if is_leader and not checkpoint:
            for path in [*(folder / name for name in _OUTPUTS), *files.graph_files(folder)]:
                path.unlink(missing_ok=True)
        if problem is None:
            model.provenance["validation"] = scores = model.validate(valid)
            log.info("  ".join(f"{name} {value:.2f}" for name, value in scores.items()))
            if is_leader:
                model.save(folder)
            return
        trainer = Trainer(problem, model.settings.training, Budget(**plan["budget"]), folder)
        hardware = describe_hardware(trainer.device, trainer.dtype, trainer.team.size)
        model.provenance["hardware"] = sorted({*model.provenance.get("hardware", ()), hardware})
        if checkpoint:
            trainer.restore(*checkpoint)
            if trainer.schedule.is_over() and trainer.state.is_finished:
                if model.settings != Settings.model_validate(checkpoint[1]["model"]["settings"]):
                    raise UserError("This run is finished. New settings need a larger budget too.")
                log.info("This run is finished. Give a larger budget to train it further.")
                return
            log.info("Resuming at step %d.", trainer.state.step)
            trainer.state.is_finished = False
        elif self.parent is not None:
            trainer.validate()
        sizes = f"{len(train):,} pairs, validating on {len(valid):,}"
        log.info("Training on %s, with %s.", sizes, hardware)
        description, arrays = model.describe()
        del checkpoint
        trainer.run(started, {"plan": plan, "model": description}, prefixed("module", arrays))

    def _check_folder(self, folder: Path) -> None:
        if self.resume and self.overwrite:
            raise UserError("Give --resume or --overwrite, not both.")
        if self.parent is not None and files.locate(self.parent).resolve() == folder.resolve():
            raise UserError("--from and --out name the same folder. Fine-tune into a new one.")
        taken = [name for name in _OUTPUTS if (folder / name).exists()]
        if not taken or self.overwrite or (self.resume and files.CHECKPOINT in taken):
            return
        way_on = "Continue it with --resume" if files.CHECKPOINT in taken else "Fine-tune --from it"
        raise UserError(
            f"{folder} already holds {taken[0]}. {way_on}, choose another --out, "
            "or replace it with --overwrite."
        )

    def _starting_settings(self, parent: Model | None, pairs: int) -> Settings:
        if parent is None:
            preset = read_preset(
                self._class.presets, self.preset or self._class.default_preset, pairs
            )
            return self._class.apply(Settings().updated(preset), self.settings)
        if parent.task != self.task:
            raise UserError(f"{self.parent} is a model for '{parent.task}', not '{self.task}'.")
        if parent.graphs:
            raise UserError(f"{self.parent} is exported. Fine-tune the model that it came from.")
        is_tuned = parent.provenance.get("parent") is not None
        rate = parent.settings.training.learning_rate / (1 if is_tuned else 4)
        return self._changed(parent.settings.updated({"training.learning_rate": rate}), parent)

    def _changed(self, settings: Settings, model: Model) -> Settings:
        """Apply the user's changes, none of which may alter the shape of an existing model."""
        if self.preset not in (None, preset := model.provenance.get("preset")):
            raise UserError(f"The model was made with the preset '{preset}'. Leave out --preset.")
        changed = self._class.apply(settings, self.settings)
        before, after = flatten(settings.model_dump()), flatten(changed.model_dump())
        for key in before:
            if key.startswith(_FIXED) and before[key] != after[key]:
                raise UserError(f"The model has {key}={before[key]}, which cannot change.")
        return changed

    def _resumed(
        self, arrays: Arrays, note: dict[str, Any], wish: dict[str, Any]
    ) -> tuple[Model, dict[str, Any]]:
        plan, description = note["plan"], note["model"]
        if plan["data"] != wish["data"]:
            raise UserError(
                "--resume needs the data that the run began with. To go on with other data, "
                "fine-tune into a new folder with --from."
            )
        if self.seed not in (None, plan["seed"]):
            raise UserError(f"The run began with --seed {plan['seed']}, which cannot change.")
        arrays = section("module", arrays)
        stored = restore(description, arrays)
        changed = self._changed(stored.settings, stored)
        if changed.training.curriculum != stored.settings.training.curriculum:
            raise UserError(
                "training.curriculum cannot change within a run. Fine-tune with --from."
            )
        settings = changed.model_dump()
        budget = wish["budget"] if Budget(**wish["budget"]) else plan["budget"]
        return restore({**description, "settings": settings}, arrays), {**plan, "budget": budget}

    def _provenance(self, parent: Model | None, seed: int, pairs: int) -> dict[str, Any]:
        default = parent.provenance.get("preset") if parent else self._class.default_preset
        return {
            "wordshape": version("wordshape"),
            "command": self.command,
            "preset": self.preset or default,
            "parent": None if self.parent is None else Path(self.parent).name,
            "seed": seed,
            "pairs": pairs,
        }


def train(
    task: str,
    train: Data,
    *,
    out: FilePath,
    valid: Data | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    **options: Any,
) -> Model:
    """Train a model in the folder `out` and return it. `Run` lists the other options.

    >>> model = wordshape.train("translate", "pairs.tsv", out="model", minutes=10, preset="robust")
    """
    run = Run(task=task, train=train, out=out, valid=valid, minutes=minutes, steps=steps, **options)
    return run.execute()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep a second run out of the folder. The system frees the lock of a killed process."""
    make_folder(folder)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another run is training in {folder}.") from None
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
