"""Text models that read letters by their shape.

>>> import wordshape
>>> model = wordshape.load("de-en")
>>> model.predict("Ich hbae ein nеues Fahrad.")
'I have a new bicycle.'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordshape.errors import TrainingInterrupted, UserError

if TYPE_CHECKING:
    from wordshape import noise
    from wordshape.datasets import fetch
    from wordshape.exporting import export
    from wordshape.metrics import Scoring, score
    from wordshape.reports.command import Command
    from wordshape.reports.stress import stress
    from wordshape.studies.study import study
    from wordshape.tasks import load
    from wordshape.tasks.model import Explanation, Model, Prediction
    from wordshape.tasks.run import train
    from wordshape.text.pairs import Layout

__all__ = [
    "Command",
    "Explanation",
    "Layout",
    "Model",
    "Prediction",
    "Scoring",
    "TrainingInterrupted",
    "UserError",
    "export",
    "fetch",
    "load",
    "noise",
    "score",
    "stress",
    "study",
    "train",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "Command": "reports.command",
    "Explanation": "tasks.model",
    "Layout": "text.pairs",
    "Model": "tasks.model",
    "Prediction": "tasks.model",
    "Scoring": "metrics",
    "export": "exporting",
    "fetch": "datasets",
    "load": "tasks",
    "score": "metrics",
    "stress": "reports.stress",
    "study": "studies.study",
    "train": "tasks.run",
}


def __getattr__(name: str) -> Any:
    if name == "noise":
        return import_module("wordshape.noise")
    if name not in _HOMES:
        raise AttributeError(f"module 'wordshape' has no attribute '{name}'")
    return getattr(import_module(f"wordshape.{_HOMES[name]}"), name)
