"""Finds the files behind a path, a folder or a zip archive, and reads their bytes within limits."""

import bz2
import gzip
import io
import lzma
import os
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from brain.message import MynahError

MAX_UNPACKED = 32 << 30
"""Bytes in one compressed file, or in all of a zip archive, once unpacked."""
MAX_RATIO = 300
"""How many times its packed size anything over `SMALL` may unpack to. Real logs stay under 100."""
SMALL = 64 << 20
MAX_WHOLE = 500 << 20
"""Bytes in a file that cannot be streamed, such as a Markov chain."""
MAX_COMPANION = 1 << 20

PACKED: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\0": lzma.open, b"BZh91AY": bz2.open}
PACKED_SUFFIXES = (".gz", ".xz", ".bz2")
# zipfile raises RuntimeError for a password, and its subclass NotImplementedError for an unknown method.
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, UnicodeDecodeError)


@dataclass(frozen=True)
class File:
    """One file to import, on disk, in an archive or on standard input."""

    name: str
    """What to call it in a summary or an error."""
    path: PurePath
    """Its whole path, which may hold a channel and a date. An archive counts as a folder."""
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    find: Callable[[PurePath, str], "File | None"]
    """Looks for another file, by folder and glob pattern, on the same disk or in the same archive."""

    @property
    def plain_path(self) -> PurePath:
        """The path without a compression suffix."""
        return self.path.with_suffix("") if self.path.suffix.lower() in PACKED_SUFFIXES else self.path

    @property
    def likely_size(self) -> int:
        """Roughly, once it is unpacked."""
        return self.size * (1 if self.plain_path == self.path else 5)

    def companion(self, folder: PurePath, pattern: str) -> bytes:
        """The first bytes of a file that describes this one, or none."""
        other = self.find(folder, pattern)
        if other is None:
            return b""
        with explained(other.name), other.open() as stream:
            return stream.read(MAX_COMPANION)


class Unpacker:
    """Reads a file's bytes, through gzip, xz or bzip2 if its first bytes call for that."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._name = name
        self._counted = _Counted(stream)
        self._unpacked = 0
        self._stream: Any = io.BufferedReader(self._counted)
        start = self._stream.peek(8)
        for magic, unpack in PACKED.items():
            if start.startswith(magic):
                self._stream = unpack(self._stream)

    @property
    def position(self) -> int:
        return self._counted.position

    def read(self, size: int) -> bytes:
        with explained(self._name):
            data: bytes = self._stream.read(size)
        self._unpacked += len(data)
        if self._unpacked > self.position:
            _check_unpacked(self._name, self.position, self._unpacked)
        return data


class _Counted(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turns the ways in which reading fails into errors that a user can act on."""
    try:
        yield
    except FileNotFoundError:
        raise MynahError(f"{name} does not exist. Check the path.") from None
    except DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise MynahError(f"{name} cannot be read: {error.strerror}. Check the path and permissions.") from None
        if "encrypted" in str(error):
            raise MynahError(f"{name} needs a password. Unpack the archive, and import the folder.") from None
        raise MynahError(f"{name} is damaged or cut short ({error}). Copy or download it again.") from None


def read_whole(file: File) -> bytes:
    with explained(file.name), file.open() as stream:
        unpacker, data = Unpacker(file.name, stream), bytearray()
        while block := unpacker.read(1 << 20):
            data += block
            if len(data) > MAX_WHOLE:
                raise too_large(file.name)
        return bytes(data)


def too_large(name: str) -> MynahError:
    return MynahError(f"{name} is over {MAX_WHOLE >> 20} MB. Import the logs that it was made from.")


def files_in(argument: str, refuse: Callable[[MynahError], None]) -> File | list[File]:
    """The file that an argument names, or a list of those in the folder or zip archive that it names."""
    if argument == "-":
        return _spooled("standard input", PurePath("-"), sys.stdin.buffer)
    path = Path(argument)
    with explained(argument):
        if not argument:
            raise MynahError("A path is empty. Name a file or a folder, or - for standard input.")
        if path.is_dir():
            return list(_walk(path, refuse))
        return _members(path) if _is_zip(path) else _on_disk(path)


def _on_disk(path: Path) -> File:
    whole = Path(os.path.normpath(path.absolute()))
    if path.is_file():
        return File(str(path), whole, path.stat().st_size, lambda: path.open("rb"), _find_on_disk)
    with path.open("rb") as pipe:
        return _spooled(str(path), whole, pipe)


def _spooled(name: str, path: PurePath, pipe: IO[bytes]) -> File:
    """A pipe, kept in a nameless temporary file, because a file is read more than once and by several readers."""
    with explained(name):
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        file = File(name, path, 0, lambda: io.BufferedReader(_View(spool)), lambda *_: None)
        weakref.finalize(file.open, spool.close)
        while block := pipe.read(1 << 20):
            spool.write(block)
            if spool.tell() > MAX_UNPACKED:
                raise MynahError(f"{name} is over {MAX_UNPACKED >> 30} GB. Import it from a file.")
        return replace(file, size=spool.tell())


class _View(io.RawIOBase):
    """Reads a shared file from a position of its own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _find_on_disk(folder: PurePath, pattern: str) -> File | None:
    return next((_on_disk(path) for path in sorted(Path(folder).glob(pattern)) if path.is_file()), None)


def _walk(folder: Path, refuse: Callable[[MynahError], None]) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        try:
            with explained(str(path)):
                if path.is_dir():
                    if not path.is_symlink() and path.name != ".git":
                        yield from _walk(path, refuse)
                elif path.is_file():
                    yield from _members(path) if path.suffix.lower() == ".zip" and _is_zip(path) else [_on_disk(path)]
        except MynahError as error:
            refuse(error)


def _is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\3\4", b"PK\5\6")


def _members(path: Path) -> list[File]:
    # The archive stays open for as long as one of its files is referred to. Nothing is unpacked to disk.
    archive = zipfile.ZipFile(path)
    if "[Content_Types].xml" in archive.NameToInfo or "mimetype" in archive.NameToInfo:
        raise MynahError(f"{path} is an office document or an e-book. Save it as plain text first.")
    outer = _on_disk(path)
    _check_unpacked(outer.name, outer.size or 0, sum(member.file_size for member in archive.infolist()))
    files: dict[PurePath, File] = {}

    @cache
    def find(folder: PurePath, pattern: str) -> File | None:
        if "*" not in pattern:
            return files.get(folder / pattern)
        depth = len((folder / pattern).parts)
        found = (at for at in files if len(at.parts) == depth and at.match(pattern) and at.is_relative_to(folder))
        return next((files[at] for at in found), None)

    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        if member.filename and not member.is_dir():
            inner = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
            shown = "".join(char if char.isprintable() else "?" for char in str(inner))
            at = outer.path / inner
            files[at] = File(f"{path}/{shown}", at, member.file_size, partial(archive.open, member), find)
    return list(files.values())


def _check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED or unpacked > max(SMALL, packed * MAX_RATIO):
        raise MynahError(
            f"{name} unpacks to more than {MAX_RATIO} times its size, or to more than {MAX_UNPACKED >> 30} GB. "
            "If it really is a log, unpack it and import the result."
        )
