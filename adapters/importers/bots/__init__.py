"""Reads the brains of other bots. docs/migrating.md says what each one holds."""
