"""Draw words as they are printed, with shaping, on a grid of narrow strips."""

from functools import lru_cache
from itertools import groupby

import numpy as np
import regex
from PIL import Image, ImageDraw, ImageFont, features

from wordshape.arrays import round_up
from wordshape.errors import UserError
from wordshape.glyphs.fonts import Floats, Font, Renderer

HEIGHT, STRIDE = 14, 5
"""In pixels."""
_EM, _BASELINE, _OVERSAMPLING = 10, 11, 3
_SIMPLE = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Common}\p{Han}\p{Kana}\p{Hira}]*")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


class Printer:
    """A word's strips run in reading order, so a right-to-left word is mirrored once it is set.

    Simple scripts never go through the shaping library, and look the same with and without it.
    The others are refused without it.
    """

    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.draw = lru_cache(maxsize=20_000)(self._draw)
        self._face = lru_cache(self._open)

    def _draw(self, word: str) -> Floats:
        """(HEIGHT, strips × STRIDE), with ink 1 on background 0."""
        is_shaped = not _SIMPLE.fullmatch(word)
        if is_shaped and not features.check("raqm"):
            raise UserError(
                f"Drawing {word[:30]!r} needs text shaping, which this Pillow lacks. Install "
                "FriBiDi (on Debian: apt install libfribidi0), or use a preset other than `pixels`."
            )
        runs = ((font, "".join(run)) for font, run in groupby(word, self.renderer.font_for))
        line = np.hstack([self._run(text, font, is_shaped) for font, text in runs])
        return np.pad(line, ((0, 0), (0, round_up(line.shape[1], STRIDE) - line.shape[1])))

    def _run(self, text: str, font: Font | None, is_shaped: bool) -> Floats:
        if font is None:
            return np.hstack([self.renderer.draw(c).reshape(HEIGHT, HEIGHT) for c in text])
        face = self._face(font, is_shaped)
        width = round_up(1 + int(face.getlength(text)), _OVERSAMPLING)
        image = Image.new("L", (width, HEIGHT * _OVERSAMPLING))
        ImageDraw.Draw(image).text((0, _BASELINE * _OVERSAMPLING), text, 255, face, anchor="ls")
        ink = np.asarray(image.reduce(_OVERSAMPLING), dtype=np.float32) / np.float32(255)
        return ink[:, ::-1] if _RIGHT_TO_LEFT.search(text) else ink

    def _open(self, font: Font, is_shaped: bool) -> ImageFont.FreeTypeFont:
        layout = ImageFont.Layout.RAQM if is_shaped else ImageFont.Layout.BASIC
        return ImageFont.truetype(font.path, _EM * _OVERSAMPLING, layout_engine=layout)
