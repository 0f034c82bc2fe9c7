"""The Markov chain over learned lines, and walks through it."""
