"""The backup file: a zip archive of a data folder's databases, with a manifest that vouches for each."""

import hashlib
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from brain.message import MynahError
from brain.storage.folder import check_name, file_errors, make_private

FORMAT = 1
CONFIG, CHARACTERS = "config.toml", "characters.toml"
_MANIFEST = "mynah-backup.json"
_MAX_MANIFEST = 100_000_000
_MEMBER = re.compile(
    r"(?:control|erased)\.db|(?:config|characters)\.toml|brains/([^/]+)/(?:brain|snapshots/([^/]+))\.db"
)
# A changed byte in a header can look like a missing member, a password or an unknown compression.
_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, msgspec.DecodeError),
    *(ArithmeticError, EOFError, KeyError, OSError, RuntimeError, ValueError),
)


class _Entry(msgspec.Struct, frozen=True):
    size: int
    sha256: str
    time: float


class _Version(msgspec.Struct, frozen=True):
    format: int


class Manifest(msgspec.Struct, frozen=True):
    format: int
    created: float
    files: dict[str, _Entry]
    snapshots: dict[str, str]
    """By brain, a snapshot in the data folder that stands in for its file. An undo archive holds no messages."""


def pack(folder: Path, file: Path, created: float, snapshots: dict[str, str]) -> None:
    """Write a folder as an archive, which appears whole or not at all. The folder is on the file's disk."""
    draft, files = folder / "draft.zip", {}
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    with file_errors(file):
        with open(draft, "xb", opener=_private) as output:
            with zipfile.ZipFile(
                output, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False
            ) as archive:
                for name in filter(_MEMBER.fullmatch, paths):
                    status = paths[name].stat()
                    files[name] = _Entry(status.st_size, _checksum(paths[name]), status.st_mtime)
                    archive.write(paths[name], name)
                archive.writestr(_MANIFEST, msgspec.json.encode(Manifest(FORMAT, created, files, snapshots)))
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)


def unpack(file: Path, folder: Path) -> Manifest:
    """Write an archive's files into an empty folder. Raises MynahError unless every byte is as it was packed."""
    with file_errors(file), file.open("rb") as source:
        with _reading(file):
            archive = zipfile.ZipFile(source)
            manifest = _manifest(file, archive)
        if (needed := 2 * sum(entry.size for entry in manifest.files.values())) > shutil.disk_usage(folder).free:
            raise MynahError(f"Restoring {file} needs {needed / 1e6:,.0f} MB in {folder.parent}. Free some space.")
        for name, entry in manifest.files.items():
            path = folder / name
            make_private(path.parent)
            with file_errors(folder.parent):
                with open(path, "xb", opener=_private) as output:
                    output.writelines(_blocks(file, archive, name))
                    output.flush()
                    os.fsync(output.fileno())
                if _checksum(path) != entry.sha256:
                    raise damaged(file)
                with _reading(file):
                    os.utime(path, (entry.time, entry.time))
    return manifest


def _manifest(file: Path, archive: zipfile.ZipFile) -> Manifest:
    if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST:
        raise damaged(file)
    text = archive.read(_MANIFEST)
    if msgspec.json.decode(text, type=_Version).format > FORMAT:
        raise MynahError(f"{file} is from a newer Mynah. Upgrade Mynah. Nothing was changed.")
    manifest = msgspec.json.decode(text, type=Manifest)
    for name, entry in manifest.files.items():
        # Names become paths, and zipfile stops at a member's stated size, which the free space is checked against.
        if not (found := _MEMBER.fullmatch(name)) or archive.getinfo(name).file_size != entry.size:
            raise damaged(file)
        for part in filter(None, found.groups()):
            check_name(part)
    return manifest


def _blocks(file: Path, archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with _reading(file), archive.open(name) as member:
        while block := member.read(1 << 20):
            yield block


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise damaged(file) from error


def damaged(file: Path) -> MynahError:
    return MynahError(f"{file} is damaged, cut short, or not a Mynah backup. Nothing was changed. Try another copy.")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
