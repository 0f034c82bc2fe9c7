"""What a log shows was said to the bot is kept as it would be in live chat."""

from adapters.importers import Authors, find_sources
from brain import jsonl
from brain.brain import Brain
from brain.message import Mark
from tests.adapters.importers.samples import export, exported
from tests.brain.talk import stored

LINES = {
    "polly: my dentist is Varga": Mark.PERSONAL,
    "Polly: the picnic is on Sunday": Mark.TOLD,
    "my landlord is Petrakis, polly": Mark.PERSONAL,
    "my editor is polly.py": "",
    "bo: my bike is green": "bo",
}


async def test_lines_that_name_the_bot_are_marked_and_keep_their_keys(tmp_path):
    log = tmp_path / "lab.log"
    log.write_text("".join(f"[10:0{n}] <ana> {line}\n" for n, line in enumerate(LINES)))

    async def learn(nick):
        (source,) = find_sources([str(log)], read_jsonl=jsonl.load, authors=Authors(own=[nick]))
        return (await brain.learn_all(source.messages())).learned

    async with await Brain.open(tmp_path / "data") as brain:
        assert (await learn("polly"), await learn("other")) == (len(LINES), 0)
        assert [each.to for each in await stored(brain)] == list(LINES.values())


async def test_what_a_discord_export_shows_was_said_to_a_bot_stays_its_authors(tmp_path):
    people = [exported(0, name, "")["author"] for name in ("robot", "bo")]
    said = [exported(n, "ana", f"@{each['nickname']} My cat is ill", mentions=[each]) for n, each in enumerate(people)]
    said.insert(1, exported(5, "bo", "oh no"))
    (log := tmp_path / "lab.json").write_text(export(said))
    (source,) = find_sources([str(log)], read_jsonl=jsonl.load)
    async with await Brain.open(tmp_path / "data") as brain:
        await brain.learn_all(source.messages())
        assert [each.to for each in await stored(brain)] == [Mark.PERSONAL, "", "Bo"]
