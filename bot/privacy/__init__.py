"""Erasing messages, and keeping restricted channels apart."""
