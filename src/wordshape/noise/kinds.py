"""The kinds of noise, by name."""

from wordshape.noise import letters, words
from wordshape.noise.keyboards import Keyboard
from wordshape.noise.misspellings import Misspellings
from wordshape.noise.units import SPACES, WORDS, Kind

KINDS: dict[str, Kind] = {
    "delete": Kind(WORDS, words.delete),
    "insert": Kind(WORDS, words.insert),
    "replace": Kind(WORDS, words.replace),
    "swap": Kind(WORDS, words.swap),
    "mixed": Kind(WORDS, words.mixed),
    "typo": Kind(WORDS, words.typo),
    "middle": Kind(WORDS, words.middle),
    "scramble": Kind(WORDS, words.scramble),
    "keyboard": Keyboard.load().kind,
    "natural": Misspellings({}).kind,
    "lookalike": letters.lookalike(),
    "accents": letters.ACCENTS,
    "leet": letters.LEET,
    "ocr": letters.OCR,
    "case": Kind(WORDS, words.recase),
    "upper": Kind(WORDS, lambda word, dice: word.upper()),
    "lower": Kind(WORDS, lambda word, dice: word.lower()),
    "elongate": Kind(WORDS, words.elongate),
    "join": Kind(SPACES, lambda space, dice: ""),
    "split": Kind(WORDS, words.split),
    "invisible": Kind(WORDS, words.hide),
}
"""Call one as `KINDS[name](text, rate, dice)`. `Noise` adds your keyboard, errors and fonts."""
