import asyncio
import io
import os

import pytest

from adapters.console.adapter import ConsoleAdapter
from adapters.terminal import printable
from brain.message import MAX_TEXT
from tests.bot.stage import staged


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
async def chat(tmp_path):
    """Feed lines to the real bot, and return what came out on standard output and on standard error."""
    async with staged(tmp_path) as stage:

        async def run(*lines, stream=io.StringIO):
            out, err = stream(), stream()
            await ConsoleAdapter(stream("".join(f"{line}\n" for line in lines)), out, err).run(stage.bot)
            return out.getvalue(), err.getvalue()

        run.stage = stage
        yield run


async def test_piped_lines_are_never_limited_and_each_gets_one_line(chat):
    out, err = await chat(*(f"what about number {number}" for number in range(45)))
    assert [bool(line) for line in out.splitlines()] == [True] * 45
    assert err == ""


async def test_a_blank_binary_or_oversized_line_keeps_the_answers_in_step_and_is_not_learned(chat):
    out, err = await chat("", "a\0b", "x" * (MAX_TEXT * 3), "\ufeffhello\r")
    assert [bool(line) for line in out.splitlines()] == [False, False, False, True]
    assert ["binary" in err, "8,000 characters" in err] == [True, True]
    assert await chat.stage.stored() == {"default": ["hello"]}


async def test_a_terminal_is_told_where_to_look_when_no_reply_comes(chat):
    _, err = await chat("hello", "/speak off", "hello again", stream=Terminal)
    assert err.count("/status") == 1


async def test_a_terminal_gets_prompts_and_quit_ends_it(chat):
    out, _ = await chat("hello", "/quit", "never read", stream=Terminal)
    assert out.startswith("you> mynah> ")
    assert out.endswith("you> \n")
    assert await chat.stage.stored() == {"default": ["hello"]}


async def test_a_mistyped_command_is_explained_and_a_path_is_no_command(chat):
    out, err = await chat("/staus", "/etc/hosts is missing")
    assert err == "There is no such command. Try /status\n"
    assert len(out.splitlines()) == 1


async def test_only_yes_confirms_and_a_script_loses_no_line_to_a_question(chat):
    _, err = await chat("one", "/reset", "", "/reset", "two", "/reset")
    assert err.count("[y/N]") == 3
    assert await chat.stage.stored() == {"default": ["one", "two"]}
    await chat("/reset", "Y")
    assert await chat.stage.stored() == {}


async def test_closing_ends_a_wait_for_input_and_bad_bytes_end_nothing(tmp_path):
    read, write = os.pipe()
    out = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    async with staged(tmp_path) as stage:
        with os.fdopen(read, encoding="utf-8") as stdin, os.fdopen(write, "wb", buffering=0) as keyboard:
            adapter = ConsoleAdapter(stdin, out)
            running = asyncio.create_task(adapter.run(stage.bot))
            keyboard.write(b"caf\xe9 \xc3\xa9clair\n/mydata\n")
            while b"?clair" not in out.buffer.getvalue():
                await asyncio.sleep(0.01)
            await adapter.close()
            await running


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[31mred\x1b[0m", "red"),
        ("\x1b]0;title\x07hi", "hi"),
        ("a\r\nb\tc\u2028d", "a b c d"),
        ("\x1b\x1b[0m[2J\x9b\x08\u202e\ud800", "[2J"),
        ("👩‍🔬 café 猫", "👩‍🔬 café 猫"),
    ],
)
def test_nothing_that_a_terminal_obeys_is_printed(text, shown):
    assert printable(text) == shown
