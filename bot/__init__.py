"""Decisions: when to learn and speak, which brain, who may do what."""
