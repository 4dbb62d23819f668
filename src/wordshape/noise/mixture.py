"""The noise that training draws afresh for each sentence."""

from collections import Counter
from collections.abc import Callable, Mapping

from wordshape.noise.kinds import KINDS
from wordshape.noise.recipe import parse_kind
from wordshape.noise.units import Dice
from wordshape.settings import NoiseSettings


class TrainingNoise:
    """Picks kinds by their shares in the settings, and a rate for each.

    Look-alike and accented letters are left out on purpose: the glyphs deal with those.
    """

    def __init__(self, settings: NoiseSettings, characters: Mapping[str, int]) -> None:
        self.settings, self.letters = settings, _typo_letters(characters)
        self.fixed = [parse_kind(part, 0.1) for part in settings.fixed.split("+") if part.strip()]

    def dice(self, seed: str) -> Dice:
        return Dice(seed, self.letters)

    def misspell(self, text: str, dice: Dice) -> str:
        """Noise that leaves each word in its place."""
        for name, rate in self.fixed:
            text = KINDS[name](text, rate, dice)
        return self._draw(text, {"typo": self.settings.typo_peak, "leet": 0.6}, dice)

    def respace(self, text: str, dice: Dice) -> str:
        """Noise that changes nothing but spaces."""
        return self._draw(text, {"split": 0.5, "join": 0.5}, dice)

    def casing(self, dice: Dice) -> Callable[[str], str] | None:
        """The change of case for one sentence, if it gets one."""
        return dice.pick((str.upper, str.lower)) if dice.random() < self.settings.case else None

    def _draw(self, text: str, peaks: Mapping[str, float], dice: Dice) -> str:
        for name, peak in peaks.items():
            if dice.random() < getattr(self.settings, name):
                text = KINDS[name](text, dice.uniform(0, peak), dice)
        return text


def _typo_letters(characters: Mapping[str, int]) -> str:
    """The corpus's letters, repeated by the root of their frequency.

    Drawn evenly, a rare letter would mostly be met as noise and so be learned as meaningless.
    """
    counts = Counter[str]()
    for character, count in characters.items():
        if character.isalpha():
            counts[character.lower()[0]] += count
    top = max(counts.values(), default=1)
    letters = (letter * int(12 * (count / top) ** 0.5) for letter, count in sorted(counts.items()))
    return "".join(letters) or "x"
