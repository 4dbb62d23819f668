"""Word to word, or word to symbols: pronunciation, transliteration, spelling and inflection."""
