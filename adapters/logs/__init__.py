"""Reads chat logs, Discord exports, plays and prose as messages. docs/import.md lists the formats."""

from adapters.logs.finding import find_sources
from adapters.logs.formats import FORMATS
from adapters.logs.source import Source

__all__ = ["FORMATS", "Source", "find_sources"]
