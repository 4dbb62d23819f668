"""Training pairs that need not fit in memory."""

import os
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from random import Random
from tempfile import TemporaryFile
from typing import IO, overload

from wordshape.errors import UserError
from wordshape.text.pairs import Pair
from wordshape.text.words import nfc

IN_MEMORY = 250_000
"""The most pairs to hold at once, and so to learn symbols and counts from."""

_CHUNK, _ANY = 5000, "surrogatepass"


class Corpus(Sequence[Pair]):
    """Pairs in two temporary files: their text, and where each side of it starts."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self.source_characters: set[str] = set()
        self.target_characters: set[str] = set()
        self._text, self._offsets = TemporaryFile(), TemporaryFile()  # noqa: SIM115
        self._count, remaining = 0, iter(pairs)
        try:
            self._offsets.write(array("q", [0]))
            while chunk := list(islice(remaining, _CHUNK)):
                self.source_characters.update(nfc(" ".join(pair.source for pair in chunk)))
                self.target_characters.update(nfc(" ".join(pair.target for pair in chunk)))
                sides = [side.encode(errors=_ANY) for side in chain.from_iterable(chunk)]
                ends = array("q", accumulate(map(len, sides), initial=self._text.tell()))
                self._text.write(b"".join(sides))
                self._offsets.write(ends[1:])
                self._count += len(chunk)
            self._text.flush()
            self._offsets.flush()
        except OSError as error:
            raise UserError(
                f"Cannot keep a copy of the corpus: {error.strerror}. Set TMPDIR to a larger disk."
            ) from None

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Pair]:
        for start in range(0, self._count, _CHUNK):
            yield from self._run(start, min(_CHUNK, self._count - start))

    @overload
    def __getitem__(self, index: int) -> Pair: ...
    @overload
    def __getitem__(self, index: slice) -> list[Pair]: ...
    def __getitem__(self, index: int | slice) -> Pair | list[Pair]:
        places = range(self._count)[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        return self._run(places, 1)[0]

    def _run(self, start: int, count: int) -> list[Pair]:
        edges = array("q", _read(self._offsets, 16 * start, 8 * (2 * count + 1)))
        text, first = _read(self._text, edges[0], edges[-1] - edges[0]), edges[0]
        sides = [text[a - first : b - first].decode(errors=_ANY) for a, b in pairwise(edges)]
        return list(map(Pair, sides[::2], sides[1::2]))


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    if hasattr(os, "pread"):  # It leaves alone the position, which forked workers share.
        return os.pread(file.fileno(), size, start)
    file.seek(start)
    return file.read(size)


def keep(pairs: Iterable[Pair]) -> Sequence[Pair]:
    """A list if they are few, and a `Corpus` if not."""
    remaining = iter(pairs)
    first = list(islice(remaining, IN_MEMORY + 1))
    return first if len(first) <= IN_MEMORY else Corpus(chain(first, remaining))


def sample_places(count: int, most: int | None = None) -> Sequence[int]:
    """All places below `count`, or a fixed random choice of them, in order."""
    most = most or IN_MEMORY
    return range(count) if count <= most else sorted(Random(0).sample(range(count), most))


def sample(pairs: Sequence[Pair], most: int | None = None) -> list[Pair]:
    return [pairs[place] for place in sample_places(len(pairs), most)]
