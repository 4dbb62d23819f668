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
    from wordshape.datasets import fetch
    from wordshape.metrics import score_translations
    from wordshape.tasks import load
    from wordshape.tasks.model import Model, Prediction
    from wordshape.tasks.run import train
    from wordshape.text.pairs import Layout

__all__ = [
    "Layout",
    "Model",
    "Prediction",
    "TrainingInterrupted",
    "UserError",
    "fetch",
    "load",
    "score_translations",
    "train",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "Layout": "text.pairs",
    "Model": "tasks.model",
    "Prediction": "tasks.model",
    "fetch": "datasets",
    "load": "tasks",
    "score_translations": "metrics",
    "train": "tasks.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordshape' has no attribute '{name}'")
    return getattr(import_module(f"wordshape.{_HOMES[name]}"), name)
