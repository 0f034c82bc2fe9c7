"""The `mynah` command. Its modules import numpy, asyncio and the platforms only inside the commands that need them."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence

import click

from bot.cli import backups, brains, discover, doctor, forget, init, inspect, run, talk, transfer
from bot.cli.output import note
from bot.runtime.versions import check_sqlite
from brain.message import MynahError


@click.group(
    commands=[
        *talk.COMMANDS,
        *run.COMMANDS,
        init.init,
        doctor.doctor,
        *transfer.COMMANDS,
        forget.forget,
        *brains.COMMANDS,
        backups.backup,
        inspect.inspect,
        discover.upwrite,
        discover.report,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `mynah chat`. Every command takes --help.",
)
@click.version_option(package_name="mynah-bot", prog_name="mynah")
def mynah() -> None:
    """A chat bot for Discord and IRC that learns to talk from the people around it."""
    check_sqlite()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and turn whatever goes wrong into one message and an exit status."""
    # Mynah's arrays are small: a pool of BLAS threads only costs start-up time and memory.
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # spares a last search for garbage, which is a quarter of a short command's time
    # A newer library's warnings are for developers. Appended, so that PYTHONWARNINGS and the tests still see them.
    warnings.simplefilter("ignore", FutureWarning, append=True)
    _use_utf8()
    try:
        # Patterns stay as typed on Windows too, or `reply "what?"` would name a file.
        status = mynah.main(arguments, prog_name="mynah", standalone_mode=False, windows_expand_args=False)
        return status or 0
    except click.ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        note(*shown.getvalue().splitlines())
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        note("Stopped.")
        return 130
    except Exception as error:
        if os.environ.get("MYNAH_DEBUG"):
            raise
        note(*f"Error: {_describe(error)}".splitlines())
        return 1
    finally:
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """After a closed pipe or a full disk, Python would try the rest again at exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _describe(error: Exception) -> str:
    if isinstance(error, MynahError):
        return str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}. Check the path, its permissions and the free space."
    if isinstance(error, UnicodeEncodeError):
        return "An argument or a variable is not valid text. Set the terminal to UTF-8, and type it again."
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or use a smaller brain."
    return f"Mynah hit a bug ({type(error).__name__}). Run it again with MYNAH_DEBUG=1, and report what that prints."


def _use_utf8() -> None:
    """Pipes and files get UTF-8, whatever the locale or the Windows code page."""
    for name, encoding in (("stdin", "utf-8-sig"), ("stdout", "utf-8"), ("stderr", "utf-8")):
        stream = getattr(sys, name)
        if stream is None:  # closed by whoever started us, as pythonw and some schedulers do
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
