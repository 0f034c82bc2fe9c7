"""Reads chat logs, Discord exports, plays and prose as messages. docs/import.md lists the formats."""

from adapters.importers.finding import find_sources
from adapters.importers.formats import FORMATS
from adapters.importers.source import Source

__all__ = ["FORMATS", "Source", "find_sources"]
