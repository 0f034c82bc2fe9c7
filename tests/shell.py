"""The `mynah` command as a user meets it, in an empty folder with a data folder of its own."""

import io
import json
import logging
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from bot.cli import main
from bot.wiring import FORGETFUL_HOSTS

ROOT = Path(__file__).resolve().parent.parent
COMMAND = (sys.executable, "-m", "bot.cli")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The message of a command that failed as commands should: non-zero, with one error and no traceback."""
        assert self.status != 0
        assert self.err.count("Error: ") == 1, self.err
        assert "Traceback" not in self.err and "hit a bug" not in self.err
        return self.err.partition("Error: ")[2]


class Keyboard(io.TextIOWrapper):
    def isatty(self):
        return True


class Shell:
    def __init__(self, folder, monkeypatch, capsys, processes):
        self.data = folder / "data"
        self._monkeypatch, self._capsys, self._processes = monkeypatch, capsys, processes

    def __call__(self, *arguments, typed="", terminal=False):
        """Run a command in this process, which is quick."""
        stdin = io.BytesIO(typed if isinstance(typed, bytes) else typed.encode())
        self._monkeypatch.setattr(sys, "stdin", (Keyboard if terminal else io.TextIOWrapper)(stdin))
        status = main(list(map(str, arguments)))
        return Result(status, *self._capsys.readouterr())

    def start(self, *arguments, command=COMMAND, **environ):
        """Start a command as a process of its own, with pipes. It is killed if it outlives the test."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environ = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": ""} | environ
        process = subprocess.Popen([*command, *arguments], env=environ, encoding="utf-8", **pipes)
        self._processes.enter_context(process)
        self._processes.callback(process.kill)
        return process

    def finish(self, process, typed=""):
        out, err = process.communicate(typed, timeout=60)
        return Result(process.returncode, out, err)

    def teach(self, *records, brain="default"):
        lines = [json.dumps({"text": record} if isinstance(record, str) else record) for record in records]
        return self("import", "-", "--brain", brain, "--json", typed="\n".join(lines)).json

    def export(self, brain="default"):
        result = self("export", "--brain", brain)
        assert result.status == 0, result.err
        return [json.loads(line) for line in result.out.splitlines()]

    def texts(self, brain="default"):
        return [record["text"] for record in self.export(brain)]


@pytest.fixture
def mynah(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("MYNAH_CONFIG", "MYNAH_DEBUG", "DISCORD_TOKEN", "IRC_PASSWORD", *FORGETFUL_HOSTS):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MYNAH_DATA", str(tmp_path / "data"))
    # Commands set up logging for the whole process. Other tests get it back as it was.
    monkeypatch.setattr(logging.root, "handlers", [])
    with ExitStack() as cleanup:
        for logger in map(logging.getLogger, ("", "adapters", "bot", "brain")):
            cleanup.callback(logger.setLevel, logger.level)
        if hasattr(signal, "SIGHUP"):
            cleanup.callback(signal.signal, signal.SIGHUP, signal.getsignal(signal.SIGHUP))
        yield Shell(tmp_path, monkeypatch, capsys, cleanup)
