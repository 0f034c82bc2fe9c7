"""The operator's configuration: reading it, and saying what is wrong with it."""
