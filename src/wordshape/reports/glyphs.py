"""A page that shows what a model sees of each character."""

import base64
import io
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from wordshape.errors import UserError
from wordshape.glyphs.coverage import Gap, gaps, is_visible
from wordshape.glyphs.fonts import BUILT_IN, Floats, Renderer, unit_length
from wordshape.glyphs.table import Basis
from wordshape.reports.templates import fill
from wordshape.settings import GlyphSettings
from wordshape.text.files import FilePath, make_folder, read_lines, write_text
from wordshape.text.words import nfc

MOST_SHOWN = 400
_NEIGHBOURS, _TILE = 5, 40


@dataclass(frozen=True)
class FontStudy:
    name: str
    characters: list[str]
    borrowed: list[str]
    """Those that the font lacks, and a fallback drew."""
    dimension: int
    explained: list[float]
    """The share of the variance that 1, 2, … components explain."""
    neighbours: dict[str, dict[str, float]]
    """Each character's nearest others, with the cosine of their vectors."""
    places: list[list[float]]
    """On the t-SNE map, from 0 to 1."""


@dataclass(frozen=True)
class GlyphReport:
    fonts: list[FontStudy]
    gaps: list[Gap]
    distinct: int
    """The visible characters of the corpus."""


def count_characters(paths: Sequence[FilePath], encoding: str = "utf-8") -> Counter[str]:
    counts = Counter[str]()
    for path in paths:
        for line in read_lines(path, encoding):
            counts.update(nfc(line))
    return counts


def write_report(
    counts: Mapping[str, int] | None, settings: GlyphSettings, out: Path
) -> GlyphReport:
    """Each of the fonts in `settings` is studied by itself. What none of them has is a gap."""
    counts = dict.fromkeys(map(chr, range(128)), 1) if counts is None else counts
    visible = sorted(filter(is_visible, counts), key=lambda character: -counts[character])
    shown = sorted(visible[:MOST_SHOWN])
    if len(shown) < 3:
        raise UserError("The corpus has fewer than three different characters. Give more text.")
    studies, pictures = [], []
    for font in dict.fromkeys(settings.fonts or [next(iter(BUILT_IN))]):
        studies.append(_study(font, shown, settings))
        large, seen = Renderer([font], _TILE), Renderer([font], settings.size)
        pictures.append({c: (_png(large.draw(c)), _png(seen.draw(c))) for c in shown})
    missing = gaps(counts, Renderer(settings.fonts, settings.size))
    report = GlyphReport(studies, missing, len(visible))
    make_folder(out)
    write_text(out / "report.json", json.dumps(asdict(report), ensure_ascii=False, indent=1))
    page = fill("glyphs.html", report=report, pictures=pictures, settings=settings)
    write_text(out / "report.html", page)
    return report


def _study(font: str, characters: list[str], settings: GlyphSettings) -> FontStudy:
    from sklearn.manifold import TSNE

    renderer = Renderer([font], settings.size)
    images = np.stack([renderer.draw(character) for character in characters])
    basis = Basis.fit(images, settings)
    vectors = unit_length(basis.project(images))
    cosines = vectors @ vectors.T - 3 * np.eye(len(vectors))
    nearest = np.argsort(-cosines, axis=1, kind="stable")[:, : min(_NEIGHBOURS, len(vectors) - 1)]
    perplexity = min(12, (len(vectors) - 1) / 2)
    places = TSNE(perplexity=perplexity, init="random", random_state=0).fit_transform(vectors)
    places = (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)
    return FontStudy(
        Path(font).name,
        characters,
        [character for character in characters if not renderer.fonts[font].has(character)],
        len(basis.scale),
        basis.explained.tolist(),
        {
            character: {characters[at]: round(float(row[at]), 3) for at in near}
            for character, row, near in zip(characters, cosines, nearest, strict=True)
        },
        places.tolist(),
    )


def _png(image: Floats) -> str:
    """Black ink on a clear ground, as a data URL."""
    side, file = int(len(image) ** 0.5), io.BytesIO()
    ink = np.uint8(255 * image.reshape(side, side))
    Image.fromarray(np.stack([0 * ink, ink], axis=-1)).save(file, "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
