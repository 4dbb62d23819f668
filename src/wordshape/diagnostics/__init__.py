"""Tests of single abilities, for the output of any system."""
