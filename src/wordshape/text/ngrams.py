"""Hashed character and word n-grams, weighted by TF-IDF."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Arrays

Ints = NDArray[np.int64]

_LONGEST = 5
_MIX = np.uint64(0x9E3779B97F4A7C15)
_WORD, _DIGIT = re.compile(r"\w+"), re.compile(r"\d")
_CHUNK = 2000


@dataclass(frozen=True)
class Ngrams:
    idf: NDArray[np.float32]
    """For each bucket. Their number is a power of two."""

    @classmethod
    def learn(cls, texts: Sequence[str], most: int) -> "Ngrams":
        """With at most `most` buckets, and fewer for little text."""
        size = 2 ** int(np.log2(min(most, 16 * sum(map(len, texts)) + 1024)))
        counts = np.zeros(size)
        for start in range(0, len(texts), _CHUNK):
            counts += np.bincount(_count(texts[start : start + _CHUNK], size)[1], minlength=size)
        return cls((1 + np.log((1 + len(texts)) / (1 + counts))).astype(np.float32))

    def batch(self, texts: Sequence[str]) -> Arrays:
        """The arguments of an embedding bag. Each text's weights have unit length.

        N-grams never seen count towards that length, so a strange text gets weak evidence.
        """
        rows, buckets, counts = _count(texts, len(self.idf))
        weights = (1 + np.log(counts)) * self.idf[buckets]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        starts = np.searchsorted(rows, np.arange(len(texts)))
        arrays = {"buckets": buckets, "starts": starts, "owners": rows}
        return arrays | {"weights": weights.astype(np.float32)}


def _count(texts: Sequence[str], size: int) -> tuple[Ints, Ints, Ints]:
    """For each bucket that a text has: the text, the bucket and how often."""
    # One number is much like another of its length. Words keep their digits.
    shapes = _DIGIT.sub("0", "".join(f" {text} " for text in texts))
    points = np.frombuffer(shapes.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])
    words = [_WORD.findall(text) for text in texts]
    hashes = np.array([zlib.crc32(w.encode()) + 2**32 for some in words for w in some], np.uint64)
    word_owners = np.repeat(np.arange(len(texts)), [len(some) for some in words])
    keys = [*_keys(points, owners, _LONGEST, size), *_keys(hashes, word_owners, 2, size)]
    found, counts = np.unique(np.concatenate(keys), return_counts=True)
    return found // size, found % size, counts


def _keys(units: NDArray[np.uint64], owners: Ints, longest: int, size: int) -> list[Ints]:
    """The text and the bucket, in one number, of each run of up to `longest` units in one text."""
    keys, hashes = [], np.zeros(len(units) + 1, np.uint64)
    for more in range(min(longest, len(units))):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> np.uint64(29)) ^ units[more:]) * _MIX
        buckets = (hashes >> np.uint64(40)).astype(np.int64) & (size - 1)
        keys.append((owners[more:] * size + buckets)[owners[more:] == owners[: len(hashes)]])
    return keys
