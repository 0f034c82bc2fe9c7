"""The folders in which a backup or a restore keeps its copy of the data while it works."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_PREFIX = ".mynah-staging-"
_LOCK = "staging.lock"


@contextmanager
def staging(parent: Path) -> Iterator[Path]:
    """A private folder that lasts as long as the block."""
    from filelock import FileLock

    clear_abandoned(parent)
    with TemporaryDirectory(prefix=_PREFIX, dir=parent) as folder, FileLock(Path(folder, _LOCK), mode=0o600):
        yield Path(folder)


def clear_abandoned(parent: Path) -> None:
    """Remove the copies that killed commands left, where no erasure would reach them."""
    for folder in parent.glob(f"{_PREFIX}*"):
        from filelock import FileLock

        with suppress(OSError):  # it is in use, or another user's
            # One with nothing in it yet may be about to be locked.
            if not folder.is_symlink() and any(path.name != _LOCK for path in folder.iterdir()):
                with FileLock(folder / _LOCK, mode=0o600, blocking=False):
                    pass
                shutil.rmtree(folder)
