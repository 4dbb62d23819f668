"""The files of a model folder: JSON and safetensors, each replaced atomically."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from wordshape.arrays import Arrays, section
from wordshape.errors import UserError
from wordshape.settings import SHAPING
from wordshape.text.files import FilePath, replacing, write_text

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"
CHECKPOINT, METRICS, CURVE = "checkpoint.safetensors", "metrics.jsonl", "curve.png"
GRAPH = "graph"
SHIPPED = Path(__file__).parent / "shipped"

_CHECKSUM = "checksum"
_LARGEST_DESCRIPTION = 2**26  # Bytes.
_SENSELESS = ValueError, LookupError, TypeError, AttributeError, RuntimeError, MemoryError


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
    if path.is_dir():
        raise UserError(
            f"{path} has no {DESCRIPTION}: no model or checkpoint was written there yet."
        )
    raise UserError(
        f"{model} is neither a folder with a {DESCRIPTION} nor a shipped model "
        f"({', '.join(shipped)})."
    )


def model_name(model: FilePath) -> str:
    return Path(os.path.abspath(model)).name  # noqa: PTH100 (a link keeps its own name)


def read_model(folder: Path) -> tuple[dict[str, Any], Arrays]:
    """The bytes of an exported model's graphs are among the arrays, as `graph.NAME`."""
    path = folder / DESCRIPTION
    with blaming(path):
        if path.stat().st_size > _LARGEST_DESCRIPTION:
            raise ValueError("it is too large")
        description = json.loads(path.read_bytes())
        if description["format"] > FORMAT:
            raise UserError(
                f"{path} has format {description['format']}, and this release reads up to "
                f"{FORMAT}. Upgrade Wordshape."
            )
        if description.pop("checksum", None) not in (None, _checksum(description)):
            raise ValueError("its symbols or the shape of its model have been edited")
        graphs = {
            _graph_file(folder, name): crc for name, crc in description.get("graphs", {}).items()
        }
    arrays, _ = read_arrays(folder / WEIGHTS)
    for file, checksum in graphs.items():
        with blaming(file):
            if zlib.crc32(content := file.read_bytes()) != checksum:
                raise ValueError("its checksum is wrong")
        arrays[f"{GRAPH}.{file.stem}"] = np.frombuffer(content, dtype=np.uint8)
    return description, arrays


def write_model(folder: Path, description: Mapping[str, Any], arrays: Arrays) -> None:
    """Write the weights first: a folder counts as a model once it has its description."""
    graphs = section(GRAPH, arrays)
    for name, graph in graphs.items():
        with replacing(_graph_file(folder, name)) as scratch:
            scratch.write_bytes(graph.data)
    write_arrays(folder / WEIGHTS, {k: v for k, v in arrays.items() if not k.startswith(GRAPH)})
    fields = {"format": FORMAT, **description, "checksum": _checksum(description)}
    fields["graphs"] = {name: zlib.crc32(graph.data) for name, graph in graphs.items()}
    lines = (f" {json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in fields.items())
    write_text(folder / DESCRIPTION, "{\n" + ",\n".join(lines) + "\n}\n")


def graph_files(folder: Path) -> list[Path]:
    """Those of the export in this folder. There are none if it holds anything else."""
    with suppress(OSError, *_SENSELESS):
        names = json.loads((folder / DESCRIPTION).read_bytes())["graphs"]
        return [_graph_file(folder, name) for name in names]
    return []


def _graph_file(folder: Path, name: str) -> Path:
    if not name.isalnum():
        raise ValueError(f"no graph is named {name!r}")
    return folder / f"{name}.onnx"


def _checksum(description: Mapping[str, Any]) -> int:
    """Of all that must fit the weights. How a model decodes may be edited."""
    shape = [description["settings"].get(name) for name in SHAPING]
    return zlib.crc32(json.dumps([description["task"], shape, description["symbols"]]).encode())


def read_arrays(path: Path) -> tuple[Arrays, Any]:
    """The arrays in a safetensors file, with half precision widened, and its JSON note."""
    with blaming(path), safe_open(path, framework="numpy") as file:
        arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
        metadata = file.metadata() or {}
        if (stored := arrays.pop(_CHECKSUM, None)) is not None and stored != _array_checksum(
            arrays
        ):
            raise ValueError("its checksum is wrong")
        note = json.loads(metadata.get("note", "null"))
    return {
        k: v.astype(np.float32) if v.dtype == np.float16 else v for k, v in arrays.items()
    }, note


def write_arrays(path: Path, arrays: Arrays, note: Any = None) -> None:
    # safetensors writes an array's memory as it lies, whatever its strides.
    ordered = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with replacing(path) as scratch:
        ordered[_CHECKSUM] = np.array(_array_checksum(ordered), dtype=np.int64)
        scratch.write_bytes(save(ordered, {"note": json.dumps(note)}))


def _array_checksum(arrays: Arrays) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report a failure to make sense of stored data as damage to `path`."""
    try:
        yield
    except (OSError, SafetensorError, *_SENSELESS) as error:
        cause = " ".join(str(error).split())[:200]
        raise UserError(
            f"{path} is missing, damaged or not Wordshape's ({cause}). "
            "Copy it again from where it was made."
        ) from None
