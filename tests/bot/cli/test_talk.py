import json
import os
import select
import signal
import subprocess
import sys

import pytest

from tests.brain.talk import small_talk
from tests.shell import COMMAND, ROOT

THINGS = ("kettle", "garden", "bicycle", "window", "teapot", "ladder")
LINES = [f"I think the {thing} is {state} today" for thing in THINGS for state in ("fine", "wet", "broken", "gone")]


def test_each_line_is_answered_as_if_it_stood_alone(mynah):
    mynah.teach(*LINES)
    prompts = ["how is the kettle?", "what about the garden?", "how is the kettle?"]
    alone = [mynah("reply", text, "--seed", 7 + prompts[:at].count(text)).out for at, text in enumerate(prompts)]
    assert all(answer.strip() for answer in alone)
    assert mynah("reply", "--seed", 7, typed="\ufeff" + "\r\n".join(prompts)).out == "".join(alone)
    assert len(mynah.texts()) == len(LINES)


def test_a_grown_brain_says_no_sentence_twice_in_one_pipe(mynah):
    mynah.teach(*({"text": message.text, "author": message.author} for message in small_talk(1100)))
    said = mynah("reply", "--seed", 7, typed="the piano\n" * 30).out.splitlines()
    assert len(set(said)) == 30


def test_a_refused_line_keeps_the_answers_in_step(mynah):
    result = mynah("reply", typed=f"hello\n{'long ' * 9000}\nbin\0ary\n\nhow are you?\n")
    answers = result.out.splitlines()
    assert len(answers) == 5 and answers[0] and answers[1:3] == ["", ""] and answers[4]
    assert "Line 2" in result.refusal


def test_json_has_the_same_keys_when_there_is_nothing_to_say(mynah):
    mynah.teach(*LINES)
    said = mynah("reply", "the kettle?", "--json", "--style", "markov").json
    silent = mynah("reply", "the kettle?", "--json", "--with", "unheard").json
    assert said["text"] and silent["text"] == ""
    assert said.keys() == silent.keys() >= {"text", "style", "keywords", "scores", "sources"}


def test_the_sources_of_a_reply_can_be_forgotten_by_id(mynah):
    mynah.teach(*({"id": f"m{number}", "text": text, "kind": "script"} for number, text in enumerate(LINES * 9)))
    source = mynah("reply", "the kettle?", "--json", "--style", "markov").json["sources"][0]
    assert "Erased 1 message" in mynah("forget", "--id", source, "--yes").out


def test_required_words_appear_in_order(mynah):
    mynah.teach(*({"text": text, "kind": "script"} for text in LINES))
    answer = mynah("reply", "any news?", "--with", "ladder", "--with", "wet").out
    assert answer.index("ladder") < answer.index("wet")


def test_an_operators_pattern_answers_in_character(mynah):
    options = "--style", "character", "--characters", ROOT / "characters.example.toml"
    assert any("a holiday?" in mynah("reply", "I want a holiday", *options, "--seed", seed).out for seed in range(4))


@pytest.mark.parametrize("command", ["reply", "chat"])
def test_an_unknown_style_or_voice_is_refused(mynah, command):
    assert "markov" in mynah(command, "--style", "markof", typed="hello\n").refusal
    assert "nobody" in mynah(command, "--as", "nobody", typed="hello\n").refusal.lower()


def test_chat_answers_and_learns_piped_lines(mynah):
    result = mynah.finish(mynah.start("chat", "--brain", "fresh"), "hello there\nthe kettle is on\n")
    assert (result.status, result.err) == (0, "")
    assert [bool(line) for line in result.out.splitlines()] == [True, True]
    assert {"hello there", "the kettle is on"} <= set(mynah.texts("fresh"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_chat_and_loses_nothing(mynah, number):
    process = mynah.start("chat")
    print("the kettle is on", file=process.stdin, flush=True)
    process.stdout.readline()
    process.send_signal(number)
    assert process.wait(30) == 0 and process.stderr.read() == ""
    assert "the kettle is on" in mynah.texts()


def test_a_kill_loses_neither_what_was_imported_nor_a_line_that_was_answered(mynah):
    mynah.teach(*(f"imported line {number}" for number in range(100)))
    process = mynah.start("chat")
    for number in range(10):
        print(f"typed line {number}", file=process.stdin, flush=True)
        assert process.stdout.readline().strip()
    process.kill()
    process.wait(30)
    assert sum(record["kind"] == "member" for record in mynah.export()) == 110


def test_inspect_prints_the_documented_shapes(mynah):
    for number, thing in enumerate(THINGS):
        for cue, answer in (("blick", "zorp"), ("frell", "quam")):
            question = {"id": f"{cue}{number}", "author": "ana", "text": f"{cue} {thing}?", "answers": None}
            mynah.teach(question, {"author": "bo", "text": f"{answer} {thing}", "answers": question["id"]})
    best = mynah("inspect", "associations", "blick", "--json").json[0]
    assert best["word"] == "zorp" and best.keys() == {"word", "bits", "count"}
    assert mynah("inspect", "surprise", "blick kettle", "--json").json[0].keys() == {"word", "bits", "entropy"}
    crossed = json.loads(mynah("inspect", "crossover", "I like green tea", "we like black tea", "--json").out)
    assert crossed["pattern"] == ["like", "tea"] and "I like black tea" in crossed["children"]
    assert "zorp" in mynah("inspect", "associations", "blick").out


def test_at_a_terminal_the_arrow_keys_edit_and_a_signal_leaves_the_echo_on(mynah):
    pytest.importorskip("readline")
    termios = pytest.importorskip("termios")
    keyboard, terminal = os.openpty()
    environ = os.environ | {"PYTHONPATH": str(ROOT), "TERM": "xterm", "INPUTRC": os.devnull}

    def see(text):
        shown = b""
        while text not in shown:
            assert select.select([keyboard], [], [], 30)[0], shown
            shown += os.read(keyboard, 1000)

    with subprocess.Popen([*COMMAND, "chat"], stdin=terminal, stdout=terminal, env=environ) as process:
        try:
            see(b"you> ")
            os.write(keyboard, b"my ct\x1b[Da\r")
            see(b"\nyou> ")
            assert not termios.tcgetattr(terminal)[3] & termios.ECHO
        finally:
            process.send_signal(signal.SIGINT)
    modes = termios.tcgetattr(terminal)[3]
    os.close(keyboard)
    os.close(terminal)
    assert (process.returncode, modes & termios.ECHO) == (0, termios.ECHO)
    assert mynah.texts() == ["my cat"]
