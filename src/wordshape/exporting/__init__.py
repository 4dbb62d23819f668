"""Turn a model into int8 ONNX graphs. They are written from its weights, without PyTorch."""

from pathlib import Path

import numpy as np

from wordshape import extras
from wordshape.arrays import prefixed, section
from wordshape.errors import UserError
from wordshape.folder import (
    CHECKPOINT,
    DESCRIPTION,
    GRAPH,
    WEIGHTS,
    blaming,
    graph_files,
    locate,
    read_model,
)
from wordshape.settings import Settings
from wordshape.tasks import model_class, restore
from wordshape.tasks.model import Model
from wordshape.text.files import FilePath, make_folder

_WORD_ENCODERS = ("rnn", "deep-cnn", "cnn", "unigram")
_EMBEDDINGS = ("glyph", "learned")
# For each task, the values in the section `model` that there are graphs for.
_SUPPORTED: dict[str, dict[str, tuple[object, ...]]] = {
    "translate": {"reader": ("word-cnn",), "embedding": ("glyph",)},
    "transduce": {
        "architecture": ("edit",),
        "normalized": (True,),
        "encoder": _WORD_ENCODERS,
        "second_encoder": (None, *_WORD_ENCODERS),
        "embedding": _EMBEDDINGS,
    },
    "match": {"architecture": ("stance",), "encoder": ("rnn",), "embedding": _EMBEDDINGS},
    "classify": {"architecture": ("cnn",), "embedding": _EMBEDDINGS},
}


def export(model: FilePath, out: FilePath, *, overwrite: bool = False) -> Model:
    """Write the exported model to the folder `out`, and return it."""
    extras.require("Exporting", "onnx", "onnxruntime")
    from wordshape.exporting import scorers, transducer, translator
    from wordshape.exporting.layers import Layer

    source, folder = locate(model), Path(out).expanduser()
    description, arrays = read_model(source)
    if section(GRAPH, arrays):
        raise UserError(f"{model} is exported already.")
    _check_folder(folder, overwrite=overwrite)
    builders = {
        "translate": translator.graphs,
        "transduce": transducer.graphs,
        "match": scorers.matcher,
        "classify": scorers.classifier,
    }
    with blaming(source):
        task, settings = description["task"], Settings.model_validate(description["settings"])
        _check_model(task, settings)
        graphs = builders[task](Layer(section("network", arrays)), settings.model)
        arrays |= prefixed(GRAPH, {k: np.frombuffer(v, np.uint8) for k, v in graphs.items()})
        exported = restore(description, arrays)
    make_folder(folder)
    for path in [folder / DESCRIPTION, folder / WEIGHTS, *graph_files(folder)]:
        path.unlink(missing_ok=True)
    exported.save(folder)
    return exported


def _check_model(task: str, settings: Settings) -> None:
    default = model_class(task).default_preset
    for name, allowed in _SUPPORTED[task].items():
        if (value := getattr(settings.model, name)) not in allowed:
            raise UserError(
                f"A model with model.{name}={value} cannot be exported. For '{task}', train the "
                f"default preset, `{default}`."
            )


def _check_folder(folder: Path, *, overwrite: bool) -> None:
    if not any((folder / name).exists() for name in (DESCRIPTION, WEIGHTS, CHECKPOINT)):
        return
    if not graph_files(folder) or (folder / CHECKPOINT).exists():
        raise UserError(f"{folder} holds a model that is no export. Choose another --out.")
    if not overwrite:
        raise UserError(f"{folder} holds an export. Choose another --out, or add --overwrite.")
