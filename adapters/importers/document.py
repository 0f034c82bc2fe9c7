"""A file's text as the readers see it: its head, for recognising it, and then all of it as a stream."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from adapters.importers.files import File
from brain.message import Message, MynahError

HEAD = 1 << 17
"""Characters that a format is recognised from."""
MAX_LINE = 1_000_000
"""Characters in one line, or in one message of several lines."""


class RefusedError(MynahError):
    """One file cannot be read. The others can still be imported."""


class NotALogError(MynahError):
    """The file is plainly something else, so in a folder it is passed over."""


class Document:
    """One file's decoded text, with a count of what its reader skipped."""

    def __init__(self, file: File, blocks: Iterable[str], read_jsonl: Callable[[str], Message]) -> None:
        self.file = file
        self.read_jsonl = read_jsonl
        self.skipped: Counter[str] = Counter()
        self.guessed = True
        """Nobody named the format, so a reader should stay suspicious."""
        self.server: str | None = None
        """The one Discord server to read, of a file that may hold several."""
        self.as_released = False
        """It is read as release 0.1.0 read it, to find what that may have stored."""
        self.span = (0, 0)
        """The first and last line of the message just read, where a reader says."""
        self.head = ""
        # A log that was copied from a web page has no-break spaces between its fields.
        self._rest = (block.replace("\xa0", " ") for block in blocks)
        for block in self._rest:
            self.head += block
            if len(self.head) >= HEAD:
                break

    @cached_property
    def head_lines(self) -> list[str]:
        return self.head.replace("\0", "").split("\n")

    @cached_property
    def sample(self) -> list[str]:
        """The first few hundred lines that are not blank."""
        return [line for line in self.head_lines if line.strip()][:400]

    def blocks(self) -> Iterator[str]:
        return chain([self.head], self._rest)

    def lines(self) -> Iterator[str]:
        """Every line, without its ending, and without the zeros that a crash leaves in a log."""
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[str]]:
        rest, number = "", 1
        for block in self.blocks():
            lines = (rest + block.replace("\0", "")).split("\n")
            if len(lines[0]) > MAX_LINE:  # the others are no longer than a block
                raise self.error(number, f"is longer than {MAX_LINE:,} characters", "Split it, or remove it.")
            rest = lines.pop()
            number += len(lines)
            yield lines
        if rest:
            yield [rest]

    def error(self, number: int, fault: str, remedy: str) -> MynahError:
        return MynahError(f"{self.file.name}: line {number} {fault}. {remedy}")

    def misfit(self, number: int, line: str, what: str) -> MynahError:
        """The refusal of a log. It quotes the line with its control characters escaped, as it goes to a terminal."""
        return self.error(
            number,
            f"does not fit {what}: {line[:120]!r}",
            "Name the format with --format, or convert the file to JSON Lines. "
            "--format lines learns each line exactly as it stands.",
        )
