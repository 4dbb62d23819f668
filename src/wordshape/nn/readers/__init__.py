"""Readers turn embedded symbols into the vectors that an encoder sees."""

from wordshape.nn.readers.base import Reader
from wordshape.nn.readers.word_cnn import WordCNN

READERS: dict[str, type[Reader]] = {"none": Reader, "word-cnn": WordCNN}

__all__ = ["READERS", "Reader", "WordCNN"]
