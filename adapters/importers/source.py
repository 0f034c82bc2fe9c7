"""One file, recognised and ready to be read as messages."""

import re
from codecs import iterdecode
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from itertools import islice

from adapters.decoding import BLOCK, Decoder
from adapters.importers import formats
from adapters.importers.authors import Authors
from adapters.importers.document import Document, RefusedError
from adapters.importers.files import File, Unpacker, explained
from adapters.importers.misread import NOT_TALK, Reading, ReleasedDecoder, with_misreadings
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
                    del stretch  # megabytes, if its messages are long
        except MynahError as error:
            raise RefusedError(str(error)) from None
        self.position = self.size

    def _read(self, stack: ExitStack, *, repair: bool) -> Iterator[Message]:
        if self.private and self.format in formats.GROUPS_ONLY:
            raise MynahError(f"{self.name} is a private chat or a channel. Only groups are imported.")
        if self.format in formats.BINARY_FORMATS:
            return self._reading(Document(self.file, (), self._options.read_jsonl), self.skipped)[1]
        earlier = list(self._earlier_readings(stack)) if repair else []
        document = self._open(stack, Decoder, self._options.encoding, plain=self._plain, watched=True)
        reading = self._reading(document, self.skipped)
        return with_misreadings(reading, earlier) if earlier else reading[1]

    @property
    def _plain(self) -> bool:
        return self.format == "script" or self.format not in formats.RELEASED  # the others' keys hold the codes

    def _reading(self, document: Document, skipped: Counter[str]) -> Reading:
        document.skipped, document.guessed, document.server = skipped, self._guessed, self._options.server
        return document, formats.READERS[self.format](document)

    def _earlier_readings(self, stack: ExitStack) -> Iterator[Reading]:
        """The file as it may have been read before, where that differs in more than a message can say by itself."""
        garbled, encodings = self._other_decodings()
        known = self.format in formats.RELEASED
        if garbled or not known or self.format == "script":
            with suppress(MynahError):
                kind, encoding = (ReleasedDecoder, None) if garbled else (Decoder, self._options.encoding)
                document = self._open(stack, kind, encoding)
                document.as_released, document.guessed = True, self._guessed
                format = self.format if known and not self._guessed else formats.recognise(document)
                if format in formats.RELEASED:
                    yield document, formats.READERS[format](document)
        for encoding in encodings:
            with suppress(MynahError):
                yield self._reading(self._open(stack, Decoder, encoding, plain=self._plain), Counter())

    def _other_decodings(self) -> tuple[bool, list[str | None]]:
        """Whether release 0.1.0 got another text, and the encodings in which a later import may have."""

        def decoded(kind: type[Decoder], encoding: str | None) -> tuple[bytes, str]:
            hashed = blake2b()
            with ExitStack() as stack, suppress(UnicodeError):
                for block in (decoder := kind(self._unpacker(stack).read, encoding)):
                    hashed.update(block.encode(errors="replace"))
            return hashed.digest(), decoder.encoding

        with ExitStack() as stack, suppress(UnicodeError):
            for _ in iterdecode(iter(partial(self._unpacker(stack).read, BLOCK), b""), "utf-8"):
                pass
            return False, []
        now, (guessed, found) = decoded(Decoder, self._options.encoding)[0], decoded(Decoder, None)
        names = () if found.startswith(("utf-16", "utf-32")) else dict.fromkeys([found, "utf-8"])
        texts = {decoded(Decoder, name)[0]: name for name in names}
        others = [name for text, name in (texts | {guessed: None}).items() if text != now]
        return decoded(ReleasedDecoder, None)[0] != now, others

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
