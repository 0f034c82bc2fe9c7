"""Several processes share Discord's servers on the local gateway mock, with one PostgreSQL server on loopback.

People talk and ask in every server throughout. After a steady spell, one process is killed and replaced on an empty
disk, the database is restarted, and a member says `forgetme`. It fails if over a second of the killed process's chat
is lost, or any of the others'; if a question is answered twice; or if the dump holds a word of that member's.
Discord keeps nothing for a shard that has no session, so what is said before the replacement connects is counted apart.

    python -m benchmarks.fleet --corpus teeworlds.jsonl.xz
"""

import asyncio
import os
import random
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, cycle, islice, pairwise
from pathlib import Path
from statistics import median

import click

from benchmarks.harness import CORPUS, percentile, read, scratch, table
from brain.brain import Brain
from brain.message import Message
from brain.storage.opening import open_storage
from tests.discord_mock import mock_discord, until
from tests.discord_world import small_talk
from tests.fleet import fleet_on
from tests.postgres_server import USER, PostgresServer

PEOPLE = 200
ASKED = 0.1
"""The share of the messages that address the bot."""
SECRET = "quokkalith"
LEAVER_SERVERS = 12
ACKNOWLEDGE_SECONDS, TRIES = 3, 20
BUSY_EVENTS = 1
"""A process with more in hand is still catching up."""


@dataclass(frozen=True)
class Drill:
    servers: int = 300
    processes: int = 3
    rate: float = 30
    """Messages a second, over all servers."""
    spell: float = 20
    """Seconds of steady talk."""
    outage: float = 5
    concurrency: int = 1
    """Discord's `max_concurrency`."""
    corpus: Path | None = None
    messages: int = 500
    """Of the corpus, in each server's brain at the start."""
    mishaps: bool = True


@dataclass
class Report:
    figures: dict[str, str] = field(default_factory=dict)
    faults: dict[str, int] = field(default_factory=dict)
    answered: int = 0


@dataclass
class Line:
    message: object
    shard: int
    time: float
    asks: bool


class Crowd:
    """Talks in every server at a steady rate, and notes when each question is answered."""

    def __init__(self, mock, drill):
        self.mock, self.drill, self.lines, self.answers = mock, drill, [], {}
        self.channels = [mock.add_server(f"S{n}", n % drill.processes, drill.processes) for n in range(drill.servers)]
        self._people = [self.member(f"person{number}") for number in range(PEOPLE)]
        mock.backend.subscribers.append(self._note_answer)

    def member(self, name):
        return self.mock.backend.make_user(name)

    def say(self, text, number, who):
        channel, backend = self.channels[number], self.mock.backend
        if who.id not in backend.guilds[channel.guild_id].members:
            backend.add_member(channel.guild_id, who.id)
        return self.mock.say(text, channel, who)

    async def talk(self):
        rng, texts, start = random.Random(1), cycle(small_talk(2000)), time.monotonic()
        for step in count():
            await asyncio.sleep(start + step / self.drill.rate - time.monotonic())
            number, asks = rng.randrange(len(self.channels)), rng.random() < ASKED
            text = f"<@{self.mock.me.id}> {next(texts)}?" if asks else next(texts)
            message = self.say(text, number, rng.choice(self._people))
            self.lines.append(Line(message, number % self.drill.processes, time.monotonic(), asks))

    async def use(self, command, number, who=None):
        """Use a slash command, and return the bot's answer. Like a person, try again if Discord says that it failed."""
        for _ in range(TRIES):
            used = self.mock.slash(command, self.channels[number], who)
            with suppress(TimeoutError):
                await until(lambda used=used: used.responded, ACKNOWLEDGE_SECONDS + 1)
            if used.responded:
                return await self._answer(used)
        raise TimeoutError(f"`{command}` was never acknowledged.")

    async def agree(self, question, number, who):
        """The answer goes to the click, or to the command if the click was acknowledged too late."""
        said = self.mock.backend.messages[question.channel_id]
        click = self.mock.agree(question, self.channels[number], who)
        used = next(
            each
            for each in self.mock.backend.interactions.values()
            if question.id in (each.message_id, *each.followup_ids)
        )

        def answers():
            ids = (*click.followup_ids, *used.followup_ids)
            return [said[each] for each in ids if each > question.id and each in said]

        return (await until(answers, 120))[-1]

    def waits(self, since, before):
        """Milliseconds until the answer, or None, for each question of a period."""
        asked = [line for line in self.lines if line.asks and since <= line.time < before]
        found = [(line, self.answers.get(line.message.id)) for line in asked]
        return [times and 1000 * (times[0] - line.time) for line, times in found]

    async def _answer(self, interaction):
        said = self.mock.backend.messages[interaction.channel_id]

        def answer():
            ids = [*interaction.followup_ids, interaction.message_id]
            return next((said[each] for each in ids if each in said and said[each].content), None)

        return await until(answer, 120)

    def _note_answer(self, event, payload):
        if event == "MESSAGE_CREATE" and (question := payload.get("message_reference")):
            self.answers.setdefault(int(question["message_id"]), []).append(time.monotonic())


async def rehearse(drill, postgres, url, folder):
    report = Report()
    async with mock_discord() as mock, fleet_on(mock, url, folder) as fleet:
        mock.backend.remove_guild(mock.guild.id)
        mock.limits["max_concurrency"] = drill.concurrency
        crowd = Crowd(mock, drill)
        if drill.corpus:
            await _seed(drill, crowd, url, folder / "seed")
        machines = [await fleet.start(f"{shard}/{drill.processes}") for shard in range(drill.processes)]
        for machine in machines:
            await machine.logs("Connected to Discord")
        report.figures["Memory of a process once connected, MB"] = _each(machines, _memory)
        for number in range(drill.servers):
            await crowd.use("listen", number)
        report.figures["Loading every brain with no cache, s"] = await _load_all(crowd, machines)
        talking = asyncio.create_task(crowd.talk())
        try:
            await _steady(drill, crowd, machines, report)
            report.figures["Connections to the database"] = await asyncio.to_thread(
                postgres.sql, f"SELECT count(*) FROM pg_stat_activity WHERE usename = '{USER}'"
            )
            gap = await _replace(fleet, machines, report) if drill.mishaps else None
            if drill.mishaps:
                await _restart(drill, crowd, postgres, machines, report)
                await _load_all(crowd, machines)
                await _forget(drill, crowd, url, folder / "audit", report)
        finally:
            talking.cancel()
        await asyncio.sleep(2)
        report.faults["processes that did not stop cleanly"] = sum([await each.stop() != 0 for each in machines])
        await _audit(drill, crowd, url, folder / "audit", gap, report)
        dump = await asyncio.to_thread(postgres.dump, url)
        report.faults["traces of the member who left"] = dump.count(SECRET)
        report.figures["Size of the database, MB"] = postgres.sql(
            "SELECT pg_database_size(current_database()) / 1000000", url
        )
        logs = "".join(machine.log for machine in fleet.machines)
        report.faults["bugs or secrets in the logs"] = sum(map(logs.count, ('File "', url, SECRET)))
    return report


async def _seed(drill, crowd, url, data):
    texts = cycle([each.text for each in islice(read(drill.corpus), 500_000)])
    async with await open_storage(data, url) as storage:
        for channel in crowd.channels:
            lines = [Message(next(texts), str(n), author=f"old{n % 40}") for n in range(drill.messages)]
            async with await Brain.open(storage, f"discord-{channel.guild_id}") as brain:
                await brain.learn_all(lines, index=False, alone=True)


async def _load_all(crowd, machines):
    """Speak once in every server, and return the seconds until all their brains are loaded."""
    start, greeter = time.monotonic(), crowd.member("greeter")
    for number in range(len(crowd.channels)):
        crowd.say("good morning to you all", number, greeter)
    await asyncio.sleep(1)
    for machine in machines:
        while (await machine.status()).queues.events > BUSY_EVENTS:
            await asyncio.sleep(0.2)
    return f"{time.monotonic() - start:.0f}"


async def _steady(drill, crowd, machines, report):
    start, used = time.monotonic(), sum(map(_cpu, machines))
    await asyncio.sleep(drill.spell)
    end, used = time.monotonic(), sum(map(_cpu, machines)) - used
    await asyncio.sleep(1)
    if waits := list(filter(None, crowd.waits(start, end))):
        report.figures["Reply, ms: median, 99th percentile"] = f"{median(waits):.0f}, {percentile(waits, 99):.0f}"
    report.figures["Processor time for a message, ms"] = f"{1000 * used / (drill.rate * (end - start)):.1f}"
    report.figures["Memory of a process at work, MB"] = _each(machines, _memory)


async def _replace(fleet, machines, report):
    """Kill the last process. Returns when, and when its shard had a session again."""
    shard, killed = len(machines) - 1, time.monotonic()
    await machines[shard].kill()
    machines[shard] = await fleet.start(f"{shard}/{len(machines)}")
    await machines[shard].logs("Connected to Discord")
    back = max(when for each, when in fleet.mock.identified if each == shard)
    report.figures["From the kill until the replacement hears, s"] = f"{back - killed:.1f}"
    return killed, back


async def _restart(drill, crowd, postgres, machines, report):
    await asyncio.sleep(drill.spell / 3)
    await asyncio.to_thread(postgres.stop)
    start = time.monotonic()
    await asyncio.sleep(drill.outage)
    statuses = [await machine.status() for machine in machines]
    end = time.monotonic()
    await asyncio.to_thread(postgres.start)
    report.faults["processes that did not report the outage"] = sum(each.database != "away" for each in statuses)
    backlog, waits = sum(each.queues.unwritten for each in statuses), crowd.waits(start, end - 1)
    report.figures["Database away, s"] = f"{end - start:.0f}"
    report.figures["Questions answered meanwhile"] = f"{sum(map(bool, waits))} of {len(waits)}"
    report.figures["Backlog meanwhile, messages"] = f"{backlog:,}"
    for machine in machines:
        await machine.logs("The database is back")
    await asyncio.sleep(drill.spell / 3)


async def _forget(drill, crowd, url, data, report):
    """The member talks in every process's servers until the moment of asking, and again once it is confirmed."""
    zed, rooms = crowd.member("zed"), range(min(drill.servers, LEAVER_SERVERS))

    def speak(words):
        for number in rooms:
            crowd.say(f"{words} my {SECRET} is quite well", number, zed)

    async def until_held_by(brains):
        async with asyncio.timeout(120):
            while len(await storage.holding(str(zed.id))) != brains:
                await asyncio.sleep(0.1)
        return time.monotonic()

    async with await open_storage(data, url) as storage:
        speak("this morning")
        await until_held_by(len(rooms))
        question = await crowd.use("forgetme", 0, zed)
        speak("even now")
        start = time.monotonic()
        answer, gone = await asyncio.gather(crowd.agree(question, 0, zed), until_held_by(0))
    seconds = f"{gone - start:.1f}, {time.monotonic() - start:.1f}"
    report.figures[f"`forgetme` in {len(rooms)} servers, s: until gone, until confirmed"] = seconds
    confirmed = answer.content.startswith("Erased") and "cannot" not in answer.content
    report.faults["erasures that were not confirmed"] = not confirmed
    speak("and later")


async def _audit(drill, crowd, url, data, gap, report):
    stored = set()
    async with await open_storage(data, url) as storage:
        for name in storage.names():
            async with await Brain.open(storage, name, write=False, indexed=False) as brain:
                stored |= {each.id async for page in brain.messages() for each in page}
    missing = [line for line in crowd.lines if str(line.message.id) not in stored]
    report.figures["Messages said"] = f"{len(crowd.lines):,}"
    if gap:
        killed, back = gap
        its = [line for line in missing if line.shard == drill.processes - 1 and killed - 1 <= line.time <= back]
        lost = [killed - line.time for line in its if line.time < killed]
        report.figures["Lost with the killed process"] = f"{len(lost)}, from its last {max(lost, default=0):.2f} s"
        report.figures["Said while its shard had no session"] = str(len(its) - len(lost))
        missing = [line for line in missing if line not in its]
    report.answered = len(crowd.answers)
    report.figures["Questions answered"] = f"{report.answered:,} of {sum(line.asks for line in crowd.lines):,}"
    report.faults["other messages lost"] = len(missing)
    twice = sum(len(times) > 1 for times in crowd.answers.values())
    report.faults["questions answered twice"] = twice + crowd.mock.repeats
    report.faults["extra registrations of the commands"] = crowd.mock.registrations - 1
    sessions = sorted((shard % drill.concurrency, when) for shard, when in crowd.mock.identified)
    report.faults["sessions begun too soon"] = sum(a[0] == b[0] and b[1] - a[1] < 5 for a, b in pairwise(sessions))


def _each(machines, measure):
    return ", ".join(f"{measure(machine):.0f}" for machine in machines)


def _memory(machine):
    return int(Path(f"/proc/{machine.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _cpu(machine):
    fields = Path(f"/proc/{machine.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@click.command(help=__doc__)
@click.option("--servers", default=Drill.servers)
@click.option("--processes", default=Drill.processes)
@click.option("--rate", default=Drill.rate, help="Messages a second, over all servers.")
@click.option("--spell", default=Drill.spell, help="Seconds of steady talk.")
@click.option("--corpus", type=CORPUS, help="What the brains know at the start.")
@click.option("--messages", default=Drill.messages, help="How much of the corpus each brain knows.")
@click.option("--mishaps/--no-mishaps", default=True)
def main(**options):
    postgres = PostgresServer()
    try:
        with scratch() as folder:
            report = asyncio.run(rehearse(Drill(**options), postgres, postgres.new_database(), folder))
    finally:
        postgres.close()
    table(("Measure", "Result"), report.figures.items())
    if faults := [f"{number:,} {fault}" for fault, number in report.faults.items() if number]:
        raise click.ClickException("; ".join(faults))
    print("Nothing else was lost, nothing was answered twice, and the dump holds no word of the member who left.")


if __name__ == "__main__":
    main()
