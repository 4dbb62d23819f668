"""Sentence to sentence."""
