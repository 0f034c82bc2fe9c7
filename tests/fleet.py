"""Several `mynah run` processes, each as if on a machine of its own, with one database and one mock of Discord."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from bot.admin.remote import RemoteBot
from tests.discord_mock import LAUNCHER, TOKEN, until

ROOT = Path(__file__).parents[1]


@dataclass
class Machine:
    process: asyncio.subprocess.Process
    folder: Path
    environ: dict

    @property
    def log(self):
        return (self.folder / "log").read_text()

    async def logs(self, words, seconds=120):
        await until(lambda: words in self.log or self.process.returncode is not None, seconds)
        assert words in self.log, self.log

    async def status(self):
        [bot] = (await RemoteBot.find_all(Path(self.environ["MYNAH_DATA"]))).values()
        return await bot.status()

    async def stop(self):
        self.process.terminate()
        return await self.process.wait()

    async def kill(self):
        if self.process.returncode is None:
            self.process.kill()
        await self.process.wait()


class Fleet:
    def __init__(self, mock, url, folder):
        self.mock, self.url, self.machines = mock, url, []
        self._folders = (folder / f"machine{number}" for number in count())

    async def start(self, shards=None, config="[discord]", **variables):
        """A process with a new, empty data folder."""
        (folder := next(self._folders)).mkdir()
        environ = {name: value for name, value in os.environ.items() if not name.startswith("MYNAH_")} | {
            "PYTHONPATH": str(ROOT),
            "DISCORD_TOKEN": TOKEN,
            "MYNAH_CONFIG": config,
            "MYNAH_DATA": str(folder / "data"),
            "MYNAH_DATABASE_URL": self.url,
            **variables,
        }
        command = (sys.executable, "-c", LAUNCHER, self.mock.address, "run", *(("--shards", shards) if shards else ()))
        with (folder / "log").open("wb") as log:
            process = await asyncio.create_subprocess_exec(
                *command, cwd=folder, env=environ, stderr=log, start_new_session=True
            )
        self.machines.append(Machine(process, folder, environ))
        return self.machines[-1]


class Cable:
    """A way to the database that can be cut, for one process alone."""

    def __init__(self, port):
        self.plugged, self._port, self._ends = True, port, []

    def cut(self):
        self.plugged = False
        for end in self._ends:
            end.transport.abort()

    async def relay(self, reader, writer):
        with closing(writer):
            if self.plugged:
                its_reader, its_writer = await asyncio.open_connection("127.0.0.1", self._port)
                self._ends += [writer, its_writer]
                await asyncio.gather(self._pipe(reader, its_writer), self._pipe(its_reader, writer))

    async def _pipe(self, reader, writer):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)


@asynccontextmanager
async def fleet_on(mock, url, folder):
    fleet = Fleet(mock, url, folder)
    try:
        yield fleet
    finally:
        await asyncio.gather(*(machine.kill() for machine in fleet.machines))
