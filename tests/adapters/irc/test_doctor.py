import asyncio
from contextlib import closing, suppress

import pytest

from adapters.irc.doctor import diagnose
from adapters.irc.settings import IrcSettings
from tests.irc_servers import HOST, Inspircd, Miniircd, free_port


async def only_problem(settings, **secrets):
    [problem] = await diagnose(settings, secrets)
    return problem


async def test_good_settings_have_no_problem(inspircd):
    settings = inspircd.settings(tls=True, port=inspircd.tls_port, ca_file=inspircd.ca_file, admins=("ana",))
    assert await diagnose(settings, {}) == []


async def test_it_names_what_is_wrong_with_tls_and_sasl(inspircd):
    secure = {"tls": True, "port": inspircd.tls_port}
    assert "certificate is not trusted" in await only_problem(inspircd.settings(**secure))
    assert "mismatch" in await only_problem(inspircd.settings(**secure, host="localhost", ca_file=inspircd.ca_file))
    assert "Check `ca_file`" in await only_problem(inspircd.settings(**secure, ca_file="missing.pem"))
    assert "Check `port` and `tls`" in await only_problem(inspircd.settings(port=inspircd.tls_port))
    login = inspircd.settings(account="mynah", password_env="P")
    assert "is not set" in await only_problem(login)
    assert "SASL login as mynah failed" in await only_problem(login, P="wrong")


async def test_it_names_what_a_plain_server_lacks(ngircd):
    assert "no SASL" in await only_problem(ngircd.settings(account="mynah", password_env="P"), P="secret")
    assert '"ana!user@host"' in await only_problem(ngircd.settings(admins=("ana",)))
    assert "no channel" in await only_problem(ngircd.settings(channels=()))
    assert "nothing answers on port" in await only_problem(ngircd.settings(port=free_port()))


@pytest.mark.parametrize(("greeting", "cause"), [(b"NOTICE * :hello\r\n", "TLS handshake"), (b"", "`tls`")])
async def test_it_names_tls_on_a_plain_port(greeting, cause, monkeypatch):
    async def greet(reader, writer):
        writer.write(greeting)
        with closing(writer), suppress(ConnectionError):
            await reader.read()

    if not greeting:
        monkeypatch.setattr("adapters.irc.link.CONNECT_PATIENCE", 0.2)
    async with await asyncio.start_server(greet, HOST, 0) as server:
        assert cause in await only_problem(IrcSettings(HOST, server.sockets[0].getsockname()[1]))


async def test_it_names_a_wrong_server_password(tmp_path):
    with Miniircd(tmp_path, password="open sesame") as server:
        settings = server.settings(server_password_env="P")
        assert "server password is wrong" in await only_problem(settings, P="shut")
        assert await diagnose(settings, {"P": "open sesame"}) == []


async def test_it_names_a_ban_from_the_server(tmp_path):
    with Inspircd(tmp_path, services=False, extra='<badhost host="mynah@*" reason="no bots">') as server:
        assert "banned from the server" in await only_problem(server.settings())


@pytest.mark.parametrize(
    ("mode", "cause"),
    [("k sesame", "key is wrong"), ("b mynah!*@*", "banned"), ("i", "invite"), ("l 1", "full"), ("R", "logged-in")],
)
async def test_it_names_the_channel_that_turns_the_bot_away_and_why(inspircd, visit, mode, cause):
    ana = await visit(inspircd, "ana", "#lab")
    ana.send(f"MODE #lab +{mode}")
    await ana.sync()
    problem = await only_problem(inspircd.settings(channels=("#open", "#lab")))
    assert "#lab" in problem
    assert cause in problem
