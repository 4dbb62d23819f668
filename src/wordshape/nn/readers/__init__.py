"""Readers turn embedded symbols into the vectors that an encoder sees."""

from wordshape.nn.readers.base import Reader
from wordshape.nn.readers.canine import Canine
from wordshape.nn.readers.charformer import Charformer
from wordshape.nn.readers.downsampler import Downsampler, Letters
from wordshape.nn.readers.highway_cnn import HighwayCNN
from wordshape.nn.readers.lee import Lee
from wordshape.nn.readers.pixels import Pixels
from wordshape.nn.readers.word_cnn import WordCNN

READERS: dict[str, type[Reader]] = {
    "none": Reader,
    "word-cnn": WordCNN,
    "highway-cnn": HighwayCNN,
    "letters": Letters,
    "lee": Lee,
    "canine": Canine,
    "charformer": Charformer,
    "pixels": Pixels,
}

__all__ = ["READERS", "Downsampler", "Reader", "WordCNN"]
