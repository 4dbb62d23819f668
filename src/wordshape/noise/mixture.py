"""The noise that training draws afresh for each sentence."""

from collections import Counter
from collections.abc import Callable, Mapping

from wordshape.noise.kinds import KINDS, Dice
from wordshape.settings import NoiseSettings

_HIGHEST_RATE = {"typo": 1.2, "leet": 0.6, "split": 0.5, "join": 0.5}
_KEEPS_BOUNDARIES = ("typo", "leet")


class TrainingNoise:
    """Picks kinds by their shares in the settings, and a rate for each.

    Look-alike and accented letters are left out on purpose: the glyphs deal with those.
    """

    def __init__(self, settings: NoiseSettings, characters: Mapping[str, int]) -> None:
        self.shares = settings.model_dump()
        self.letters = _typo_letters(characters)

    def dice(self, seed: str) -> Dice:
        return Dice(seed, self.letters)

    def corrupt(self, text: str, dice: Dice) -> tuple[str, bool]:
        """The noisy text, and whether its words still stand where they stood."""
        is_aligned = True
        for name, highest in _HIGHEST_RATE.items():
            if dice.random() < self.shares[name]:
                text = KINDS[name](text, dice.uniform(0, highest), dice)
                is_aligned &= name in _KEEPS_BOUNDARIES
        return text, is_aligned

    def casing(self, dice: Dice) -> Callable[[str], str] | None:
        """The change of case for one sentence, if it gets one."""
        return dice.choice((str.upper, str.lower)) if dice.random() < self.shares["case"] else None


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
