"""Corpus scores from 0 to 100, with intervals and a paired test."""

from wordshape.metrics.measure import Difference, Estimate, Measure
from wordshape.metrics.scoring import Scores, Scoring, score, score_files

__all__ = ["Difference", "Estimate", "Measure", "Scores", "Scoring", "score", "score_files"]
