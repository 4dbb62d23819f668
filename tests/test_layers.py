import ast
import subprocess
import sys
from pathlib import Path

import wordshape

ROOT = Path(wordshape.__file__).parent
# Each may import only from those before it.
LAYERS = [
    "errors",
    "constants",
    "extras",
    "threads",
    "arrays",
    "settings",
    "text",
    "folder",
    "progress",
    "glyphs",
    "noise",
    "metrics",
    "datasets",
    "search",
    "sampling",
    "runtime",
    "edit",
    "diagnostics",
    "nn",
    "models",
    "training",
    "tasks",
    "exporting",
    "reports",
    "studies",
    "server",
    "cli",
]
WITHOUT_TORCH = """cli cli.printing reports.stress tasks.run tasks.translate.lines datasets search
    tasks.transduce.lines edit.generation edit.levenshtein edit.retrieval exporting
    server.app tasks.translate.translator tasks.transduce.transducer tasks.match.matcher
    tasks.classify.classifier"""


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{prefix}{alias.name}".split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == "wordshape" and name[1:])


def test_imports_run_downward():
    for path in ROOT.rglob("*.py"):
        layer = path.relative_to(ROOT).parts[0].removesuffix(".py")
        if not layer.startswith("__"):
            assert set(imported_layers(path)) <= set(LAYERS[: LAYERS.index(layer) + 1]), path


def test_the_lower_layers_and_the_command_line_do_not_import_torch():
    imports = ", ".join(f"wordshape.{module}" for module in WITHOUT_TORCH.split())
    code = f"import sys, {imports}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
