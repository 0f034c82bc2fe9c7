"""Administers a running bot from the shell, on a real IRC server, while people talk to it throughout.

It imports a corpus, forgets an author, adds a channel by reload, kicks the bot, takes a backup and restores that
elsewhere. It fails on a restart, a lost message, an unanswered prompt, or a reply that takes longer than 200 ms.
A reply is timed whole: from writing the prompt to the server until reading the answer from it.

    python -m benchmarks.operating teeworlds.jsonl.xz
"""

import asyncio
import json
import os
import random
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count, cycle
from pathlib import Path
from statistics import median

import click

from benchmarks.harness import CORPUS, MYNAH, ROOT, prompts_for, read, scratch, table
from tests.irc_client import Client
from tests.irc_servers import HOST, Inspircd

LIMIT_MS = 200
# The bot limits the replies to each person and in each channel, and those limits stay on. So a crowd asks, in turn.
CHANNELS = [f"#room{number}" for number in range(8)]
ASKERS = 40
ASK_SECONDS = 0.25
TALK_SECONDS = 0.05
# Words that no filter skips, so that a missing line is a lost one.
WORDS = ("the", "new", "map", "server", "is", "fun", "slow", "today", "we", "play", "race", "again", "with", "friends")


def configuration(port: int, channels: list[str]) -> str:
    """The default pace, a line a second, would itself hold up four replies a second."""
    return (
        f'[[irc]]\nhost = "{HOST}"\nport = {port}\ntls = false\nchannels = {json.dumps(channels)}\nbrain = "lab"\n'
        'admins = ["boss!boss@127.0.0.1"]\nlines_per_second = 20\n'
    )


async def start(folder: Path, *arguments: object, data: str = "data") -> asyncio.subprocess.Process:
    environment = os.environ | {"MYNAH_DATA": str(folder / data), "PYTHONPATH": str(ROOT)}
    command = (*MYNAH, *map(str, arguments))
    return await asyncio.create_subprocess_exec(*command, cwd=folder, env=environment, stdout=asyncio.subprocess.PIPE)


async def shell(folder: Path, *arguments: object, data: str = "data", status: int = 0) -> bytes:
    process = await start(folder, *arguments, data=data)
    output, _ = await process.communicate()
    if process.returncode != status:
        raise click.ClickException(f"mynah {arguments[0]} ended with status {process.returncode}.")
    return output


class Crowd:
    """People who talk and ask without a pause, and remember what they said and how long each answer took."""

    def __init__(self, people: list[Client], prompts: list[str]) -> None:
        self.step = "before"
        self.said: list[str] = []
        self.waits: dict[str, list[float]] = defaultdict(list)
        self.unanswered = 0
        self.talking = True
        self._people, self._prompts = people, prompts

    async def talk(self) -> None:
        rng = random.Random(1)
        for number in count():
            if not self.talking:
                return
            self.said.append(f"{' '.join(rng.sample(WORDS, 5))} mark{number}")
            self._people[number % ASKERS].say(self.said[-1], CHANNELS[number % len(CHANNELS)])
            await asyncio.sleep(TALK_SECONDS)

    async def ask(self) -> None:
        async with asyncio.TaskGroup() as asking:
            for number, prompt in enumerate(cycle(self._prompts)):
                if not self.talking:
                    return
                asking.create_task(self._ask(self._people[number % ASKERS], CHANNELS[number % len(CHANNELS)], prompt))
                await asyncio.sleep(ASK_SECONDS)

    async def _ask(self, person: Client, channel: str, prompt: str) -> None:
        await person.sync()
        step, started = self.step, time.perf_counter()
        person.say(f"mynah: {prompt}", channel)
        try:
            await asyncio.wait_for(person.reply(), len(CHANNELS) * ASK_SECONDS * 0.9)  # before the channel's next
            self.waits[step].append(1000 * (time.perf_counter() - started))
        except TimeoutError:
            self.unanswered += 1


async def operate(folder: Path, server: Inspircd, corpus: Path) -> list[str]:
    """Print the figures, and return what went wrong."""
    author, _ = Counter(message.author for message in read(corpus)).most_common(1)[0]
    prompts = [prompt[:300] for prompt in prompts_for(corpus, 500) if prompt[0].isalpha()]
    boss = await Client.connect(server, "boss", "#added")
    people = await asyncio.gather(
        *(Client.connect(server, f"member{n}", CHANNELS[n % len(CHANNELS)]) for n in range(ASKERS))
    )
    crowd, seconds, load = Crowd(people, prompts), {}, os.getloadavg()[0]

    @asynccontextmanager
    async def step(name: str) -> AsyncIterator[None]:
        crowd.step, started = name, time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - started
        await asyncio.sleep(2)  # what it leaves to the background counts too

    (folder / "config.toml").write_text(configuration(server.port, CHANNELS))
    bot = await start(folder, "run")
    try:
        for person, channel in zip(people, CHANNELS, strict=False):
            await person.sees_join(channel=channel)
        chatter = asyncio.gather(crowd.talk(), crowd.ask())
        async with step("Start, with an empty brain"):
            await asyncio.sleep(3)
        async with step("`import`"):
            imported = json.loads(await shell(folder, "import", corpus, "--brain", "lab", "--json"))["learned"]
        async with step("`forget --author`"):
            forgotten = (await shell(folder, "forget", "--author", author, "--brain", "lab", "--yes")).decode().strip()
        async with step("`reload`, adding a channel"):
            (folder / "config.toml").write_text(configuration(server.port, [*CHANNELS, "#added"]))
            await shell(folder, "reload")
            await boss.sees_join(channel="#added")
        async with step("A kick, `doctor`, an invitation"):
            boss.send("KICK #added mynah :out")
            await boss.expect(" KICK ")
            await shell(folder, "doctor", status=1)
            boss.send("INVITE mynah #added")
            await boss.sees_join(channel="#added")
            boss.say("mynah: welcome back", "#added")
            await boss.reply()
        before_backup = len(crowd.said)
        async with step("`backup create`"):
            await shell(folder, "backup", "create", "all.zip")
        async with step("`backup restore`, elsewhere"):
            await shell(folder, "backup", "restore", "all.zip", data="elsewhere")
        crowd.talking = False
        await chatter
        await asyncio.sleep(1)
        pid = json.loads(await shell(folder, "status", "--json"))["pid"]
        quits = sum(line.startswith(b":mynah!") and b" QUIT" in line for line in people[0].lines)
        exports = [await shell(folder, "export", "--brain", "lab", data=data) for data in ("data", "elsewhere")]
    finally:
        with suppress(ProcessLookupError):
            bot.terminate()
        await bot.wait()
        await asyncio.gather(*(each.quit() for each in (boss, *people)))

    here, there = ([json.loads(line) for line in export.splitlines()] for export in exports)
    rows = [
        (name, f"{seconds[name]:.1f}", len(waits), f"{median(waits):.0f}", f"{max(waits):.0f}")
        for name, waits in crowd.waits.items()
    ]
    table(["Step", "Seconds", "Replies", "Median, ms", "Slowest, ms"], rows)
    print(f"Learned {imported:,}. {forgotten} People said {len(crowd.said):,} lines. The copy has {len(there):,}.")
    print(f"Load average on {os.cpu_count()} cores: {load:.1f} before, {os.getloadavg()[0]:.1f} after.")
    faults = {
        "restarts or reconnections": quits + (pid != bot.pid),
        "messages lost": _missing(crowd.said, here),
        "messages missing from the backup": _missing(crowd.said[:before_backup], there),
        "messages left of the forgotten author": sum(each.get("author") == author for each in (*here, *there)),
        "prompts unanswered": crowd.unanswered,
        f"replies slower than {LIMIT_MS} ms": sum(wait > LIMIT_MS for waits in crowd.waits.values() for wait in waits),
    }
    return [f"{number:,} {fault}" for fault, number in faults.items() if number]


def _missing(said: list[str], records: list[dict[str, str]]) -> int:
    """By each line's last word, which is its own."""
    stored = {record["text"].split()[-1] for record in records if record["kind"] == "member"}
    return sum(line.split()[-1] not in stored for line in said)


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
def main(corpus: Path) -> None:
    with scratch() as folder, Inspircd(folder, services=False) as server:
        if faults := asyncio.run(operate(folder, server, corpus.resolve())):
            raise click.ClickException("; ".join(faults))
    print("No restart, no lost message, no unanswered prompt and no slow reply.")


if __name__ == "__main__":
    main()
