"""Read a recipe, and lay out its cells."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from wordshape.datasets import DATASETS
from wordshape.errors import UserError
from wordshape.metrics import Scoring
from wordshape.noise.recipe import parse_kind
from wordshape.settings import Budget, Section, Settings, flatten, read_toml
from wordshape.tasks import model_class
from wordshape.tasks.presets import read_preset

MAX_CELLS = 10_000


class Test(Section):
    part: str = "test"
    """The table to score on."""
    noise: tuple[str, ...] = ()
    """The score is the mean over one noisy copy for each of these."""
    data: str | None = None
    """Another data set than the one trained on."""
    metrics: tuple[str, ...] = ()
    """In place of the recipe's."""
    decoding: dict[str, Any] = Field(default_factory=dict)
    measure: Literal["scores", "sensitivity", "novelty", "winomt", "morphology", "alignment"] = (
        "scores"
    )
    show: tuple[str, ...] = ()
    """The figures that become columns. By default all."""


class Setup(Section):
    """All that decides a cell's result, but for its seed."""

    task: str
    data: str
    """A name that `wordshape data` knows, or a folder with train.tsv, valid.tsv and test.tsv."""
    source: str | None = None
    reverse: bool = False
    """Swap source and target, so as to translate from English."""
    preset: str | None = None
    model: str | None = None
    """A finished model to score, in place of training one."""
    steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    metrics: tuple[str, ...] = ()
    positive: str | None = None
    beta: Annotated[float, Field(ge=0, le=1000)] = 2
    tests: dict[str, Test] = Field({"test": Test()}, min_length=1)
    sample: PositiveInt | None = None
    """Use at most this many rows of each table."""
    tune: bool = False
    """Choose the beam and the length penalty on the validation data."""

    @property
    def languages(self) -> tuple[str | None, str | None]:
        """Of the inputs and the outputs. Only the public sets are known to lead into English."""
        choices = DATASETS[self.data].languages if self.data in DATASETS else ()
        other = self.source or next(iter(choices), None)
        if self.task != "translate":
            return other or "en", None
        return ("en", other) if self.reverse else (other, "en" if choices else None)

    @property
    def training(self) -> "Setup":
        """Without what only matters once the model is trained."""
        testing = {"metrics", "positive", "beta", "tests", "tune"}
        return Setup.model_validate(self.model_dump(exclude=testing))


class Recipe(Section):
    title: str = "Study"
    seeds: tuple[NonNegativeInt, ...] = Field((0,), min_length=1)
    spread: tuple[str, ...] = ()
    """Tests whose standard deviation makes one more column."""
    facts: tuple[Literal["parameters", "examples", "minutes", "speed"], ...] = ()
    """More columns, about the model and its training."""
    plots: tuple[tuple[str, str], ...] = ()
    """For each further plot, the titles of the column or axis along x and of the column along y."""
    grid: tuple[dict[str, list[Any] | dict[str, dict[str, Any]]], ...] = ({},)
    """Each grid is a product of axes: a list of one key's values, or named sets of changes."""


@dataclass(frozen=True)
class Cell:
    labels: Mapping[str, str]
    """Its place on each axis."""
    setup: Setup
    seed: int

    @property
    def name(self) -> str:
        """A folder's name. It changes with anything that would change the result."""
        setup = json.dumps(
            [self.setup.model_dump(exclude_defaults=True), self.seed], sort_keys=True
        )
        words = re.findall("[a-z0-9]+", " ".join(self.labels.values()).lower())
        readable = "-".join([*words, f"seed{self.seed}"])[-80:]
        return f"{readable}-{hashlib.sha256(setup.encode()).hexdigest()[:10]}"


def read_recipe(path: Path, *, smoke: bool = False) -> tuple[Recipe, list[Cell]]:
    """With `smoke`, the table `[smoke]` overrides everything else."""
    content = read_toml(path)
    if smoke and "smoke" not in content:
        raise UserError(f"{path} has no table [smoke].")
    try:
        overrides = dict(content.pop("smoke", {})) if smoke else {}
        content.pop("smoke", None)
        own = {key: table.pop(key) for table in (content, overrides) for key in _own_keys(table)}
        recipe, cells = Recipe.model_validate(own), []
        for labels, changes in _rows(recipe):
            setup = Setup.model_validate(_merged(content, *changes, overrides))
            _check(setup, recipe)
            cells += [Cell(labels, setup, seed) for seed in dict.fromkeys(recipe.seeds)]
            if len(cells) > MAX_CELLS:
                raise UserError(f"It has over {MAX_CELLS:,} cells. Split it.")
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"][:1] == ("grid",) and len(problem["loc"]) > 2:
            raise UserError(
                f"{path}: '{problem['loc'][2]}' under [[grid]] is neither a list nor named sets of "
                'changes. Quote a dotted key ("model.width"), and put other keys above the grids.'
            ) from None
        raise UserError(
            f"{path}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}."
        ) from None
    except (UserError, TypeError, ValueError) as error:
        raise UserError(f"{path}: {error}") from None
    if not cells:
        raise UserError(f"{path} has an empty axis, and so no cell.")
    return recipe, cells


def _own_keys(table: Mapping[str, Any]) -> list[str]:
    return [key for key in table if key in Recipe.model_fields]


def _rows(recipe: Recipe) -> Iterator[tuple[dict[str, str], list[dict[str, Any]]]]:
    seen = []
    for grid in recipe.grid:
        axes = [
            options.items()
            if isinstance(options, dict)
            else [(_label(v), {key: v}) for v in options]
            for key, options in grid.items()
        ]
        for places in product(*axes):
            short = [key.rpartition(".")[2] for key in grid]
            names = short if len(set(short)) == len(short) else list(grid)
            labels = dict(zip(names, (label for label, _ in places), strict=True))
            if labels in seen:
                raise UserError(f"Two rows are named {', '.join(labels.values())}.")
            seen.append(labels)
            yield labels, [changes for _, changes in places]


def _label(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win. Keys that are no field of `Setup` are settings."""
    merged: dict[str, Any] = {"settings": {}}
    for layer in layers:
        if "steps" in layer or "minutes" in layer:
            merged |= {"steps": None, "minutes": None}
        for key, value in layer.items():
            if key == "settings":
                merged["settings"] |= flatten(dict(value))
            elif key in Setup.model_fields and not (key == "model" and isinstance(value, dict)):
                merged[key] = value
            else:
                merged["settings"] |= flatten({key: value})
    return merged


def _check(setup: Setup, recipe: Recipe) -> None:
    """Fail now, and not hours into the study."""
    task = model_class(setup.task)
    preset = read_preset(task.presets, setup.preset or task.default_preset, 0)
    settings = task.apply(Settings().updated(preset), setup.settings)
    if setup.tune and setup.task != "translate":
        raise UserError("Only translators tune their search.")
    Budget(setup.minutes, setup.steps)
    Scoring(metrics=setup.metrics)
    for test in setup.tests.values():
        Scoring(metrics=test.metrics)
        task.apply(settings, {"decoding": test.decoding})
        is_natural = test.measure == "sensitivity" or "natural" in "".join(test.noise)
        if is_natural and not setup.languages[0]:
            raise UserError("Real errors need the language of the inputs. Name it as `source`.")
        suits = {"alignment": "transduce", "scores": setup.task, "sensitivity": setup.task}
        if suits.get(test.measure, "translate") != setup.task:
            raise UserError(f"The measure '{test.measure}' does not suit the task '{setup.task}'.")
    for noise in (noise for test in setup.tests.values() for noise in test.noise):
        for part in noise.split("+"):
            parse_kind(part, 0.1)
    if len(recipe.spread) == 1 or not set(recipe.spread) <= set(setup.tests):
        raise UserError(f"spread takes two or more of the tests: {', '.join(setup.tests)}.")
