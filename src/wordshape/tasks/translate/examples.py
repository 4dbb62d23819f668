"""Make training examples from pairs: link the copies, add noise, encode and collate."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Arrays, pad, round_up
from wordshape.noise import Dice
from wordshape.noise.mixture import TrainingNoise
from wordshape.tasks.translate.codec import Codec, Copy
from wordshape.tasks.translate.copying import CopyTeacher, Linked
from wordshape.tasks.translate.sources import Encoded, count_characters
from wordshape.text.corpus import sample_places
from wordshape.text.pairs import Pair
from wordshape.text.words import STAND_IN, Word, nfc

_CLEAN_WORDS = 8000
_NUMBER_SHARE, _NUMBER_REPEATS = 0.03, 8


class Example(NamedTuple):
    source: Encoded
    target: list[int]
    clean_words: list[int]
    """For each source position, the number of the word as it was before the noise, or 0."""

    @property
    def lengths(self) -> tuple[int, int]:
        return round_up(len(self.source.units), 2), round_up(len(self.target), 2)


class Examples:
    def __init__(self, pairs: Sequence[Pair], codec: Codec) -> None:
        self.pairs, self.codec = pairs, codec
        places = sample_places(len(pairs))
        some = [pairs[place] for place in places]
        self.teacher = CopyTeacher(some, codec.settings.copying)
        counts, self.numbered = Counter[Word](), []
        for place, pair in zip(places, some, strict=True):
            words = codec.words(pair.source)
            counts.update(words)
            if any(word.text.isdecimal() and word.text in pair.target for word in words):
                self.numbered.append(place)
        self.noise = TrainingNoise(codec.settings.noise, count_characters(counts))
        self.characters = sum(len(word.visible) * count for word, count in counts.items())

        caseless = Counter[str]()
        for word, count in counts.items():
            caseless[word.text.lower()] += count
        common = [
            text for text, n in caseless.most_common(_CLEAN_WORDS) if n > 2 and text.isalpha()
        ]
        self.clean_words = {text: number for number, text in enumerate(common, 1)}

        # Numbers are scarce in everyday text, so pairs that have them come up more often.
        numbered = len(self.numbered)
        repeats = min(_NUMBER_REPEATS, int(_NUMBER_SHARE * len(some) / max(1, numbered)))
        self.epoch = len(pairs) + numbered * max(0, repeats - 1)
        """The examples in an epoch: every pair, and then the repeats."""

    def prepare(self, indices: list[int], seed: str) -> list[Example]:
        dice, count, numbered = self.noise.dice(seed), len(self.pairs), self.numbered
        places = (at if at < count else numbered[(at - count) % len(numbered)] for at in indices)
        return [self._example(self.pairs[place], dice) for place in places]

    def collate(self, examples: Sequence[Example]) -> Arrays:
        positions, tokens = np.max([example.lengths for example in examples], axis=0).tolist()
        arrays = self.codec.source.batch([example.source for example in examples], positions)
        arrays["target"] = pad([example.target for example in examples], tokens)
        if self.codec.settings.training.clean_word_loss:
            labels = pad([example.clean_words for example in examples], positions)
            arrays |= self._questions(labels, arrays.get("pieces", arrays["symbols"]))
        return arrays

    def _questions(self, labels: NDArray[np.int64], pieces: NDArray[np.int64]) -> Arrays:
        """The positions at which to ask for the clean word, the candidates, and the answers."""
        # A piece that stands for the same word again would teach nothing new.
        _, asked = np.unique(pieces * (_CLEAN_WORDS + 1) + labels, return_index=True)
        asked = asked[labels.flat[asked] > 0]
        if not len(asked):
            return {}
        asked = np.resize(asked, round_up(len(asked), 256))
        candidates, answers = np.unique(labels.flat[asked], return_inverse=True)
        spare = round_up(len(candidates), 256) - len(candidates)
        others = np.setdiff1d(np.arange(len(self.clean_words)), candidates)[:spare]
        return {"asked": asked, "candidates": np.append(candidates, others), "answers": answers}

    def _example(self, pair: Pair, dice: Dice) -> Example:
        target = nfc(pair.target)
        clean = self.teacher.link(self.codec.words(pair.source), target, dice)
        misspelled = self._corrupt(clean, self.noise.misspell, dice)
        noisy = self._corrupt(misspelled, self.noise.respace, dice)
        recase = self.noise.casing(dice)
        words = [w._replace(text=recase(w.text)) for w in noisy.words] if recase else noisy.words
        source = self.codec.source.encode(words, dice)
        labels = self._clean_words(clean.words, misspelled.words, noisy.words, source)
        return Example(source, self.codec.encode_target(noisy.target, source), labels)

    def _clean_words(
        self, clean: list[Word], misspelled: list[Word], noisy: list[Word], source: Encoded
    ) -> list[int]:
        """For each position, the clean word to which its middle character belongs."""
        if not self.codec.settings.training.clean_word_loss or len(misspelled) != len(clean):
            return [0] * len(source.units)
        owners: list[int] = []
        for word, written in zip(clean, misspelled, strict=True):
            owners += [self.clean_words.get(word.text.lower(), 0)] * len(written.visible)
        labels, offset, last = [], 0, len(owners) - 1
        for word, (start, end) in zip(
            noisy, pairwise([*source.starts, len(source.units)]), strict=True
        ):
            size, pieces = len(word.visible), end - start
            for piece in range(pieces):
                labels.append(owners[min(last, offset + size * (2 * piece + 1) // (2 * pieces))])
            offset += size
        return labels

    def _corrupt(self, pair: Linked, noise: Callable[[str, Dice], str], dice: Dice) -> Linked:
        """Corrupt all but the copied words."""
        copied = {part.word for part in pair.target if isinstance(part, Copy)}
        is_held = [word.is_protected or at in copied for at, word in enumerate(pair.words)]
        texts = zip(pair.words, is_held, strict=True)
        clean = "".join([word.gap + (STAND_IN if held else word.text) for word, held in texts])
        if (noisy := noise(clean, dice)) == clean:
            return pair

        words = self.codec.words(noisy)
        old_places = [at for at, held in enumerate(is_held) if held]
        new_places = [at for at, word in enumerate(words) if word.is_protected]
        if len(old_places) != len(new_places):  # The noise happened to spell a placeholder.
            return pair
        moves = dict(zip(old_places, new_places, strict=True))
        for old, new in moves.items():
            words[new] = pair.words[old]._replace(gap=words[new].gap)
        target = [
            p if isinstance(p, str) else Copy(moves[p.word], p.is_trimmed) for p in pair.target
        ]
        return Linked(words, target)
