"""Two texts to the probability that they are related."""
