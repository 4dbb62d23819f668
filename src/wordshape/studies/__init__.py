"""Grids of training runs, described by a recipe and summed up in tables and plots."""
