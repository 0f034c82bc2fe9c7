"""Writes a large DiscordChatExporter JSON file, reads it in a fresh process, and reports that one's time and memory.

    python benchmarks/large_export.py --megabytes 500

The file goes in a temporary folder unless --keep names a path for it. Peak memory is measured on Linux and macOS.
"""

import json
import multiprocessing
import random
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import click

from adapters.importers import find_sources
from brain.jsonl import load

FIRST_ID = 1_100_000_000_000_000_000
SYLLABLES = ["ka", "lo", "mi", "ne", "pu", "ra", "si", "to", "vé", "zu"]


def person(number: int) -> dict[str, object]:
    return {
        "id": str(400_000_000_000_000_000 + number),
        "name": f"member{number}",
        "discriminator": "0000",
        "nickname": f"Member {number}",
        "color": None,
        "isBot": False,
        "roles": [{"id": "900000000000000001", "name": "Regular", "color": "#3498DB", "position": 3}],
        "avatarUrl": f"https://cdn.example.org/avatars/{number}/0123456789abcdef0123456789abcdef.png?size=512",
    }


def message(number: int, rng: random.Random) -> dict[str, object]:
    words = ("".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(rng.randint(2, 20)))
    reply = number > 0 and rng.random() < 0.2
    return {
        "id": str(FIRST_ID + number),
        "type": "Reply" if reply else "Default",
        "timestamp": datetime.fromtimestamp(1_680_000_000 + number * 30, UTC).isoformat(),
        "timestampEdited": None,
        "isPinned": False,
        "content": " ".join(words),
        "author": person(rng.randrange(5000)),
        "attachments": [],
        "embeds": [],
        "stickers": [],
        "reactions": [],
        "mentions": [person(rng.randrange(5000))] if reply else [],
    } | ({"reference": {"messageId": str(FIRST_ID + number - 1)}} if reply else {})


def write(path: Path, megabytes: int) -> int:
    rng = random.Random(0)
    count = 0
    with path.open("wb") as file:
        file.write(b'{"guild": {"id": "1"}, "channel": {"id": "2", "type": "GuildTextChat"}, "messages": [\n')
        while file.tell() < megabytes * 1_000_000:
            file.write(b",\n" * (count > 0) + json.dumps(message(count, rng), indent=2).encode())
            count += 1
        file.write(b"\n]}\n")
    return count


def read(path: Path) -> tuple[int, float, float | None]:
    """The number of messages, the CPU seconds, and the whole process's peak in megabytes."""
    start = time.process_time()
    count = sum(1 for source in find_sources([str(path)], read_jsonl=load) for _ in source.messages())
    seconds = time.process_time() - start
    if sys.platform == "win32":
        return count, seconds, None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return count, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


@click.command(help=__doc__)
@click.option("--megabytes", default=500, show_default=True)
@click.option("--keep", type=click.Path(dir_okay=False, path_type=Path))
def main(megabytes: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = keep or Path(folder, "export.json")
        written = write(path, megabytes)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            count, seconds, peak = pool.apply(read, (path,))
    memory = "" if peak is None else f", peak memory {peak:.0f} MB"
    print(f"{count:,} of {written:,} messages read from {megabytes} MB in {seconds:.1f} s of CPU{memory}")


if __name__ == "__main__":
    main()
