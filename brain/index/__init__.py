"""The messages as numpy arrays. Every model is a query on this index, which can always be rebuilt from the store."""
