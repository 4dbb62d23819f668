"""Draw the lattice of a pair."""

import logging
import warnings
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from wordshape.edit.script import Script
from wordshape.errors import UserError
from wordshape.text.files import FilePath, replacing

log = logging.getLogger(__name__)

_FORMATS = ("png", "svg", "pdf")
_CELL, _LARGEST = 0.45, 20  # Inches.


def plot_lattice(script: Script, file: FilePath) -> None:
    """Each cell is shaded by the chance that a script passes it. The line is the best script."""
    path = Path(file).expanduser()
    if (kind := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise UserError(f"The name of a plot ends in .{', .'.join(_FORMATS)}. {path} does not.")
    visits = script.visits
    height, width = np.clip(_CELL * np.array(visits.shape), 2, _LARGEST)
    figure = Figure(figsize=(width + 1.8, height + 0.8), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(visits, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, label="chance of passing", shrink=0.8)
    rows, columns = zip(*script.path, strict=True)
    axes.plot(columns, rows, "o-", color="darkorange")
    for axis, symbols in ((axes.yaxis, script.source), (axes.xaxis, script.target)):
        labels = ["", *(symbol.replace(" ", "␣") or "#" for symbol in symbols)]
        axis.set_ticks(range(len(labels)), labels, parse_math=False, fontsize=12)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    with (
        replacing(path) as scratch,
        rc_context({"svg.fonttype": "none"}),  # Text, which the viewer sets in its own fonts.
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure.savefig(scratch, format=kind)
    if kind != "svg" and any("missing from" in str(warning.message) for warning in caught):
        log.warning("The plot's font lacks some of these characters. A plot in .svg shows them.")
