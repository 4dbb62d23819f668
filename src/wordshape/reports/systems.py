"""Models, commands and functions, made alike: a name, and texts in, texts out."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from importlib.metadata import version

from wordshape.errors import UserError
from wordshape.folder import model_name
from wordshape.reports.command import Command
from wordshape.tasks import load
from wordshape.tasks.model import Model
from wordshape.text.files import FilePath

Function = Callable[[list[str]], Iterable[str]]
Subject = FilePath | Model | Command | Function
"""A model folder, a shipped model's name, a loaded model, a command, or a function of a list."""
Subjects = Subject | Sequence[Subject] | Mapping[str, Subject]


@dataclass(frozen=True)
class System:
    name: str
    function: Function
    key: str
    """A digest of all that is known of it."""
    model: Model | None = None

    def __call__(self, texts: list[str]) -> list[str]:
        answer = self.function(list(texts))
        outputs = (
            list(answer)
            if isinstance(answer, Iterable) and not isinstance(answer, str | Mapping | Set)
            else []
        )
        if len(outputs) != len(texts) or not all(isinstance(text, str) for text in outputs):
            raise UserError(
                f"It was given a list of {len(texts):,} texts, and must return as many strings. "
                "Wrap a function of one text: lambda texts: [f(text) for text in texts]"
            )
        return outputs


def as_systems(subjects: Subjects) -> list[System]:
    if isinstance(subjects, Mapping):
        named = list(subjects.items())
    else:
        is_many = isinstance(subjects, Sequence) and not isinstance(subjects, str)
        listed: Sequence[Subject] = subjects if is_many else [subjects]  # type: ignore[assignment, list-item]
        named = list(zip(distinct_names(listed), listed, strict=True))
    if not named:
        raise UserError("Give a model, or a command with --command.")
    return [_system(name, subject) for name, subject in named]


def distinct_names(subjects: Sequence[Subject]) -> list[str]:
    names = list(map(_name, subjects))
    return [f"{name} #{at}" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def _name(subject: Subject) -> str:
    if isinstance(subject, str | os.PathLike):
        return model_name(subject)
    if isinstance(subject, Model):
        return str(subject.provenance.get("preset") or subject.task)
    if isinstance(subject, Command):
        return subject.name
    return getattr(subject, "__name__", type(subject).__name__).strip("<>")


def _system(name: str, subject: Subject) -> System:
    if isinstance(subject, str | os.PathLike):
        subject = load(subject)
    if not isinstance(subject, Model):
        line = subject.line if isinstance(subject, Command) else None
        return System(name, subject, digest(name, line))
    if subject.fields > 1:
        raise UserError(f"{name} reads two fields, and only models of one text can be stressed.")
    description, arrays = subject.describe()
    weights = [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays.values()]
    return System(
        name, subject.predict, digest(version("wordshape"), description, weights), subject
    )
