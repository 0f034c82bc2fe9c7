"""The reply styles, one file for each."""
