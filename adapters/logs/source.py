"""Turns the paths that a user names into sources of messages."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress

from adapters.decoding import Decoder
from adapters.logs.document import Document, NotALogError
from adapters.logs.files import File, Unpacker, explained, files_in
from adapters.logs.formats import FORMATS, READERS, check_text, recognise
from adapters.logs.irc import channel_of
from adapters.logs.layouts import LAYOUTS
from adapters.logs.package import is_private
from brain.message import Message, MynahError

NOT_A_LOG = "file that is not a log"
PRIVATE = "file of private conversation"

# Hidden files, the attachments of a DiscordChatExporter export, and the notes that come with any download.
BESIDE_LOGS = re.compile(
    r"(^|/)(\.[^/]*|(readme|licen[cs]e|copying|changelog)(\.\w+)?)$|__MACOSX/|\.(json|txt|csv|html)_Files/"
    r"|\.(html?|css|js|svg|png|jpe?g|gif|webp|mp[34]|pdf|zip)$",
    re.IGNORECASE,
)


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
        """Final once `messages()` has ended: a log may turn out to hold a second one."""
        self.skipped: Counter[str] = Counter()
        """What was not offered as a message, by reason."""
        self._file, self._given_encoding, self._read_jsonl = file, encoding, read_jsonl
        self.guessed = format is None
        self._pipe: tuple[Document, ExitStack] | None = None
        with ExitStack() as stack:
            document = self._open(stack)
            check_text(document)
            self.format = format or recognise(document)
            if file.size is None:
                self._pipe = document, stack.pop_all()
            else:
                self.position = 0

    def messages(self) -> Iterator[Message]:
        """Streams the messages, blocking as it reads. Raises MynahError on coming to something malformed."""
        with self._pipe[1] if self._pipe else ExitStack() as stack:
            document = self._pipe[0] if self._pipe else self._open(stack)
            document.skipped, document.guessed = self.skipped, self.guessed
            yield from READERS[self.format](document)

    def _open(self, stack: ExitStack) -> Document:
        with explained(self.name):
            unpacker = Unpacker(self.name, stack.enter_context(self._file.open()))
        decoder = Decoder(unpacker.read, self._given_encoding)

        def blocks() -> Iterator[str]:
            try:
                for block in decoder:
                    self.position, self.encoding = unpacker.position, decoder.encoding
                    yield block
            except UnicodeError as error:
                raise MynahError(f"{self.name} is not {decoder.encoding} ({error}). Try another --encoding.") from None

        return Document(self._file, blocks(), self._read_jsonl)


def find_sources(
    paths: Sequence[str],
    *,
    format: str | None = None,
    encoding: str | None = None,
    read_jsonl: Callable[[str], Message],
) -> Iterator[Source]:
    """A source for each file named, each log in a folder or zip archive, and standard input for `-`.

    The files that a folder holds besides logs are counted in the `skipped` of its first source.
    """
    if format is not None and format not in FORMATS:
        raise MynahError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")

    def source(file: File) -> Source:
        return Source(file, format, encoding, read_jsonl)

    for path in paths:
        found = files_in(path)
        if isinstance(found, File):
            yield source(found)
        else:
            yield from _logs_among(found, path, source)


def _logs_among(files: list[File], folder: str, open_source: Callable[[File], Source]) -> list[Source]:
    found: list[tuple[File, Source]] = []
    for file in files:
        if not BESIDE_LOGS.search(file.plain_path.as_posix()):
            with suppress(NotALogError):
                found.append((file, open_source(file)))
    # Almost any text passes for lines or prose, so there the file's name must agree.
    in_package = any(source.format.startswith("discord-package") for _, source in found)
    found = [
        (file, source)
        for file, source in found
        if not (source.guessed and source.format in ("lines", "prose", "script"))
        or (file.plain_path.suffix.lower() in (".txt", ".text") and not in_package)
    ]
    sources = _public(found)
    passed = Counter({NOT_A_LOG: len(files) - len(found), PRIVATE: len(found) - len(sources)})
    if not sources:
        what = "only private conversations. To learn one" if found else "no logs. To see why a file is passed over"
        raise MynahError(f"{folder} holds {what}, name that file itself.")
    sources[0].skipped += passed
    return sources


def _public(found: list[tuple[File, Source]]) -> list[Source]:
    """Leaves out direct messages, which clients and data packages keep among the channels."""
    irc_formats = {layout.name for layout in LAYOUTS}
    channels = {source: channel_of(file.plain_path, source.format) for file, source in found}
    names_channels = {source.format for source, channel in channels.items() if channel} & irc_formats
    return [
        source
        for file, source in found
        if not (source.format in names_channels and not channels[source])
        and not (source.format.startswith("discord-package") and is_private(file))
    ]
