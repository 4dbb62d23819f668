"""Stress tests, and the reports that show them."""
