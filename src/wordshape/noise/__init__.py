"""Corrupt text as people and machines do."""

from wordshape.noise.kinds import KINDS, Dice
from wordshape.noise.mixture import TrainingNoise

__all__ = ["KINDS", "Dice", "TrainingNoise"]
