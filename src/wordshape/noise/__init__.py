"""Corrupt text as people and machines do.

>>> from wordshape.noise import corrupt
>>> corrupt("Meet me at the harbour.", "keyboard+leet", rate=0.3, seed=1)
"""

from wordshape.noise.keyboards import Keyboard
from wordshape.noise.kinds import KINDS
from wordshape.noise.misspellings import Misspellings
from wordshape.noise.recipe import Achieved, Noise, corrupt
from wordshape.noise.units import Dice

__all__ = ["KINDS", "Achieved", "Dice", "Keyboard", "Misspellings", "Noise", "corrupt"]
