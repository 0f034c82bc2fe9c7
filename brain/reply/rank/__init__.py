"""The ranker, which chooses among candidate replies."""
