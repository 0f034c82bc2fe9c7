"""One file, recognised and ready to be read as messages."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from adapters.decoding import Decoder
from adapters.importers.document import Document
from adapters.importers.files import File, Unpacker, explained
from adapters.importers.formats import READERS, check_text, is_private, recognise
from brain.message import Message, MynahError


class Source:
    """One file's messages. It holds the file open only while `messages()` runs, unless the file is a pipe."""

    def __init__(
        self, file: File, format: str | None, encoding: str | None, read_jsonl: Callable[[str], Message]
    ) -> None:
        self.name = file.name
        self.size = file.size
        self.position = 0
        """Bytes read so far, out of `size`."""
        self.encoding = ""
        """Final once `messages()` has ended: a log's first part may be plain ASCII."""
        self.skipped: Counter[str] = Counter()
        """What was not offered as a message, by reason."""
        self.file, self._given_encoding, self._read_jsonl = file, encoding, read_jsonl
        self._guessed = format is None
        self._pipe: tuple[Document, ExitStack] | None = None
        with ExitStack() as stack:
            document = self._open(stack)
            check_text(document)
            self.format = format or recognise(document)
            self.private = is_private(document, self.format)
            if file.size is None:
                self._pipe = document, stack.pop_all()
            else:
                self.position = 0

    def messages(self) -> Iterator[Message]:
        """Streams the messages, blocking as it reads. Raises MynahError on coming to something malformed."""
        with self._pipe[1] if self._pipe else ExitStack() as stack:
            document = self._pipe[0] if self._pipe else self._open(stack)
            document.skipped, document.guessed = self.skipped, self._guessed
            yield from READERS[self.format](document)

    def _open(self, stack: ExitStack) -> Document:
        with explained(self.name):
            unpacker = Unpacker(self.name, stack.enter_context(self.file.open()))
        decoder = Decoder(unpacker.read, self._given_encoding)

        def blocks() -> Iterator[str]:
            try:
                for block in decoder:
                    self.position, self.encoding = unpacker.position, decoder.encoding
                    yield block
            except UnicodeError as error:
                raise MynahError(f"{self.name} is not {decoder.encoding} ({error}). Try another --encoding.") from None

        return Document(self.file, blocks(), self._read_jsonl)
