"""Readers turn embedded symbols into the vectors that an encoder sees."""

from wordshape.nn.readers.base import Reader
from wordshape.nn.readers.highway_cnn import HighwayCNN
from wordshape.nn.readers.word_cnn import WordCNN

READERS: dict[str, type[Reader]] = {"none": Reader, "word-cnn": WordCNN, "highway-cnn": HighwayCNN}

__all__ = ["READERS", "Reader", "WordCNN"]
