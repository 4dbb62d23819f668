"""The kinds of noise, by name."""

from wordshape.noise import letters, words
from wordshape.noise.keyboards import Keyboard
from wordshape.noise.misspellings import Misspellings
from wordshape.noise.units import SPACES, WORDS, Kind
from wordshape.noise.words import by_letter

KINDS: dict[str, Kind] = {
    "delete": Kind(WORDS, by_letter(words.delete)),
    "insert": Kind(WORDS, by_letter(words.insert)),
    "replace": Kind(WORDS, by_letter(words.replace)),
    "swap": Kind(WORDS, by_letter(words.swap)),
    "mixed": Kind(WORDS, by_letter(words.mixed)),
    "typo": Kind(WORDS, words.typo),
    "middle": Kind(WORDS, by_letter(words.middle)),
    "scramble": Kind(WORDS, by_letter(words.scramble)),
    "keyboard": Keyboard.load().kind,
    "natural": Misspellings({}).kind,
    "lookalike": letters.lookalike(),
    "accents": letters.ACCENTS,
    "leet": letters.LEET,
    "ocr": letters.OCR,
    "case": Kind(WORDS, words.recase),
    "upper": Kind(WORDS, lambda word, dice: word.upper()),
    "lower": Kind(WORDS, lambda word, dice: word.lower()),
    "elongate": Kind(WORDS, by_letter(words.elongate)),
    "join": Kind(SPACES, lambda space, dice: ""),
    "split": Kind(WORDS, by_letter(words.split)),
    "invisible": Kind(WORDS, by_letter(words.hide)),
}
"""Call one as `KINDS[name](text, rate, dice)`. `Noise` adds your keyboard, errors and fonts."""
