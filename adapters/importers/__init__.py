"""Reads chat logs, exports, other bots' brains, plays and prose as messages. docs/import.md lists the formats."""

from adapters.importers.authors import EXCLUDED, OWN, Authors, Suspects
from adapters.importers.document import RefusedError
from adapters.importers.finding import find_sources
from adapters.importers.formats import FORMATS
from adapters.importers.source import Source

__all__ = ["EXCLUDED", "FORMATS", "OWN", "Authors", "RefusedError", "Source", "Suspects", "find_sources"]
