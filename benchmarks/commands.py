"""Times talk, every style, every command and Discord's events, through the shell, IRC and Discord.

    python -m benchmarks.commands CORPUS

One brain holds the corpus's first 2,000 messages, and another all of it. The caller is its most talkative author,
who has the most to send and to forget. It stops if the bot does not answer or act as it should. It needs ngIRCd and
what the tests need.
"""

import asyncio
import json
import re
import shlex
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle, islice, product
from operator import itemgetter
from pathlib import Path
from statistics import median

import click
from msgspec.structs import replace

from adapters.contract import Deleted, Edited, Heard, Reacted, Surveyed
from benchmarks.harness import CORPUS, MYNAH, prompts_for, read, run, scratch, table, write
from benchmarks.seats import PATIENCE, Discord, Irc, Seat, Shell
from bot.commands import COMMANDS
from bot.supervisor import SWITCH_SECONDS
from brain.message import Kind, Message
from brain.request import STYLES, Selection
from brain.storage.sqlite_store import SqliteStore
from tests.adapters.importers.samples import telegram

SMALL = 2000
IN_A_FILE = 20_000
SEATS = {"Shell": Shell, "IRC": Irc, "Discord": Discord}
_TICK = 0.01
_FACTS = (("Quiz night", "Thursday"), ("The picnic", "Sunday"), ("Choir practice", "Monday"))

# Each line has what its answer must hold, and comes where it has something to do. A question is another member's, and
# shows the effect of the command before it.
CHAT = """\
help => forgetme
privacy => I store
say the weather => .
why => Style:
good => Thanks
bad => Noted
assoc why => Answered with|too few answers
imitable on => Anyone can
imitate CALLER => ^(?!I have (learned )?nothing|I imitate only).
character Algernon => I speak as Algernon
character off => as myself
mydata => I hold [1-9]
chance 0 => only when addressed
quiet 30m => will be quiet
quiet off => no longer quiet
speak on => Speaking is on
learn on => Learning is on
ignore bo => will ignore
unignore bo => no longer ignore
block boathouse, nitro* => Blocked
when is quiz night? => ^(?!.*boathouse)
unblock boathouse, nitro* => Unblocked
when is quiz night? => boathouse
filter slurs => never say slurs
unlisten => no longer learn
listen => now learn
join #other => I am in
part #other => I am leaving
setup => Backfill done
import talk.jsonl => Learned [1-9]
save second => Saved
snapshots => second
forget choir practice => Erased [1-9]
when is choir practice? => ^(?!.*Monday at)
unsay => Erased [1-9]
unsay the picnic => Erased [1-9]
when is the picnic? => ^(?!.*Sunday at)
optout => opted out
forgetme => Erased [1-9]
when is quiz night? => ^(?!.*Thursday at)
optin => opted in
retention THIRD => Pruned [1-9]
retention off => no limit
reset => is empty
restore second => is restored
status => [1-9][\\d,]{2,} messages"""
# Each line has what it must print, or the file that it must write.
_SHELL = """\
--help => Commands
brains => default
stats => (?i)messages
reply hello => \\w
inspect associations why => .
inspect surprise 'how do I do that' => that
inspect crossover 'the cat is here' 'my cat is gone' => cat
upwrite segment sample.txt => .
upwrite phrases => .
upwrite classes you => .
upwrite downwrite 'how do I do that' => .
upwrite babble => .
report report.html => report.html
export => "text"
save first => first
import talk.jsonl => Learned [1-9]
import bridged.log => Learned [1-9]
import whatsapp.txt => Learned [1-9]
import telegram.json => Learned [1-9]
import markovify.json => Learned [1-9]
snapshots => first
forget --author Algernon --yes => Erased [1-9]
reset --yes => empty
restore first --yes => Restored .*: [1-9]
backup create backup.zip => backup.zip
backup restore backup.zip --yes => Restored 1 brain"""

# The short table's rows. A feature goes to the first that it matches.
_ROWS = {
    "A turn": "A turn",
    "The slowest style": "Style",
    "Small talk, told facts, follow-ups, a line with a secret": "Small talk|Telling|Asking|A follow-up|A line with",
    "A request for secrecy": "A request",
    "A vote or a reaction": "A vote|A reaction",
    "An edit or a deletion": "An edit|A deletion",
    "Finding a deletion after downtime": "Finding",
    "Restricting the channel, or opening it again": "Restricting|Opening",
    "`/forget`, `/unsay`": "`/forget`|`/unsay",
    "`/forgetme`": "`/forgetme",
    "`/retention`": "`/retention",
    "`/reset`, `/restore`": "`/reset|`/restore",
    "`/backfill`, `/setup`": "`/backfill|`/setup",
    "`/import`": "`/import",
    "Any other chat command": "`/",
    "`mynah import`, in five formats": "`mynah import",
    "`mynah forget`, `reset`, `restore`": "`mynah (forget|reset|restore)",
    "`mynah backup`": "`mynah backup",
    "`mynah report`": "`mynah report",
    "`mynah upwrite`": "`mynah upwrite",
    "Any other shell command": "`mynah",
}


class Stopwatch:
    """Keeps each feature's times, by column, and the longest that this event loop stood still during it."""

    def __init__(self) -> None:
        self.times: defaultdict[str, defaultdict[tuple[str, int], list[float]]] = defaultdict(lambda: defaultdict(list))
        self.stalls: defaultdict[str, float] = defaultdict(float)
        self.column = ("", 0)

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        def tick(due: float) -> None:
            nonlocal timer
            self.stalls[name] = max(self.stalls[name], time.perf_counter() - due)
            timer = asyncio.get_running_loop().call_later(_TICK, tick, time.perf_counter() + _TICK)

        started, timer = time.perf_counter(), None
        if self.column[0] != "Shell":  # where the bot is another process
            tick(started)
        try:
            yield
        finally:
            if timer:
                timer.cancel()
        self.times[name][self.column].append(time.perf_counter() - started)

    def rows(self, sizes: list[int], *, every: bool) -> Iterator[list[str]]:
        """Medians, in milliseconds. Unless `every` feature has a row, a row has the slowest of several."""
        medians = {name: {column: median(each) for column, each in row.items()} for name, row in self.times.items()}
        groups: dict[str, list[str]] = {title: [] for title in (medians if every else _ROWS)}
        for name in medians:
            groups[name if every else next(title for title in _ROWS if re.match(_ROWS[title], name))].append(name)
        for title, names in filter(itemgetter(1), groups.items()):
            slowest = {
                column: f"{1000 * max(medians[name].get(column, 0) for name in names):,.0f}"
                for column in {column for name in names for column in medians[name]}
            }
            cells = (" / ".join(slowest[seat, size] for size in sizes if (seat, size) in slowest) for seat in SEATS)
            stalls = [self.stalls[name] for name in names if name in self.stalls]
            yield [title, *cells, f"{1000 * max(stalls):,.0f}" if stalls else ""]


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
@click.option("--only", type=click.Choice(SEATS, case_sensitive=False), multiple=True, help="Just this platform.")
@click.option("--every", is_flag=True, help="Give each feature a row of its own.")
def main(corpus: Path, only: tuple[str, ...], every: bool) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)  # as in `mynah run`
    watch, count = Stopwatch(), sum(1 for _ in read(corpus))
    prompts = [each[:300] for each in prompts_for(corpus, 40) if each[0].isalpha()]  # which fit a line of IRC
    sizes = sorted({min(SMALL, count), count})
    for size, name in product(sizes, only or SEATS):
        click.echo(f"{name}, {size:,} messages", err=True)
        watch.column = name, size
        with scratch() as folder:
            write_logs(folder, list(islice(read(corpus), min(size, IN_A_FILE))))
            asyncio.run(in_chat(watch, SEATS[name], folder / "data", corpus, size, prompts))
            if name == "Shell":
                in_shell(watch, folder / "shell", corpus, size)
    title = f"ms, on {' / '.join(f'{size:,}' for size in sizes)} messages"
    table([title, *SEATS, "Stall"], watch.rows(sizes, every=every))
    if not only and (untimed := [name for name in COMMANDS if f"`/{name}`" not in watch.times]):
        raise click.ClickException(f"These commands were not timed: {', '.join(untimed)}")


async def in_chat(watch: Stopwatch, kind: type[Seat], data: Path, corpus: Path, size: int, prompts: list[str]) -> None:
    async with kind.open(data, partial(fill, data, corpus, size)) as seat:
        await command(seat, "save first", "Saved")  # as a running bot does daily. An erasure must reach it too
        await talk(seat, watch, prompts)
        if isinstance(seat, Discord):
            await events(seat, watch, [each.text[:2000] for each in islice(read(corpus), SMALL)])
        for line, expected in _steps(CHAT.replace("THIRD", str(size // 3)).replace("CALLER", seat.caller)):
            word = line.split()[0]
            if line.endswith("?"):
                _check(re.search(expected, await seat.tells_another(line)), f"{line} => {expected}")
            elif COMMANDS[word].signature.offered_on(seat.platform) and (word != "import" or kind is Discord):
                is_again = watch.column in watch.times.get(f"`/{word}`", ())
                await command(seat, line, expected, watch(f"`/{line if is_again else word}`"))
        await secrets(seat, watch)
        await styles(seat, watch, prompts[: len(prompts) // 4])  # last, as two of them start the UpWrite's process


def in_shell(watch: Stopwatch, data: Path, corpus: Path, size: int) -> None:
    fill(data, corpus, size, "")
    for line, expected in _steps(_SHELL):
        words = shlex.split(line)
        with watch(f"`mynah {' '.join(words[: 1 + (words[0] in ('inspect', 'upwrite', 'import', 'backup'))])}`"):
            output = run([*MYNAH, *words], data).output
        _check((data.parent / expected).is_file() or re.search(expected, output), line)


def write_logs(folder: Path, messages: Sequence[Message]) -> None:
    """The same talk in several formats, and as the counts that another bot would keep of it."""
    write(folder / "talk.jsonl", (replace(each, channel="#elsewhere") for each in messages))
    files, posts, chain = defaultdict(list), [], defaultdict(Counter)
    for number, each in enumerate(messages):
        when = datetime(2024, 3, 9, tzinfo=UTC) + timedelta(seconds=4 * number)
        who, text = each.author or "ana", " ".join(words := each.text.split())
        files["sample.txt"] += [text] * (number < SMALL)
        files["bridged.log"].append(f"[{when:%H:%M:%S}] <relay> <{who}> {text}")
        files["whatsapp.txt"].append(f"{when:%d/%m/%Y, %H:%M} - {who}: {text}")
        stamp = {"date": f"{when:%Y-%m-%dT%H:%M:%S}", "date_unixtime": f"{when.timestamp():.0f}"}
        posts.append({"id": number, "type": "message", **stamp, "from": who, "from_id": f"user{who}", "text": text})
        words = ["___BEGIN__", "___BEGIN__", *words, "___END__"]
        for first, second, third in zip(words, words[1:], words[2:], strict=False):
            chain[first, second][third] += 1
    files["whatsapp.txt"].insert(0, '09/03/2024, 00:00 - ana created group "Lab"')
    files["telegram.json"] = [telegram(posts)]
    files["markovify.json"] = [json.dumps({"state_size": 2, "chain": json.dumps([*chain.items()])})]
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines), encoding="utf-8")


def fill(data: Path, corpus: Path, size: int, caller: str, brain: str = "default", **place: object) -> None:
    ((talkative, _),) = Counter(each.author for each in islice(read(corpus), size)).most_common(1)

    def placed() -> Iterator[Message]:
        for number, each in enumerate(islice(read(corpus), size)):
            if number < 50:
                each = replace(each, kind=Kind.SCRIPT, author="Algernon")
            yield replace(each, author=caller if each.author == talkative else each.author, **place)

    run([*MYNAH, "import", write(data.parent / "corpus.jsonl", placed()), "--brain", brain], data)


async def talk(seat: Seat, watch: Stopwatch, prompts: list[str]) -> None:
    seat.say("hello")  # the first reply loads the models
    await seat.sees(".")
    for other, prompt in zip(prompts[::2], prompts[1::2], strict=False):
        seat.say(other, named=False, other=True)
        await asyncio.sleep(0.1)  # so that it is heard, and still to be stored and indexed
        await turn(seat, watch, "A turn", prompt)
    for text in ("good morning", "how are you?", "thanks"):
        await turn(seat, watch, "Small talk", text)
    for subject, day in _FACTS:
        await turn(seat, watch, "Telling a fact", f"{subject} is on {day} at the boathouse.")
        await turn(seat, watch, "Asking for it", f"when is {subject.lower()}?", day)
        await turn(seat, watch, "A follow-up", "where is it?", "boathouse", named=False)
    _check(day in await seat.tells_another(f"when is {subject.lower()}?"), "telling a fact")
    await seat.rest()


async def secrets(seat: Seat, watch: Stopwatch) -> None:
    """Each also holds back the facts that are told around it."""
    await turn(seat, watch, "Telling a fact", "The raffle is on Saturday.")
    _check("on Saturday" in await seat.tells_another("when is the raffle?"), "telling a fact")
    await turn(seat, watch, "A request for secrecy", "don't repeat that")
    _check("on Saturday" not in await seat.tells_another("when is the raffle?"), "a request for secrecy")
    await turn(seat, watch, "A line with a secret", "the wifi password is tulip4471x")
    _check("tulip4471x" not in await seat.tells_another("what is the wifi password?"), "a line with a secret")
    await seat.rest()


async def styles(seat: Seat, watch: Stopwatch, prompts: list[str]) -> None:
    for style in STYLES:
        await command(seat, f"style {style}", f"is now {style}", watch("`/style`"))
        async with asyncio.timeout(PATIENCE):  # until the style itself answers: `upwrite` must first get ready
            for prompt in cycle(prompts):
                seat.say(prompt)
                await seat.sees(".")
                if style == "auto" or f"Style: {style}" in await command(seat, "why", "Style:"):
                    break
        for prompt in prompts:
            await turn(seat, watch, f"Style `{style}`", prompt)


async def events(seat: Discord, watch: Stopwatch, history: list[str]) -> None:
    """No answer marks the end of these, so each is timed until the bot has dealt with it, and checked in the store."""
    world, backend, channel = seat.world, seat.world.backend, seat.world.general
    await world.chat(channel, history, heard=False)
    await command(seat, "backfill", r"Backfill done: [\d,]+ read, [1-9]", watch("`/backfill`"))
    line, unseen = ((channel.id, each) for each in await world.chat(channel, ["a walrus likes toast", "an otter naps"]))
    async with world.unreported():
        backend.delete_message(*unseen)
    await command(seat, "say", ".")  # a stock answer takes no votes
    answer, edited = (channel.id, seat.answer.id), "a walrus likes jam"

    def reconnect() -> None:
        world.env.bot.dispatch("shard_connect", 0)
        world.env.bot.dispatch("guild_available", world.env.bot.get_guild(world.guild.id))

    async def voted() -> bool:
        return any(await store.tally())

    def said(text: str) -> Callable[[], Awaitable[object]]:
        return partial(store.keys, Selection(text=text))

    async with await SqliteStore.open(world.data / "brains" / f"discord-{world.guild.id}" / "brain.db") as store:
        for name, kind, act, sign in (
            ("A vote", Reacted, partial(backend.add_reaction, *answer, "👎", world.bo.id), voted),
            ("A reaction", Heard, partial(backend.add_reaction, *line, "🦭", world.bo.id), said("🦭")),
            ("An edit", Edited, partial(backend.edit_message, *line, {"content": edited}), said(edited)),
            ("A deletion", Deleted, partial(backend.delete_message, *line), said(edited)),
            ("Finding a deletion after downtime", Surveyed, reconnect, said("an otter naps")),
            ("Restricting the channel", Surveyed, partial(world.restrict, channel, world.admins), store.size),
            ("Opening it again", Surveyed, partial(world.set_overwrites, channel, {}), store.size),
        ):
            await world.env.settle()
            await seat.rest()
            before = bool(await sign())
            with watch(name):
                act()
                await seat.tap.next(kind, PATIENCE)
            await world.env.settle()
            _check(bool(await sign()) != before, name)


async def turn(seat: Seat, watch: Stopwatch, name: str, text: str, expected: str = ".", *, named: bool = True) -> None:
    with watch(name):
        seat.say(text, named=named)
        await seat.sees(expected)


async def command(seat: Seat, line: str, expected: str, timed: AbstractContextManager[None] | None = None) -> str:
    with timed or nullcontext():
        seat.command(line)
        answer = await seat.sees(expected)
    await seat.rest()
    return answer


def _steps(script: str) -> list[list[str]]:
    return [line.split(" => ") for line in script.splitlines()]


def _check(worked: object, what: str) -> None:
    if not worked:
        raise click.ClickException(f"This did not have its effect: {what}")


if __name__ == "__main__":
    main()
