"""Logs that 0.1.0 misread. It wrote `misread/data` with `mynah import logs` and `mynah forget --text quince`."""

import shutil
from pathlib import Path

import pytest

from tests.shell import mynah  # noqa: F401

HERE = Path(__file__).parent / "misread"
LOGS = HERE / "logs"


@pytest.fixture
def shell(mynah):  # noqa: F811
    shutil.copytree(HERE / "data", mynah.data)
    return mynah


def talk(records):
    return sorted((each["text"], each["author"], each["kind"], each.get("time", "")) for each in records)


def test_importing_again_gives_what_a_new_brain_gets_less_the_erased_lines(shell):
    shell("import", LOGS, "--brain", "new")
    right = talk(shell.export("new"))
    assert sum("quince" in text for text, *_ in right) == len(list(LOGS.iterdir()))
    assert {author for _, author, *_ in right} == {
        *("ana", "bo", "di", "Cy Tran", "401", "502", "Ana", "Bo", "xX_cy_Xx", "ANA", "BO", "CY", "Old neighbour")
    }
    assert any("hunter22" in text for text in shell.texts())
    assert shell("import", LOGS).status == 0
    assert talk(shell.export()) == [each for each in right if "quince" not in each[0]]


def test_a_third_import_changes_nothing(shell):
    assert shell("import", LOGS, "--json").json["repaired"] > 10
    before = shell.export()
    report = shell("import", LOGS, "--json").json
    assert (report["learned"], report.keys() & {"repaired", "removed"}, shell.export()) == (0, set(), before)


def test_a_dry_run_counts_the_repairs_and_makes_none(shell):
    before = shell.export()
    planned = shell("import", LOGS, "--json", "--dry-run").json
    assert shell.export() == before
    done = shell("import", LOGS, "--json").json
    assert all(planned[name] == done[name] > 0 for name in ("learned", "repaired", "removed"))


@pytest.mark.parametrize(("author", "word"), [("Cy Tran", "who has"), ("bo", "narrow"), ("ana", "Tee")])
def test_forgetting_a_repaired_line_reaches_its_misreading_in_a_snapshot(shell, author, word):
    shell("save", "before")
    shell("import", LOGS)
    assert any(word in each["text"] and each["author"] == author for each in shell.export())
    shell("forget", "--author", author, "--yes")
    assert shell("restore", "before", "--yes").status == 0
    assert not any(word in each["text"] for each in shell.export())
    shell("import", LOGS)
    assert not any(word in text for text in shell.texts())


def test_a_message_that_was_edited_since_its_export_is_not_put_back(shell):
    (record,) = [each for each in shell.export() if each.get("discord")]
    shell.teach(record | {"text": "ask somebody else"}, brain="edited")
    shell("import", LOGS / "export.json", "--brain", "edited")
    assert shell.texts("edited")[0] == "ask somebody else"


def test_erased_lines_stay_out_after_their_brain_was_deleted(shell):
    shutil.rmtree(shell.data / "brains")
    assert shell("import", LOGS, "--json").json["skipped"]["erased"] == 6
    assert not any("quince" in text for text in shell.texts())


@pytest.mark.parametrize("layout", ["{text}\n", "[2024-03-09T18:0{n}:00.000Z] <ana> {text}\n"])
@pytest.mark.parametrize("before", ["utf-8", "cp1251"])
def test_a_mixed_log_that_was_read_in_one_encoding_is_repaired(mynah, tmp_path, layout, before):  # noqa: F811
    said = ["вчера мы долго говорили", "почему сервер не работает", "quince это айва", "un café ici", "quince à thé"]
    lines = [layout.format(n=n, text=text) for n, text in enumerate(said)]
    log = tmp_path / "#lab.log"
    log.write_bytes("".join(lines[:3]).encode("cp1251") + "".join(lines[3:]).encode())
    mynah("import", log, "--encoding", before)
    mynah("forget", "--text", "quince", "--yes")
    assert mynah("import", log, "--json").json["learned"] == 0
    assert sorted(mynah.texts()) == sorted(text for text in said if "quince" not in text)


def test_naming_the_encoding_repairs_a_wrong_guess(mynah, tmp_path):  # noqa: F811
    said = ["昨天晚上服务器又不能用了，我们大家讨论了很长时间。", "谢谢"]
    (log := tmp_path / "log.txt").write_text("\n".join(said), "gb18030")
    mynah("import", log)
    assert mynah("import", log, "--encoding", "gb18030", "--json").json["repaired"] == 1
    assert mynah.texts() == said


def test_a_secret_that_an_earlier_release_let_through_is_removed(mynah, tmp_path, monkeypatch):  # noqa: F811
    (log := tmp_path / "#lab.log").write_text("18:02 <bo> how do I get in?\n18:03 <ana> door code is 4821\n")
    with monkeypatch.context() as earlier:
        earlier.setattr("brain.learn.intake.holds_secret", lambda *_, **__: False)
        assert mynah("import", log, "--json").json["learned"] == 2
    mynah("import", log)
    assert mynah.texts() == ["how do I get in?"]
