"""The tasks, and loading a model of any of them."""

from importlib import import_module
from typing import Any

from wordshape.arrays import Arrays
from wordshape.errors import UserError
from wordshape.folder import blaming, locate, read_model
from wordshape.settings import Settings
from wordshape.tasks.model import Model
from wordshape.text.files import FilePath

TASKS = {
    "translate": "wordshape.tasks.translate.translator:Translator",
    "transduce": "wordshape.tasks.transduce.transducer:Transducer",
    "match": "wordshape.tasks.match.matcher:Matcher",
    "classify": "wordshape.tasks.classify.classifier:Classifier",
}


def model_class(task: str) -> type[Model]:
    if task not in TASKS:
        raise UserError(f"There is no task '{task}'. Choose from: {', '.join(TASKS)}.")
    module, _, name = TASKS[task].partition(":")
    found: type[Model] = getattr(import_module(module), name)
    return found


def load(model: FilePath) -> Model:
    """Open a model folder, or a shipped model such as `de-en`."""
    folder = locate(model)
    description, arrays = read_model(folder)
    with blaming(folder):
        return restore(description, arrays)


def restore(description: dict[str, Any], arrays: Arrays) -> Model:
    """Undo `Model.describe`."""
    settings = Settings.model_validate(description["settings"])
    model = model_class(description["task"]).restore(description["symbols"], arrays, settings)
    model.load_weights(arrays)
    model.provenance = description["provenance"]
    return model
