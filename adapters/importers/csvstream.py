"""Streams the rows of a CSV file, as an exporter wrote it or as a spreadsheet saved it again."""

import csv
from collections.abc import Iterator
from typing import NamedTuple

from adapters.importers.document import Document

DELIMITERS = ",;\t|"


class Header(NamedTuple):
    line: int
    delimiter: str
    columns: list[str]


def find_header(document: Document, required: frozenset[str]) -> Header | None:
    """The first line that names these columns. A title may stand above it."""
    for number, line in enumerate(document.head_lines[:30], 1):
        for delimiter in DELIMITERS:
            if line.count(delimiter) + 1 < len(required):
                continue
            columns = ["".join(filter(str.isalnum, cell)).lower() for cell in line[:1000].split(delimiter)]
            if required.issubset(columns):
                return Header(number, delimiter, columns)
    return None


def rows(document: Document, required: frozenset[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row by column name, with the number of its first line."""
    header = find_header(document, required)
    if header is None:
        raise document.misfit(1, document.head_lines[0], f"a header with the columns {', '.join(sorted(required))}")
    lines = (f"{line}\n" for number, line in enumerate(document.lines(), 1) if number > header.line)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width = len(header.columns)
    needed = max(map(header.columns.index, required)) + 1
    number = header.line + 1
    try:
        for cells in reader:
            filled = [cell for cell in cells if cell.strip()]
            if len(filled) == 1 and cells[0] and not cells[0].strip().isdecimal():
                document.skipped["title or note"] += 1
            elif filled and (len(cells) < needed or any(cell.strip() for cell in cells[width:])):
                raise csv.Error(f"it has {len(cells)} cells and the header has {width}")
            elif filled and "".join(filter(str.isalnum, cells[0])).lower() != header.columns[0]:
                yield number, dict(zip(header.columns, cells, strict=False))
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise document.error(number, f"is not a CSV row ({error})", "Check its quotes, or export it again.") from None
