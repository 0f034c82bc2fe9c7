"""Times an addressed line from its sending to the bot's answer, on a loopback IRC server and on simcord.

    python -m benchmarks.turns CORPUS

The brain has the corpus's first 2,000 messages, and then all. Somebody else says a line before each prompt, and no
limit holds the bot back. The times include the server's and the client's work. It needs ngIRCd and what the tests need.
"""

import asyncio
import shutil
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import click
import simcord

from adapters.discord.adapter import DiscordAdapter
from adapters.discord.settings import DiscordSettings
from adapters.irc.adapter import IrcAdapter
from benchmarks.harness import CORPUS, MYNAH, percentile, prompts_for, read, run, scratch, staged, table, write
from tests.discord_world import World
from tests.irc_client import PATIENCE, Client
from tests.irc_servers import Ngircd

_SMALL = 2000
_TURNS = 100
_LONGEST = 300  # characters, which fit a line of IRC
_PAUSE = 0.1  # seconds between the two lines, so that the first is still to be stored and indexed

Talk = Sequence[tuple[str, str]]


async def irc(data: Path, talk: Talk) -> list[float]:
    times = []
    with scratch() as folder, Ngircd(folder) as server:
        ana, bo = [await Client.connect(server, nick, "#lab") for nick in ("ana", "bo")]
        settings = server.settings(brain="default")
        async with staged(data, irc=(settings,)) as stage:
            adapter = IrcAdapter(settings, {})
            running = asyncio.create_task(adapter.run(stage.bot))
            await ana.sees_join()
            for other, prompt in talk:
                bo.say(other)
                await asyncio.sleep(_PAUSE)
                await ana.sync()
                started = time.perf_counter()
                ana.say(f"mynah: {prompt}")
                await ana.expect(r"^:mynah!\S+ PRIVMSG")
                times.append(time.perf_counter() - started)
            await adapter.close()
            await running
        await asyncio.gather(ana.quit(), bo.quit())
    return times


async def discord(data: Path, talk: Talk) -> list[float]:
    times, answered, settings = [], asyncio.Event(), DiscordSettings(brain="default")
    async with staged(data, discord=settings) as stage:
        world = World(data, settings, stage.bot.signatures)
        world.listener = stage.bot
        async with simcord.run(DiscordAdapter(settings, "unused").attach(stage.bot), shard_count=1) as env:
            await world.populate(env)
            await world.listen()

            def watch(event: str, payload: Any) -> None:
                if event == "MESSAGE_CREATE" and int(payload["author"]["id"]) == world.me.id:
                    answered.set()

            # Posted behind simcord's back, which would otherwise wait for every timer of the bot's.
            world.backend.subscribers.append(watch)
            for other, prompt in talk:
                world.backend.create_message(world.general.id, world.bo.id, other)
                await asyncio.sleep(_PAUSE)
                answered.clear()
                started = time.perf_counter()
                world.backend.create_message(world.general.id, world.ana.id, f"{world.me.mention} {prompt}")
                await asyncio.wait_for(answered.wait(), PATIENCE)
                times.append(time.perf_counter() - started)
    return times


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
def main(corpus: Path) -> None:
    lines = [each[:_LONGEST] for each in prompts_for(corpus, 2 * _TURNS) if each[0].isalpha()]
    talk, rows = list(zip(lines[::2], lines[1::2], strict=False)), []
    with scratch() as folder:
        small = write(folder / "small.jsonl", islice(read(corpus), _SMALL))
        for name, source in ((f"{_SMALL:,}", small), ("All", corpus.absolute())):
            run([*MYNAH, "import", source], folder / name)
            for title, platform in (("IRC", irc), ("simcord", discord)):
                data = shutil.copytree(folder / name, folder / f"{name}-{title}")
                times = [1000 * each for each in asyncio.run(platform(data, talk))[1:]]
                rows.append((name, title, len(times), f"{median(times):.1f}", f"{percentile(times, 95):.1f}"))
    table(("Messages", "Platform", "Turns", "Median, ms", "95th percentile, ms"), rows)


if __name__ == "__main__":
    main()
