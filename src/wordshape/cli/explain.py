"""The command `explain`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import wordshape
from wordshape.cli.options import Input

if TYPE_CHECKING:
    from wordshape.tasks.model import Explanation

log = logging.getLogger(__name__)


def explain(
    model: str,
    source: Input,
    target: Input | None = None,
    /,
    *,
    features: str | None = None,
    json: bool = False,
    plot: Path | None = None,
) -> None:
    """Show the edits that lead from one text to another.

    Args:
        model: The folder of a transducer or a matcher, or a shipped model's name.
        source: A word.
        target: The text to align it with. For a transducer, by default its own output.
        features: The word's features, for a transducer that takes them.
        json: Print one JSON object.
        plot: Draw the lattice in this PNG, SVG or PDF file.
    """
    from wordshape.cli.printing import print_json

    found = wordshape.load(model).explain((source, features) if features else source, target)
    for warning in () if json else found.warnings:
        log.warning("%s", warning)
    if plot:
        from wordshape.reports.lattice import plot_lattice

        plot_lattice(found.script, plot)
    if json:
        print_json(found.as_json())
    else:
        print(_as_text(found))


def _as_text(found: "Explanation") -> str:
    lines = [
        str(found.script),
        *(f"  {edit.probability:.2f}  {edit}" for edit in found.script.edits),
    ]
    if found.probability is not None:
        lines.append(f"{found.source} / {found.target}: probability {found.probability:.4f}")
    if found.aligner != "model":
        lines.append("These edits are those of the learned edit distance stored with the model.")
    return "\n".join(lines)
