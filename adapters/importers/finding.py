"""Turns the paths that a user names into sources, and picks the logs out of folders and archives."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from adapters.decoding import checked
from adapters.importers.authors import Authors
from adapters.importers.document import NotALogError
from adapters.importers.files import File, files_in
from adapters.importers.formats import FORMATS
from adapters.importers.irc import channel_of
from adapters.importers.layouts import LAYOUTS
from adapters.importers.source import Options, Source
from brain.message import Message, MynahError

NOT_A_LOG = "file that is not a log"
PRIVATE = "file of private conversation"

# Hidden files, the attachments of a DiscordChatExporter export, and the notes that come with any download.
BESIDE_LOGS = re.compile(
    r"(^|/)(\.[^/]*|(readme|licen[cs]e|copying|changelog)(\.\w+)?)$|__MACOSX/|\.(json|txt|csv|html)_Files/"
    r"|\.(html?|css|js|svg|png|jpe?g|gif|webp|mp[34]|pdf|zip)$",
    re.IGNORECASE,
)
LOG_SUFFIX = re.compile(r"(\.(\w*log|txt|json|jsonl|ndjson|csv|brain|brn|sqlite3|\d+))?", re.IGNORECASE)
PACKAGE_MESSAGES = re.compile(r"/c?\d+/messages\.(json|csv)$")
IRC_FORMATS = {layout.name for layout in LAYOUTS}
# Almost any text passes for one of these, so in a folder the file's name must agree.
TEXT_FORMATS = {"lines", "prose", "script", "named-lines"}


def _raise(error: MynahError) -> None:
    raise error


def find_sources(
    paths: Sequence[str],
    *,
    format: str | None = None,
    encoding: str | None = None,
    read_jsonl: Callable[[str], Message],
    authors: Authors | None = None,
    server: str | None = None,
    refuse: Callable[[MynahError], None] = _raise,
) -> Iterator[Source]:
    """A source for each file named, each log in a folder or zip archive, and standard input for `-`.

    The files that a folder holds besides logs are counted in the `skipped` of its first source. `refuse` is told of
    each file that cannot be read; if it returns, the search goes on.
    """
    if format is not None and format not in FORMATS:
        raise MynahError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    options = Options(read_jsonl, encoding and checked(encoding), server, authors or Authors())
    for path in paths:
        try:
            yield from _sources_at(path, format, options, refuse)
        except MynahError as error:
            refuse(error)


def _sources_at(path: str, format: str | None, options: Options, refuse: Callable[[MynahError], None]) -> list[Source]:
    refused: list[MynahError] = []
    found = files_in(path, refused.append)
    if isinstance(found, File):
        return [Source(found, format, options)]
    logs = list(_logs_among(found, format, options, refused))
    for error in refused:
        refuse(error)
    if public := _public(logs):
        others = max(len(found) - len(logs) - len(refused), 0)
        public[0].skipped += Counter({NOT_A_LOG: others, PRIVATE: len(logs) - len(public)})
    elif not refused:
        what = "only private conversations. To learn one" if logs else "no logs. To see why a file is passed over"
        raise MynahError(f"{path} holds {what}, name that file itself.")
    return public


def _logs_among(files: list[File], format: str | None, options: Options, refused: list[MynahError]) -> Iterator[Source]:
    packages = {file.path.parent.parent.parent for file in files if PACKAGE_MESSAGES.search(file.path.as_posix())}
    for file in files:
        if not BESIDE_LOGS.search(file.plain_path.as_posix()):
            try:
                if source := _log(file, format, options, in_package=not packages.isdisjoint(file.path.parents)):
                    yield source
            except MynahError as error:
                refused.append(error)


def _log(file: File, format: str | None, options: Options, *, in_package: bool) -> Source | None:
    suffix = file.plain_path.suffix.lower()
    try:
        source = Source(file, None, options)
    except NotALogError:
        return None
    except MynahError:
        # What is named like a log is refused aloud, unless the user has said how to read it.
        if not format and LOG_SUFFIX.fullmatch(suffix):
            raise
        return Source(file, format, options) if format else None
    # The rest of a data package is account data, however much it looks like messages.
    loose = source.format in TEXT_FORMATS or (suffix == ".json" and source.format.startswith(("jsonl", "markov")))
    if loose and in_package:
        return None
    if format:
        return Source(file, format, options)
    return source if source.format not in TEXT_FORMATS or suffix in (".txt", ".text") else None


def _public(sources: list[Source]) -> list[Source]:
    """Leaves out direct messages, which IRC clients and Discord exports keep among the channels."""
    in_channel = {s: bool(channel_of(s.file.plain_path, s.format)) for s in sources if s.format in IRC_FORMATS}
    names_channels = {source.format for source, named in in_channel.items() if named}
    return [
        source
        for source in sources
        if (source.format not in names_channels or in_channel[source]) and not source.private
    ]
