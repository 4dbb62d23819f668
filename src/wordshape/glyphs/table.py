"""The visual embedding of Wang, Zhang and Xing (2020): rendered characters, reduced by PCA."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from wordshape.errors import UserError
from wordshape.glyphs.fonts import Floats, Renderer
from wordshape.glyphs.likeness import Likeness
from wordshape.settings import GlyphSettings, Settings

log = logging.getLogger(__name__)

LOOKALIKE_SCRIPTS = {"LATIN", "CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU"}
_RARE = 1e-4  # An accented letter or a script below this share of the text is too rare to learn.


@dataclass(frozen=True)
class Basis:
    mean: Floats
    """(pixels,)"""
    components: Floats
    """(dimension, pixels), orthonormal."""
    scale: Floats
    """(dimension,)"""
    explained: Floats
    """Share of the variance that the first 1, 2, … components explain, up to full rank."""

    @classmethod
    def fit(cls, images: Floats, settings: GlyphSettings) -> "Basis":
        mean = images.mean(axis=0)
        _, singular, components = np.linalg.svd(np.float64(images - mean), full_matrices=False)
        rank = int((singular > 1e-4 * singular[0]).sum())
        explained = np.cumsum(singular[:rank] ** 2) / (singular[:rank] ** 2).sum()
        wanted = settings.dimension or int((explained[:-1] < settings.variance).sum()) + 1
        if wanted > rank:
            log.warning("The glyphs span %d dimensions, so %d cannot be kept.", rank, wanted)
        singular, components = singular[: min(wanted, rank)], components[: min(wanted, rank)]
        largest = np.take_along_axis(components, np.abs(components).argmax(1)[:, None], axis=1)
        scale = singular**-settings.whitening
        scale /= np.sqrt(np.mean((scale * singular) ** 2) / len(images))  # To entries of unit size.
        arrays = (mean, components * np.sign(largest), scale, explained)
        return cls(*(array.astype(np.float32) for array in arrays))

    def project(self, images: Floats) -> Floats:
        return (images - self.mean) @ self.components.T * self.scale

    def image(self, vector: Floats) -> Floats:
        """What is left of an image after `project`."""
        return (vector / self.scale) @ self.components + self.mean


class GlyphTable:
    """A vector for any character: stored for those seen in training, rendered for the rest."""

    def __init__(
        self,
        counts: Mapping[str, int],
        vectors: Floats,
        basis: Basis,
        checksums: Mapping[str, str],
        settings: GlyphSettings,
    ) -> None:
        self.counts, self.vectors, self.basis = dict(counts), vectors, basis
        self.checksums, self.settings = dict(checksums), settings
        self._rows = {character: row for row, character in enumerate(counts)}
        if vectors.shape != (len(counts), len(basis.scale)):
            raise ValueError("the glyph vectors do not match the alphabet")
        self._familiar = _familiar(counts)
        self.readings = lru_cache(maxsize=20_000)(self._readings)
        self.project = lru_cache(maxsize=20_000)(self._project)
        self.read = lru_cache(maxsize=20_000)(self._read)

    @classmethod
    def fit(cls, counts: Mapping[str, int], settings: GlyphSettings) -> "GlyphTable":
        """Fit to the characters of a corpus, given with their frequencies."""
        counts = _with_both_cases({" ": 0, **counts})
        renderer = Renderer(settings.fonts, settings.size)
        images = _draw_alphabet(renderer, counts)
        basis = Basis.fit(images, settings)
        return cls(counts, basis.project(images), basis, renderer.checksums, settings)

    @classmethod
    def restore(
        cls, description: dict[str, Any], arrays: Mapping[str, Floats], settings: GlyphSettings
    ) -> "GlyphTable":
        basis = Basis(arrays["mean"], arrays["components"], arrays["scale"], arrays["explained"])
        return cls(description["counts"], arrays["vectors"], basis, description["fonts"], settings)

    def describe(self) -> dict[str, Any]:
        return {"counts": self.counts, "fonts": self.checksums}

    def arrays(self) -> dict[str, Floats]:
        return {"vectors": self.vectors, **vars(self.basis)}

    @property
    def dimension(self) -> int:
        return len(self.basis.scale)

    def grown(self, counts: Mapping[str, int]) -> "GlyphTable":
        """Add the characters of another corpus. The basis and the old vectors stay."""
        # Weighted up to the old corpus's size, so that a small corpus's letters count as familiar.
        weight = max(1, sum(self.counts.values()) // sum(counts.values()))
        merged = dict(self.counts)
        for character, count in _with_both_cases(counts).items():
            merged[character] = merged.get(character, 0) + weight * count
        vectors = self.vectors
        if new := list(merged)[len(self.counts) :]:
            vectors = np.vstack([vectors, self.basis.project(_draw_alphabet(self.renderer, new))])
        return GlyphTable(merged, vectors, self.basis, self.checksums, self.settings)

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer.matching(self.checksums, self.settings.size)

    def _project(self, character: str) -> Floats:
        """The character's own shape."""
        if character in self._rows:
            vector: Floats = self.vectors[self._rows[character]]
            return vector
        return self.basis.project(self.renderer.draw(character))

    def is_familiar(self, character: str) -> bool:
        return character in self._familiar

    def anchor(self, character: str) -> str:
        """The familiar character that this one passes for: its base letter or nearest glyph."""
        if character in self._familiar:
            return character
        if (base := _base(character)) in self._familiar:
            return base
        return next(iter(self.readings(character) or ()), character)

    def _readings(self, character: str) -> dict[str, float] | None:
        """The familiar characters that a foreign one resembles. None if it is not foreign."""
        base = _base(character)
        if character in self._familiar or base in self._familiar:
            return None
        return self._likeness.readings(base)

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness({c: self.counts[c] for c in sorted(self._familiar)}, self.renderer)

    def _read(self, character: str) -> Floats:
        """The caseless vector that a word reader gets.

        Case is folded through the anchor, so Greek "Ν" is read as "n", not as its own "ν".
        """
        anchor = self.anchor(character)
        difference = self.project(character) - self.project(anchor)
        return self.project(_lower(anchor)) + np.float32(1 - self.settings.pull) * difference


def embed(characters: Iterable[str], **glyphs: Any) -> Floats:
    """The table for these characters, one row each. `glyphs` are settings such as `dimension`."""
    characters, settings = list(characters), Settings().updated({"glyphs": glyphs}).glyphs
    if len(set(characters)) < 2 or any(len(character) != 1 for character in characters):
        raise UserError("Give two or more different single characters.")
    images = _draw_alphabet(Renderer(settings.fonts, settings.size), characters)
    return Basis.fit(images, settings).project(images)


def _lower(character: str) -> str:
    return character.lower()[0]


def _base(character: str) -> str:
    """The character without its accents, strokes and hooks."""
    parts = unicodedata.normalize("NFD", character)
    base = parts[0] if all(map(unicodedata.combining, parts[1:])) else character
    plain, has_mark, _ = unicodedata.name(base, "").partition(" WITH ")
    with suppress(KeyError):
        return unicodedata.lookup(plain)[0] if has_mark and base.isalpha() else base
    return base


def _familiar(counts: Mapping[str, int]) -> set[str]:
    """All characters but rare accented letters and stray letters of another script."""
    least, scripts = _RARE * sum(counts.values()), Counter[str]()
    for character, count in counts.items():
        scripts[script(character)] += count

    def is_familiar(character: str) -> bool:
        if not character.isalpha() or counts[character] + counts.get(_lower(character), 0) >= least:
            return True
        base = _base(character)
        return scripts[script(character)] >= least and (base == character or base not in counts)

    return set(filter(is_familiar, counts))


def script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]


def _with_both_cases(counts: Mapping[str, int]) -> dict[str, int]:
    forms = {form for c in counts for form in (c, _lower(c), c.upper()) if len(form) == 1}
    return {form: counts.get(form, 0) for form in sorted(forms)}


def _draw_alphabet(renderer: Renderer, characters: Iterable[str]) -> Floats:
    characters = list(characters)
    if missing := [c for c in characters if c.isalnum() and not renderer.font_for(c)]:
        log.warning(
            "No font has %d of the characters, such as %s. Each gets a vector of its own, "
            "unrelated to its shape. Name a font that has them in the setting glyphs.fonts.",
            len(missing),
            " ".join(missing[:5]),
        )
    return np.stack([renderer.draw(character) for character in characters])
