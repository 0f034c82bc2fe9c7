"""Turns the paths that a user names into sources, and picks the logs out of folders and archives."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from adapters.importers.document import NotALogError
from adapters.importers.files import File, files_in
from adapters.importers.formats import FORMATS
from adapters.importers.irc import channel_of
from adapters.importers.layouts import LAYOUTS
from adapters.importers.source import Source
from brain.message import Message, MynahError

NOT_A_LOG = "file that is not a log"
PRIVATE = "file of private conversation"

# Hidden files, the attachments of a DiscordChatExporter export, and the notes that come with any download.
BESIDE_LOGS = re.compile(
    r"(^|/)(\.[^/]*|(readme|licen[cs]e|copying|changelog)(\.\w+)?)$|__MACOSX/|\.(json|txt|csv|html)_Files/"
    r"|\.(html?|css|js|svg|png|jpe?g|gif|webp|mp[34]|pdf|zip)$",
    re.IGNORECASE,
)
LOG_SUFFIX = re.compile(r"(\.(\w*log|txt|json|jsonl|ndjson|csv|\d+))?", re.IGNORECASE)
PACKAGE_MESSAGES = re.compile(r"/c?\d+/messages\.(json|csv)$")
IRC_FORMATS = {layout.name for layout in LAYOUTS}
# Almost any text passes for one of these, so in a folder the file's name must agree.
TEXT_FORMATS = {"lines", "prose", "script"}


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

    def open_source(file: File, format: str | None) -> Source:
        return Source(file, format, encoding, read_jsonl)

    for path in paths:
        found = files_in(path)
        if isinstance(found, File):
            yield open_source(found, format)
            continue
        logs = list(_logs_among(found, format, open_source))
        public = _public(logs)
        if not public:
            what = "only private conversations. To learn one" if logs else "no logs. To see why a file is passed over"
            raise MynahError(f"{path} holds {what}, name that file itself.")
        public[0].skipped += Counter({NOT_A_LOG: len(found) - len(logs), PRIVATE: len(logs) - len(public)})
        yield from public


def _logs_among(
    files: list[File], format: str | None, open_source: Callable[[File, str | None], Source]
) -> Iterator[Source]:
    packages = {file.path.parent.parent.parent for file in files if PACKAGE_MESSAGES.search(file.path.as_posix())}
    for file in files:
        if BESIDE_LOGS.search(file.plain_path.as_posix()):
            continue
        suffix = file.plain_path.suffix.lower()
        try:
            source = open_source(file, None)
        except NotALogError:
            continue
        except MynahError:
            # What is named like a log is refused aloud, unless the user has said how to read it.
            if format:
                yield open_source(file, format)
            elif LOG_SUFFIX.fullmatch(suffix):
                raise
            continue
        # The rest of a data package is account data, however much it looks like messages.
        loose = source.format in TEXT_FORMATS or (suffix == ".json" and source.format.startswith(("jsonl", "markov")))
        if loose and not packages.isdisjoint(file.path.parents):
            continue
        if format:
            yield open_source(file, format)
        elif source.format not in TEXT_FORMATS or suffix in (".txt", ".text"):
            yield source


def _public(sources: list[Source]) -> list[Source]:
    """Leaves out direct messages, which IRC clients and Discord exports keep among the channels."""
    in_channel = {s: bool(channel_of(s.file.plain_path, s.format)) for s in sources if s.format in IRC_FORMATS}
    names_channels = {source.format for source, named in in_channel.items() if named}
    return [
        source
        for source in sources
        if (source.format not in names_channels or in_channel[source]) and not source.private
    ]
