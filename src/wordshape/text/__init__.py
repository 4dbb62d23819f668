"""Files, words, sentences and symbol tables."""
