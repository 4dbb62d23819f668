"""Turn source words into the arrays that an embedding and a reader take."""

from wordshape.tasks.translate.sources.base import Encoded, Source, count_characters
from wordshape.tasks.translate.sources.pixels import PixelSource
from wordshape.tasks.translate.sources.spelled import CharacterSource, SpelledSource
from wordshape.tasks.translate.sources.subwords import SubwordSource

SOURCES: dict[str, type[Source]] = {
    "words": SpelledSource,
    "subwords": SubwordSource,
    "characters": CharacterSource,
    "pixels": PixelSource,
}

__all__ = ["SOURCES", "Encoded", "Source", "SpelledSource", "SubwordSource", "count_characters"]
