"""The command `glyphs`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordshape.cli.options import Files


def glyphs(
    *,
    out: Path,
    font: list[str] | None = None,
    corpus: Annotated[Files | None, Parameter(alias="--text")] = None,
    size: int = 20,
    variance: float = 0.99,
    dimension: int | None = None,
    encoding: str = "utf-8",
) -> None:
    """Show what a model sees of each character, and which characters no font has.

    Args:
        out: The folder for report.html and report.json.
        font: A family name or a file. Repeat it to compare fonts. By default DejaVu Sans.
        corpus: Text files whose characters to show. By default those of ASCII.
        size: The side of each character's image, in pixels.
        variance: Keep the fewest components that explain this share of the variance.
        dimension: Keep this many components instead.
        encoding: The encoding of the corpus.
    """
    from wordshape.reports.glyphs import count_characters, write_report
    from wordshape.settings import Settings

    wishes = {"fonts": font or (), "size": size, "variance": variance, "dimension": dimension}
    settings = Settings().updated({"glyphs": wishes}).glyphs
    report = write_report(count_characters(corpus, encoding) if corpus else None, settings, out)
    for study in report.fonts:
        print(f"{study.name}: {study.dimension} dimensions for {len(study.characters)} characters")
    for gap in report.gaps:
        print(f"No font has {gap}")
    print(f"The report is {out / 'report.html'}.")
