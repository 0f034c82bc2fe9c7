"""One file, recognised and ready to be read as messages."""

import re
from codecs import getincrementaldecoder
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice

from adapters.decoding import BLOCK, Decoder
from adapters.importers import formats
from adapters.importers.authors import Authors
from adapters.importers.document import Document, RefusedError
from adapters.importers.files import File, Unpacker, explained
from adapters.importers.misread import NOT_TALK, ReleasedDecoder, with_misreadings
from adapters.importers.remnants import check_remnants
from brain.message import Message, MynahError

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_STRETCH = 1000
"""Messages that are looked at together, for bridges and for remnants."""
# These say which field is the text, so nothing of their layout can be left in it.
_STRUCTURED = ("jsonl", "markovify-json", "telegram-json", "discord-package-json", *formats.BINARY_FORMATS)


@dataclass(frozen=True)
class Options:
    """What holds for every file of one import."""

    read_jsonl: Callable[[str], Message]
    encoding: str | None = None
    server: str | None = None
    authors: Authors = field(default_factory=Authors)


class Source:
    """One file's messages. It holds the file open only while they are read."""

    def __init__(self, file: File, format: str | None, options: Options) -> None:
        self.name = file.name
        self.size = file.size
        self.position = 0
        """Bytes read so far, out of `size`."""
        self.encoding = "binary"
        """Final once `messages()` has ended: a log's first part may be plain ASCII."""
        self.skipped: Counter[str] = Counter()
        """What was not offered as a message, by reason."""
        self.file, self._options, self._guessed = file, options, format is None
        self.private = False
        with ExitStack() as stack:
            binary = formats.binary_format(file, self._unpacker(stack).read(16))
            if format in formats.BINARY_FORMATS or (binary and not format):
                self.format: str = format or binary or ""
                return
            document = self._open(stack, Decoder, options.encoding, plain=True)
            formats.check_text(document)
            self.format = format or formats.recognise(document)
            self.private = formats.is_private(document, self.format)

    def messages(self, *, mistakes: bool = False, new_brain: bool = False) -> Iterator[Message]:
        """Streams the messages, blocking as it reads. Raises RefusedError on coming to something malformed.

        With `mistakes`, it also gives those that an earlier import may have learned and should not have. They have
        their `skip` set, and a brain takes them out. A `new_brain` has nothing to repair, which saves a reading.
        """
        try:
            with ExitStack() as stack:
                stream = self._read(stack, repair=mistakes and not new_brain)
                while stretch := list(islice(stream, _STRETCH)):
                    stretch = self._options.authors.credit(stretch)
                    if self._guessed and self.format not in _STRUCTURED:
                        check_remnants(self.name, self.format, stretch)
                    for message in stretch:
                        if not message.skip or (mistakes and (message.as_logged or message.misreadings)):
                            yield message
                        elif message.skip != NOT_TALK:
                            self.skipped[message.skip] += 1
        except MynahError as error:
            raise RefusedError(str(error)) from None
        self.position = self.size

    def _read(self, stack: ExitStack, *, repair: bool) -> Iterator[Message]:
        if self.private and self.format in formats.GROUPS_ONLY:
            raise MynahError(f"{self.name} is a private chat or a channel. Only groups are imported.")
        released = None
        if self.format in formats.BINARY_FORMATS:
            document = Document(self.file, (), self._options.read_jsonl)
        else:
            released = self._as_released(stack) if repair else None
            plain = self.format == "script" or self.format not in formats.RELEASED  # the others' keys hold the codes
            document = self._open(stack, Decoder, self._options.encoding, plain=plain, watched=True)
        document.skipped, document.guessed, document.server = self.skipped, self._guessed, self._options.server
        messages = formats.READERS[self.format](document)
        return with_misreadings(document, messages, *released) if released else messages

    def _as_released(self, stack: ExitStack) -> tuple[Document, Iterator[Message]] | None:
        """The file as release 0.1.0 read it, if that may differ in more than a message can say by itself."""
        known = self.format in formats.RELEASED
        garbled = self._was_garbled()
        if known and self.format != "script" and not garbled:
            return None
        with suppress(MynahError):
            document = self._open(
                stack, ReleasedDecoder if garbled else Decoder, None if garbled else self._options.encoding
            )
            document.as_released, document.guessed = True, self._guessed
            format = self.format if known and not self._guessed else formats.recognise(document)
            if format in formats.RELEASED:
                return document, formats.READERS[format](document)
        return None

    def _was_garbled(self) -> bool:
        def digest(kind: type[Decoder], encoding: str | None) -> bytes:
            hashed = blake2b()
            with ExitStack() as stack:
                for block in kind(self._unpacker(stack).read, encoding):
                    hashed.update(block.encode(errors="replace"))
            return hashed.digest()

        with ExitStack() as stack:
            read, strict = self._unpacker(stack).read, getincrementaldecoder("utf-8")()
            with suppress(UnicodeError):
                while block := read(BLOCK):
                    strict.decode(block)
                strict.decode(b"", final=True)
                return False
        with suppress(UnicodeError):
            return digest(Decoder, self._options.encoding) != digest(ReleasedDecoder, None)
        return False

    def _unpacker(self, stack: ExitStack) -> Unpacker:
        with explained(self.name):
            return Unpacker(self.name, stack.enter_context(self.file.open()))

    def _open(
        self, stack: ExitStack, kind: type[Decoder], encoding: str | None, *, plain: bool = False, watched: bool = False
    ) -> Document:
        """With `plain`, a terminal's colour codes are taken out."""
        unpacker = self._unpacker(stack)
        decoder = kind(unpacker.read, encoding)

        def blocks() -> Iterator[str]:
            try:
                for block in decoder:
                    if watched:
                        self.position, self.encoding = unpacker.position, decoder.encoding
                    yield _COLOURS.sub("", block) if plain and "\x1b" in block else block
            except UnicodeError as error:
                raise MynahError(f"{self.name} is not {decoder.encoding} ({error}). Try another --encoding.") from None

        return Document(self.file, blocks(), self._options.read_jsonl)
