"""Talking to a brain: `chat`, which learns, and `reply`, which does not."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TextIO

import click

from bot.cli.common import Target, brain_options, importing, json_option, language_option
from bot.cli.output import note, show, show_json
from bot.config.load import load_persona
from brain.message import MAX_TEXT, Message, MynahError
from brain.request import STYLES, Prompt, Reply, Selection

if TYPE_CHECKING:
    from brain.brain import Brain

_PIPE = "standard input"


def _reply_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--characters", metavar="FILE", help="Patterns for the character style, as TOML."),
        click.option("--as", "voice", metavar="AUTHOR", help="Speak from this author's or character's lines."),
        click.option("--style", type=click.Choice(STYLES, case_sensitive=False), help="How replies are made."),
        click.option("--seed", type=click.IntRange(min=0), metavar="N", help="Make the replies repeatable."),
    ):
        command = option(command)
    return command


@click.command()
@_reply_options
@language_option
@brain_options
def chat(
    target: Target, seed: int | None, style: str | None, voice: str | None, characters: str | None, language: str | None
) -> None:
    """Talk in the terminal. It learns as it goes.

    It also reads piped lines. Type /help for commands, and Ctrl-D to leave.
    """
    with importing():
        import random

        from msgspec import structs

        from adapters.console.adapter import ConsoleAdapter
        from bot.app import Bot
        from bot.runtime.log_setup import start_logging
        from bot.wiring import serve

    persona = load_persona(characters or target.config.characters)
    # The bot would carry on without learning. Here a held brain or an unknown voice is worth refusing at once.
    with target.open(write=True, new=True, language=language) as (brain, wait):
        if voice:
            wait(brain.reply(Prompt("hello", style=style or "auto", voice=voice)))
    start_logging("WARNING")
    with suppress(KeyboardInterrupt), target.connected() as (storage, wait):
        opening = Bot.open(
            storage,
            structs.replace(target.config, language=None),
            persona=persona,
            console_brain=target.name,
            console_style=style,
            console_voice=voice,
            rng=random.Random(seed),
        )
        bot = wait(opening)
        try:
            wait(serve(bot, ConsoleAdapter(sys.stdin, sys.stdout)))
        finally:
            wait(bot.close())


@click.command()
@click.argument("text", required=False)
@_reply_options
@click.option("--with", "required", metavar="WORD", multiple=True, help="A word that must appear. Repeat for more.")
@brain_options
@json_option
def reply(
    target: Target,
    text: str | None,
    seed: int | None,
    style: str | None,
    voice: str | None,
    characters: str | None,
    required: tuple[str, ...],
    as_json: bool,
) -> None:
    """Answer TEXT without learning it.

    With no TEXT, print one line for each line of standard input: an empty one if there is nothing to say.
    """
    persona = load_persona(characters or target.config.characters)
    with target.open() as (brain, wait):
        blocked, ignored = wait(target.rules())
        prompt = Prompt(
            "",
            style or "auto",
            seed,
            voice=voice,
            required=required,
            blocked=blocked,
            ignored=ignored,
            persona=persona,
            explained=as_json,
        )
        if text is not None:
            wait(_answer(brain, prompt, text, as_json))
            return
        if sys.stdin.isatty():
            note("Type a prompt on each line, and Ctrl-D to end.")
        channel = None if brain.young else _PIPE  # a young brain has too few lines to be choosy
        refused = []
        asked: Counter[int] = Counter()
        for number, line in enumerate(_lines(sys.stdin), 1):
            if line is None:
                refused.append(number)
            if seed is not None:  # a prompt that comes again gets another draw
                prompt = replace(prompt, seed=seed + asked[hash(line)])
                asked[hash(line)] += 1
            answer = wait(_answer(brain, replace(prompt, channel=channel), line, as_json))
            if channel and answer.sources and not answer.pattern:  # an operator's own lines come as often as they fit
                wait(brain.said(answer, Message(answer.text, channel=channel)))
    if refused:
        raise MynahError(
            f"Line {refused[0]} is over {MAX_TEXT:,} characters or is not UTF-8 text, so it got no answer "
            f"({len(refused):,} in all). Give one prompt on each line."
        )


def _lines(stream: TextIO) -> Iterator[str | None]:
    """Each line, or None for one that is binary or too long. No long line is held in memory."""
    while line := stream.readline(MAX_TEXT + 2):
        text = line.rstrip("\r\n")
        while line and not line.endswith("\n") and len(text) > MAX_TEXT:
            line = stream.readline(MAX_TEXT)
        yield text if len(text) <= MAX_TEXT and "\0" not in text else None


async def _answer(brain: "Brain", prompt: Prompt, text: str | None, as_json: bool) -> Reply:
    """Print one line, even for a refused prompt, so that the answers stay in step with the prompts."""
    answer = None if text is None else await brain.reply(replace(prompt, text=text))
    if text is not None and not answer and prompt.channel:  # saying a thing again is better than nothing
        answer = await brain.reply(replace(prompt, text=text, channel=None))
    answer = answer or Reply("", prompt.style)
    if as_json:
        pages = brain.messages(Selection(keys=answer.sources))
        sources = [message.id async for page in pages for message in page] if answer.sources else []
        fields = ("text", "style", "keywords", "associations", "scores", "starter")
        show_json({field: getattr(answer, field) for field in fields} | {"sources": sources})
    else:
        show(answer.text)
    return answer


COMMANDS = (chat, reply)
