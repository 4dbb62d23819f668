"""An exported translator's side of a search."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import chain
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Arrays, pad
from wordshape.runtime.graphs import Graphs
from wordshape.runtime.slots import Slots
from wordshape.search import Floats, Ints

_CACHED_PIECES = 20_000
_SPARE_STEPS = 8  # By which a full cache of keys and values grows.


class PieceCache:
    """The reader's vectors of the word pieces that were met last."""

    def __init__(self) -> None:
        self._known, self._lock = OrderedDict[str, Floats](), Lock()

    def vectors(
        self,
        sentences: Sequence[Sequence[str]],
        graphs: Graphs,
        spell: Callable[[Sequence[Sequence[str]], int], Arrays],
    ) -> Floats:
        """(sentences, positions, width)"""
        rows = {piece: row for row, piece in enumerate(dict.fromkeys(chain(*sentences)))}
        with self._lock:
            known = self._known
            if new := [piece for piece in rows if piece not in known]:
                arrays = spell([new], len(new))
                arrays["spellings"] = arrays["spellings"][: len(new)]
                read = graphs.run("read", arrays)["vectors"]
                known.update(zip(new, map(np.copy, read), strict=True))
            for piece in rows:
                known.move_to_end(piece)
            table: Floats = np.array([known[piece] for piece in rows])
            while len(known) > _CACHED_PIECES:
                known.popitem(last=False)
        return table[pad([[rows[piece] for piece in pieces] for pieces in sentences])]


class Translating:
    """A `Stepper`. Keys and values are written once, and are never reordered.

    All hypotheses of a sentence share one cache. Each has a mask that shows it its own past.
    """

    def __init__(self, graphs: Graphs, source: Arrays, barred: Sequence[int]) -> None:
        given = {
            "source_bias": _bias(source["is_padding"])[:, None, None],
            "copy_bias": _bias(~source["can_copy"])[:, None],
        }
        encoded = graphs.run("encode", given | source)
        self.graphs, self.slots = graphs, Slots(given | encoded, count := len(source["marks"]))
        self.barred, self.position, self.used = barred, 0, 0
        shapes = graphs.inputs["step"]
        self.caches = [name for name in shapes if name.startswith("past")]
        for name in self.caches:
            _, heads, _, width = shapes[name]
            self.slots.arrays[name] = np.zeros((count, heads, 0, width), dtype=np.float32)
        self.slots.arrays["bias"] = np.zeros((count, 1, 0), dtype=np.float32)

    def step(self, tokens: Ints) -> Floats:
        slots, beam = self.slots, tokens.shape[1]
        if self.used + beam > slots.arrays["bias"].shape[2]:
            self._grow(_SPARE_STEPS * beam)
        given = {"tokens": slots.arranged(tokens), "places": slots.places}
        given["position"] = np.array([self.position], dtype=np.float32)
        results = self.graphs.run("step", slots.arrays | given)
        for name in self.caches:
            slots.arrays[name][:, :, self.used : self.used + beam] = results[name]
        slots.arrays["bias"][:, np.arange(beam), self.used + np.arange(beam)] = 0
        self.position, self.used = self.position + 1, self.used + beam
        log_probs: Floats = results["log_probs"]
        log_probs[..., self.barred] = -np.inf
        return log_probs

    def keep(self, sentences: Ints, parents: Ints) -> None:
        slots = self.slots
        slots.keep(sentences)
        rows = np.arange(len(sentences))[:, None]
        slots.arrays["bias"] = slots.arrays["bias"][rows, slots.arranged(parents)]

    def _grow(self, more: int) -> None:
        arrays = self.slots.arrays
        for name in [*self.caches, "bias"]:
            shape = list(arrays[name].shape)
            shape[2] = more
            spare = np.full(shape, -np.inf if name == "bias" else 0, dtype=np.float32)
            arrays[name] = np.concatenate([arrays[name], spare], axis=2)


def _bias(is_hidden: NDArray[np.bool_]) -> Floats:
    return np.where(is_hidden, np.float32(-np.inf), np.float32(0))
