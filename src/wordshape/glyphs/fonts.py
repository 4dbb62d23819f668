"""Find fonts, and draw single characters with them."""

import hashlib
import logging
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from wordshape.errors import UserError

log = logging.getLogger(__name__)

Floats = NDArray[np.float32]

BUILT_IN = {
    "DejaVu Sans": "DejaVuSans.ttf",
    "DejaVu Serif": "DejaVuSerif.ttf",
    "STIXGeneral": "STIXGeneral.ttf",
}
"""Fonts that come with matplotlib, in the order in which they serve as fallbacks."""

_OVERSAMPLING = 4  # Drawn large and shrunk, so that hinting does not bend the shapes.
_EM, _BASELINE = 0.8, 0.78  # Shares of the image that leave room for Ä above and g below.


class Font:
    """A font, given by family name or by file."""

    def __init__(self, name: str) -> None:
        self.path = _locate(name)

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()

    def has(self, character: str) -> bool:
        return ord(character) in self.code_points

    @cached_property
    def code_points(self) -> frozenset[int]:
        from fontTools.ttLib import TTFont, TTLibError

        try:
            with TTFont(self.path, fontNumber=0, lazy=True) as font:
                return frozenset(font.getBestCmap() or ())
        except TTLibError:
            raise UserError(f"{self.path} is not a TrueType or OpenType font.") from None


class Renderer:
    """Draws each character with the first font that has it, on one baseline, centred."""

    def __init__(self, fonts: Iterable[str], size: int) -> None:
        self.fonts = {name: Font(name) for name in [*fonts, *BUILT_IN]}
        self.size = size
        self._faces: dict[tuple[Font, float], ImageFont.FreeTypeFont] = {}

    @classmethod
    def matching(cls, checksums: Mapping[str, str], size: int) -> "Renderer":
        """With a model's fonts, as far as this machine has them."""
        present = []
        for name, checksum in checksums.items():
            try:
                is_same = Font(name).checksum == checksum
                present.append(name)
            except UserError:
                is_same = False
            if not is_same:
                log.warning(
                    "Font '%s' is missing, or differs from the one used in training. "
                    "Characters that the model has to draw may be read differently.",
                    name,
                )
        return cls(present, size)

    @property
    def checksums(self) -> dict[str, str]:
        return {name: font.checksum for name, font in self.fonts.items()}

    def font_for(self, character: str) -> Font | None:
        return next((font for font in self.fonts.values() if font.has(character)), None)

    def draw(self, character: str, font: Font | None = None, scale: float = 1.0) -> Floats:
        """Ink 1 on background 0, flattened. A character in no font gets a pattern of its own."""
        font = font or self.font_for(character)
        image = self._draw_with(font, character, scale) if font else _pattern(character)
        image = image.resize((self.size, self.size), Image.Resampling.BILINEAR)
        return np.asarray(image, dtype=np.float32).ravel() / np.float32(255)

    def _draw_with(self, font: Font, character: str, scale: float) -> Image.Image:
        side = self.size * _OVERSAMPLING
        if (font, scale) not in self._faces:
            # The basic layout is in every build of Pillow, and one character needs no shaping.
            em, layout = scale * _EM * side, ImageFont.Layout.BASIC
            self._faces[font, scale] = ImageFont.truetype(font.path, em, layout_engine=layout)
        face = self._faces[font, scale]
        left, _, right, _ = face.getbbox(character, anchor="ls")
        image = Image.new("L", (side, side))
        origin = ((side - left - right) / 2, _BASELINE * side)
        ImageDraw.Draw(image).text(origin, character, fill=255, font=face, anchor="ls")
        return image


def unit_length(images: Floats) -> Floats:
    """Scale images so that their dot products are cosines."""
    scaled: Floats = images / np.linalg.norm(images, axis=-1, keepdims=True).clip(min=1e-6)
    return scaled


def _pattern(character: str) -> Image.Image:
    digest = hashlib.sha256(ord(character).to_bytes(4)).digest()
    bits = np.unpackbits(np.frombuffer(digest[:8], dtype=np.uint8)).reshape(8, 8)
    return Image.fromarray(np.pad(bits * np.uint8(160), 1))


def _locate(name: str) -> Path:
    if name in BUILT_IN:
        # Importing matplotlib only to ask for its data folder would slow every start.
        spec = find_spec("matplotlib")
        assert spec is not None
        return Path(str(spec.origin)).parent / "mpl-data" / "fonts" / "ttf" / BUILT_IN[name]
    if (path := Path(name).expanduser()).is_file():
        return path

    from matplotlib import font_manager

    # A new manager sees the fonts that were installed after matplotlib built its cache.
    for is_new in (False, True):
        manager = font_manager.FontManager() if is_new else font_manager.fontManager
        try:
            wanted = font_manager.FontProperties(family=[name])
            return Path(manager.findfont(wanted, fallback_to_default=False))
        except ValueError:
            continue
    raise UserError(f"Font '{name}' is neither installed nor a file. Install it, or give its path.")
