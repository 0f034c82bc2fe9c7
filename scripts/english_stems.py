"""Writes brain/text/english.toml from Debian's wamerican-large and wbritish-large.

python -m scripts.english_stems
"""

import textwrap
from pathlib import Path

import click
import Stemmer

from brain.text.dictionary import FILE, SHORTEST


@click.command()
@click.argument("share", type=click.Path(exists=True, file_okay=False, path_type=Path), default="/usr/share")
def main(share: Path) -> None:
    lists = (share / "dict" / f"{name}-english-large" for name in ("american", "british"))
    words = {word.lower() for path in lists for word in path.read_text("utf-8").split()}
    long = [word for word in words if len(word) >= SHORTEST and word.isascii() and word.isalpha()]
    stems = " ".join(sorted(set(Stemmer.Stemmer("english").stemWords(long))))
    notice = (share / "doc/wamerican-large/copyright").read_text("utf-8").expandtabs()
    lines = ["Written by scripts/english_stems.py, from SCOWL.", "", *notice[notice.index("Copyright:") :].splitlines()]
    header = "\n".join(f"# {line}".rstrip() for line in lines)
    FILE.write_text(f"{header}\nstems = '''\n{textwrap.fill(stems, 2000)}\n'''\n", "utf-8")


if __name__ == "__main__":
    main()
