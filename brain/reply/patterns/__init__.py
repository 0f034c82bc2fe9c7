"""Patterns that sentences share: Eliza's wildcards, mined templates and crossover."""
