import asyncio
import gzip
import json
from pathlib import Path

import pytest

from bot.state.control import Control, Ignored
from brain.brain import Brain

LOG = '{"author": "ana", "text": "the kettle is on"}\n{"author": "bo", "text": "!tea please"}\n'


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def test_the_summary_counts_what_was_read_before_the_filters(mynah):
    summary = mynah("import", write("log.jsonl", LOG), "--json").json
    assert [summary[key] for key in ("format", "messages", "authors", "learned")] == ["jsonl", 2, 2, 1]
    assert sum(summary["skipped"].values()) == 1


def test_several_files_give_one_object(mynah):
    files = write("log.jsonl.gz", gzip.compress(LOG.encode())), write("more.txt", "who wants a biscuit?\n")
    summary = mynah("import", *files, "--json").json
    assert [summary[key] for key in ("files", "format", "messages", "learned")] == [2, "jsonl, lines", 3, 2]


def test_a_pattern_that_the_shell_left_alone_is_expanded(mynah):
    write("a.txt", "the kettle is on\n"), write("b.txt", "who wants a biscuit?\n")
    assert mynah("import", "*.txt", "--json").json["learned"] == 2


def test_a_second_import_learns_nothing_twice(mynah):
    mynah("import", write("log.jsonl", LOG))
    assert mynah("import", "log.jsonl", "--json").json["learned"] == 0
    assert mynah.texts() == ["the kettle is on"]


def test_a_dry_run_shows_examples_and_creates_nothing(mynah):
    result = mynah("import", write("log.jsonl", LOG), "--dry-run", "--brain", "new", "--language", "de")
    assert "Would learn 1" in result.out and "the kettle is on" in result.out
    assert not mynah.data.exists()


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 8, b'{"text": "fine words"}\n{"text": \n'])
def test_a_refused_file_leaves_the_brain_unchanged(mynah, content):
    mynah.teach("the kettle is on")
    assert "bad.jsonl" in mynah("import", write("bad.jsonl", content)).refusal
    assert mynah.texts() == ["the kettle is on"]


def test_refused_files_make_no_brain(mynah):
    bad = b'{"text": "fine words"}\n' * 3000 + b'{"text": \n'
    assert "2 of 2 files" in mynah("import", write("a.jsonl", bad), write("b.jsonl", bad), "--brain", "new").refusal
    assert "no brain called" in mynah("export", "--brain", "new").refusal
    assert "a.jsonl" in mynah("import", "a.jsonl", write("log.jsonl", LOG)).refusal
    assert mynah.texts() == ["the kettle is on"]


@pytest.mark.parametrize("content", [b"", b'{"text": "fine words"}\n{"text": \n'])
def test_one_refused_file_among_several_is_named_and_the_others_are_learned(mynah, content):
    assert "bad.jsonl" in mynah("import", write("log.jsonl", LOG), write("bad.jsonl", content)).refusal
    assert mynah.texts() == ["the kettle is on"]


def test_opt_outs_ignores_and_blocks_hold_in_the_shell(mynah):
    async def moderate():
        control = await Control.open(mynah.data)
        control.opt_out("ana")
        control.ignores.put("default", "bo", Ignored("bo", "default"))
        control.blocks.put("default", "walrus", "default")
        await control.save()
        await control.close()

    mynah.teach("that walrus sleeps all day")
    assert "walrus" in mynah("reply", "what sleeps?", "--seed", 1).out
    asyncio.run(moderate())
    said = {"ana": "the kettle is on", "bo": "tea is ready", "cy": "a walrus arrives", "di": "who wants a biscuit?"}
    summary = mynah.teach(*({"author": author, "text": text} for author, text in said.items()))
    assert summary["learned"] == summary["skipped"]["opted out"] == summary["skipped"]["ignored"] == 1
    for prompt in ("what sleeps?", "tell me of the old walrus"):
        said = mynah("reply", prompt, "--seed", 1).out
        assert said.strip() and "walrus" not in said


def test_importing_an_export_gives_the_same_brain(mynah):
    mynah.teach({"id": "1", "author": "ana", "text": "why so wet?"}, {"id": "2", "text": "it rained", "answers": "1"})
    mynah("import", "-", "--brain", "copy", typed=mynah("export").out)
    assert mynah.export("copy") == mynah.export()
    assert mynah.export()[1]["answers"] == "1"


def test_a_new_brain_takes_the_configured_language_and_keeps_its_own(mynah):
    write("config.toml", 'language = "de"')
    mynah.teach("der Kessel ist an")
    write("config.toml", 'language = "fr"')
    mynah.teach("wer will einen Keks?")
    assert mynah("stats", "--json").json["language"] == "de"
    mynah("import", "-", "--language", "en", typed="the kettle is on")
    assert mynah("stats", "--json").json["language"] == "en"


DAY = "18:00 < ana> the kettle is on\n18:01 < bo> my spare key is under the pot\n18:02 < ana> good to know\n"


def test_a_folder_imports_its_good_files_and_names_each_refused_one(mynah):
    Path("logs").mkdir()
    write("logs/a.log", DAY)
    write("logs/b.log", "(18:01) ana: unknown layout\n" * 5)
    write("logs/c.jsonl", '{"text": "fine words"}\n{"text": \n')
    write("logs/d.zip", b"PK\3\4 cut short")
    write("logs/e.log", "18:00 < cy> last of all\n")
    result = mynah("import", "logs", "--json")
    assert all(name in result.refusal for name in ("3 of 5", "b.log: line 1", "c.jsonl: line 2", "d.zip is damaged"))
    assert len(json.loads(result.out)["refused"]) == 3
    assert len(mynah.texts()) == 4


def test_the_configured_nick_and_bridge_are_honoured_and_a_dry_run_names_relays_and_bots(mynah):
    write("config.toml", '[[irc]]\nhost = "irc.example.org"\nchannels = ["#lab"]\nnick = "polly"\nbridges = ["gw"]\n')
    write("a.log", "18:00 < gw> <ana> hello there\n18:01 < polly> squawk\n18:02 < quizbot> next question\n")
    report = mynah("import", "a.log", "--dry-run", "--json").json
    assert (report["relays"], report["bots"]) == (["gw"], ["quizbot"])
    mynah("import", "a.log", "--exclude", "quizbot")
    assert [(each["author"], each["text"]) for each in mynah.export()] == [("ana", "hello there")]


def test_a_folder_is_indexed_as_one_and_the_index_is_kept(mynah, tmp_path):
    Path("logs").mkdir()
    for day in range(3):
        write(f"logs/{day}.txt", "".join(f"day {day} brought {number} pots to the kiln\n" for number in range(3000)))
    mynah("import", "logs")
    (cached,) = tmp_path.rglob("default/*/*")
    assert b"kiln" in cached.read_bytes()


def test_an_import_says_so_if_it_cannot_read_the_bridges(mynah):
    write("config.toml", '[[irc]]\nhost = "irc.example.org"\nchannels = ["#lab"]\nbridges = 3\n')
    write("a.log", "18:00 < ana> hello there\n")
    assert "No bridges or nicks were read" in mynah("import", "a.log").err
    assert mynah.texts() == ["hello there"]


@pytest.mark.parametrize("first", ["#lab/2024-03-09.log", "-"])
@pytest.mark.parametrize("second", ["-", "#other/2025-01-01.log", "copy.log"])
def test_a_forgotten_line_stays_gone_wherever_its_log_comes_from(mynah, first, second):
    for path in {first, second} - {"-"}:
        Path(path).parent.mkdir(exist_ok=True)
        write(path, DAY)
    mynah("import", first, typed=DAY)
    mynah("forget", "--text", "spare key", "--yes")
    assert mynah("import", second, "--json", typed=DAY).json["skipped"]["erased"] == 1
    assert set(mynah.texts()) == {"the kettle is on", "good to know"}


def test_the_same_words_at_another_time_are_not_forgotten_with_it(mynah):
    mynah("import", write("2024-03-09.log", DAY))
    mynah("forget", "--text", "good to know", "--yes")
    assert mynah("import", write("2024-03-10.log", "09:30 < ana> good to know\n"), "--json").json["learned"] == 1


def test_a_log_with_no_date_is_not_pruned_by_age_and_forget_says_that_it_cannot_date_it(mynah):
    async def prune():
        async with await Brain.open(mynah.data) as brain:
            return await brain.prune(before=1_800_000_000)

    mynah("import", write("undated.log", DAY), write("2024-03-09.log", "18:00 < cy> a dated line\n"))
    assert asyncio.run(prune()) == 1
    result = mynah("forget", "--since", "90d", "--yes")
    assert "no date" in result.out + result.err
    assert len(mynah.texts()) == 3


def test_a_secret_is_skipped_in_a_play_too(mynah):
    play = "ANA: My password is hunter22.\n\nBO: Do not say so.\n\nANA: Too late.\n"
    report = mynah("import", write("play.txt", play), "--json").json
    assert (report["format"], report["skipped"]) == ("script", {"secret": 1})


def test_a_stranger_who_is_addressed_with_a_comma_is_never_named(mynah):
    words = ("lamp", "heater", "kettle", "radio")
    mynah.teach(
        "roberta, try this cable",
        "honestly, try this cable first",
        *(f"{start} try this {word} today" for start in ("please", "we can", "you should") for word in words),
    )
    assert [each.get("to") for each in mynah.export()[:2]] == ["roberta", None]
    replies = [mynah("reply", "--seed", seed, "--style", "markov", "roberta try cable").out for seed in range(15)]
    assert any("try" in reply for reply in replies)
    assert not any("roberta" in reply.lower() for reply in replies)


def test_a_later_whatsapp_export_adds_only_what_is_new_though_a_contact_was_renamed(mynah):
    def exported(name):
        return "".join(f"13/03/2024, 18:0{n} - {who}: pot {n} is dry\n" for n, who in enumerate(["Ana", "Bo", name]))

    mynah("import", write("one.txt", exported("+1 555 010 0199")))
    later = exported("Cy") + "14/03/2024, 09:00 - Ana: all fired\n"
    assert mynah("import", write("two.txt", later), "--json").json["learned"] == 1
    assert sorted(each["author"] for each in mynah.export()) == ["Ana", "Ana", "Bo", "Cy"]


def test_an_export_keeps_every_digit_of_a_time_and_links_across_pages(mynah):
    times = ["2024-03-09T18:01:40.123457Z", "1970-01-01T00:00:00.000001Z", "2024-03-09T18:01:41Z", None]
    records = [{"id": str(n), "text": f'say "{n}" \\ é', "time": times[n % 4], "answers": "0"} for n in range(2500)]
    mynah.teach(*records)
    assert [{name: each.get(name) for name in records[0]} for each in mynah.export()[1:]] == records[1:]
