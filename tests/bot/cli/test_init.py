"""The first hour: `init` and `doctor`."""

import os
import string
from pathlib import Path

import honcho.environ
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from adapters.irc.settings import IrcSettings
from bot.cli.init import update_env
from bot.config.load import load_config, load_environment
from tests.irc_servers import HOST, free_port


def answers(*lines):
    return "".join(f"{line}\n" for line in lines)


def test_init_writes_what_run_reads_and_warns_of_discords_policy(mynah):
    typed = answers("both", "to#ken", "irc.example.org", "", "", "", "#lab, pub", "ana", "mynah", "pass word", "de")
    result = mynah("init", typed=typed)
    assert "Developer Policy" in result.err
    config = load_config(None, {})
    assert config.discord is not None and config.language == "de"
    assert config.irc == (
        IrcSettings(
            "irc.example.org",
            6697,
            channels=("#lab", "#pub"),
            admins=("ana",),
            account="mynah",
            password_env="IRC_PASSWORD",
        ),
    )
    assert load_environment(None, {}) == {"DISCORD_TOKEN": "to#ken", "IRC_PASSWORD": "pass word"}
    assert "to#ken" not in result.out + result.err + Path("config.toml").read_text()
    assert os.name == "nt" or Path(".env").stat().st_mode & 0o777 == 0o600


def test_a_wrong_answer_is_explained_and_asked_again(mynah):
    result = mynah(
        "init", typed=answers("irc", "my server", "irc.example.org:6667", "", "9 lives", "", "#a", "", "", "")
    )
    assert result.err.count("Try again") == 2
    assert load_config(None, {}).irc == (IrcSettings("irc.example.org", 6667, tls=False, channels=("#a",)),)


def test_init_replaces_a_configuration_only_when_told_and_keeps_other_secrets(mynah):
    Path("config.toml").write_text("# mine")
    Path(".env").write_text("OTHER='kept'\nexport DISCORD_TOKEN=old\n")
    assert "--yes" in mynah("init", typed=answers("discord", "new", "")).refusal
    assert Path("config.toml").read_text() == "# mine"
    mynah("init", "--yes", typed=answers("discord", "new", ""))
    assert Path(".env").read_text() == "OTHER='kept'\nDISCORD_TOKEN='new'\n"


IRC_ANSWERS = ("irc", "irc.example.org", "", "", "", "#lab", "", "", "")


@pytest.mark.parametrize(
    ("typed", "brain"), [([""], "default"), (["nope", "play"], "play"), (["new"], None), ([], None)]
)
def test_init_offers_the_brains_that_were_imported(mynah, typed, brain):
    for name in ("default", "play", "irc-example-#secret"):
        mynah.teach("the kettle is on", brain=name)
    result = mynah("init", typed=answers(*IRC_ANSWERS, *typed))
    assert "default: 1 message" in result.err and "play: 1 message" in result.err and "#secret" not in result.err
    assert load_config(None, {}).irc[0].brain == brain


def test_init_keeps_the_data_folder_of_the_configuration_that_it_replaces(mynah, monkeypatch):
    monkeypatch.delenv("MYNAH_DATA")
    Path("config.toml").write_text('data_dir = "volume"')
    mynah.teach("the kettle is on")
    mynah("init", "--yes", typed=answers(*IRC_ANSWERS, ""))
    assert load_config(None, {}).irc[0].brain == "default" and mynah.texts() == ["the kettle is on"]


async def test_import_init_and_run_give_a_channel_with_messages(mynah, miniircd, visit):
    def shell(*arguments, typed):
        assert mynah.finish(mynah.start(*arguments), typed).status == 0

    ana = await visit(miniircd, "ana", "#lab")
    shell("import", "-", typed='{"text": "the kettle is on"}\n{"text": "tea is ready"}')
    shell("init", typed=answers("irc", f"{HOST}:{miniircd.port}", "n", "", "#lab", "", "", "", ""))
    mynah.start("run")
    await ana.sees_join()
    ana.say("!mynah status")
    await ana.expect("2 messages")


def test_init_writes_nothing_if_left_half_way(mynah):
    assert "Nothing was written" in mynah("init", typed=answers("both", "token")).refusal
    assert list(Path().iterdir()) == []


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(string.punctuation + " aé", min_size=1))
@example("a'b\\\"#c\\")
def test_honcho_and_dotenv_read_the_same_secret(mynah, secret):
    update_env(Path(".env"), {"SECRET": secret})
    assert load_environment(None, {}) == honcho.environ.parse(Path(".env").read_text("utf-8")) == {"SECRET": secret}


def configure(port, more=""):
    Path("config.toml").write_text(f'[[irc]]\nhost = "{HOST}"\nport = {port}\ntls = false\nchannels = ["#a"]\n{more}')


def test_doctor_passes_a_working_setup_and_creates_nothing(mynah, miniircd):
    configure(miniircd.port)
    result = mynah("doctor")
    assert result.status == 0 and f"ok   IRC {HOST}" in result.out
    assert not mynah.data.exists()


def test_doctor_names_every_problem_at_once(mynah):
    configure(free_port(), 'admins = ["ana"]\n[discord]')
    mynah.data.write_text("a file is in the way")
    result = mynah("doctor")
    assert "problems to fix" in result.refusal
    for line in (f"FIX  Data folder {mynah.data}", "FIX  Discord: DISCORD_TOKEN is not set", f"FIX  IRC {HOST}"):
        assert line in result.out
    assert "means a services account, not a nick" in result.out


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_doctor_notices_secrets_that_everyone_can_read(mynah, miniircd):
    configure(miniircd.port)
    Path(".env").write_text("A='b'")
    Path(".env").chmod(0o644)
    assert "chmod 600 .env" in mynah("doctor").out
