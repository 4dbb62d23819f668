"""The files of a model folder: JSON and safetensors, each replaced atomically."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from wordshape.arrays import Arrays
from wordshape.errors import UserError
from wordshape.text.files import FilePath, replacing, write_text

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"
CHECKPOINT, METRICS, CURVE = "checkpoint.safetensors", "metrics.jsonl", "curve.png"
SHIPPED = Path(__file__).parent / "shipped"


def locate(model: FilePath) -> Path:
    """The folder at this path, or else that of the shipped model with this name."""
    path = Path(model).expanduser()
    if (path / DESCRIPTION).is_file():
        return path
    if (path / CHECKPOINT).is_file():
        raise UserError(f"{path} holds no model yet. Continue its training with --resume.")
    shipped = sorted(file.parent.name for file in SHIPPED.glob(f"*/{DESCRIPTION}"))
    if model in shipped:
        return SHIPPED / model
    raise UserError(
        f"{model} is neither a folder with a {DESCRIPTION} nor a shipped model "
        f"({', '.join(shipped)})."
    )


def read_model(folder: Path) -> tuple[dict[str, Any], Arrays]:
    path = folder / DESCRIPTION
    with blaming(path):
        description = json.loads(path.read_bytes())
        if description["format"] > FORMAT:
            raise UserError(
                f"{path} has format {description['format']}, and this release reads up to "
                f"{FORMAT}. Upgrade Wordshape."
            )
    return description, read_arrays(folder / WEIGHTS)[0]


def write_model(folder: Path, description: Mapping[str, Any], arrays: Arrays) -> None:
    """Write the weights first: a folder counts as a model once it has its description."""
    write_arrays(folder / WEIGHTS, arrays)
    lines = (
        f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in {"format": FORMAT, **description}.items()
    )
    write_text(folder / DESCRIPTION, "{\n" + ",\n".join(lines) + "\n}\n")


def read_arrays(path: Path) -> tuple[Arrays, Any]:
    """The arrays in a safetensors file, with half precision widened, and its JSON note."""
    with blaming(path), safe_open(path, framework="numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
        note = json.loads((file.metadata() or {}).get("note", "null"))
    return {
        k: v.astype(np.float32) if v.dtype == np.float16 else v for k, v in arrays.items()
    }, note


def write_arrays(path: Path, arrays: Arrays, note: Any = None) -> None:
    # safetensors writes an array's memory as it lies, whatever its strides.
    ordered = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save(ordered, {"note": json.dumps(note)}))


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report a failure to make sense of stored data as damage to `path`."""
    try:
        yield
    except (OSError, SafetensorError, ValueError, LookupError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise UserError(
            f"{path} is missing, damaged or not Wordshape's ({cause}). "
            "Copy it again from where it was made."
        ) from None
