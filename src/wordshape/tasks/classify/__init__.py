"""Text to a label."""
