"""NickServ, client certificates, private authorities and enforced nicks."""

import ssl
import subprocess
from hashlib import sha256

import pytest
import trustme

from adapters.irc.adapter import check
from adapters.irc.doctor import diagnose, problems
from adapters.irc.line import Dropped, Refused
from adapters.irc.settings import IrcSettings
from brain.message import MynahError
from tests.adapters.irc.doubles import Script, scripted_server, until
from tests.irc_client import PASSWORD
from tests.irc_servers import HOST, Inspircd, find_program

ACCOUNT = {"account": "mynah", "password_env": "P"}


async def register(server, visit, *commands):
    """Make the account mynah, give NickServ some commands as its owner, and leave."""
    owner = await visit(server, "mynah")
    await owner.register()
    for text, answer in commands:
        owner.say(text, to="NickServ")
        await owner.notice(answer, sender="NickServ")
    await owner.quit()


async def members_only(server, visit):
    ana = await visit(server, "ana", "#lab")
    ana.send("MODE #lab +R")
    await ana.sync()
    return ana


def openssl(folder, arguments):
    subprocess.run([find_program("openssl"), *arguments.split()], cwd=folder, check=True, capture_output=True)


def certificate(path):
    """Write a certificate with its key, and return its fingerprint."""
    issued = trustme.CA().issue_cert("mynah.test")
    issued.private_key_and_cert_chain_pem.write_to_path(path)
    return sha256(ssl.PEM_cert_to_DER_cert(issued.cert_chain_pems[0].bytes().decode())).hexdigest()


async def test_without_sasl_it_logs_in_through_nickserv_before_it_joins(tmp_path, start, visit, caplog):
    with Inspircd(tmp_path, sasl=False) as server:
        await register(server, visit)
        ana = await members_only(server, visit)
        with pytest.raises(MynahError, match="NickServ login as mynah failed"):
            await start(server.settings(**ACCOUNT), {"P": "wrong"}).running
        for nick in ("mynah", "mynah_"):  # the second finds its nick taken
            bot = start(server.settings(**ACCOUNT), {"P": PASSWORD})
            await ana.sees_join(nick)
            assert bot.adapter.health().problems == ()
    assert PASSWORD not in caplog.text


async def test_a_person_called_nickserv_never_sees_the_password(tmp_path, visit):
    with Inspircd(tmp_path, services=False) as server:
        impostor = await visit(server, "NickServ", user="services")
        for named in (None, "NickServ!services@services.test"):
            [problem] = await diagnose(server.settings(**ACCOUNT, nickserv=named), {"P": PASSWORD})
            assert "the password was not sent" in problem
        await impostor.sync()
        assert not [line for line in impostor.lines if line.startswith(b":mynah")]


def looked_up(*whois, nick="mynah", features="NETWORK=Test", **settings):
    """A session with no SASL, and what it sends on hearing who NickServ is."""
    irc = Script({"P": "secret"}, **ACCOUNT | settings)
    irc.play(f"001 {nick} :hello", f"005 {nick} {features} :are supported", f"376 {nick} :end")
    assert irc.play(f"318 {nick} {nick} :end") == ["WHOIS NickServ"]
    return irc, irc.play(*whois, f"318 {nick} NickServ :end")


WHOIS = ("311 mynah NickServ ns bots.test * :Accounts", "312 mynah NickServ hub.test :Hub")
SERVICE = (*WHOIS, "313 mynah NickServ :is a Network Service")


@pytest.mark.parametrize(
    "whois",
    [
        WHOIS,
        (*WHOIS, "313 mynah NickServ :is an IRC operator"),
        (*WHOIS, "310 mynah NickServ :is available for help"),
        (*WHOIS, "301 mynah NickServ :is a Network Service"),
        ("311 mynah NickServ services services.example.org * :is a Network Service",),
    ],
)
def test_only_the_servers_word_makes_a_service(whois):
    with pytest.raises(Dropped, match="password was not sent"):
        looked_up(*whois)


def test_the_password_goes_to_the_services_own_server_in_the_form_that_they_take():
    assert looked_up(*SERVICE)[1] == ["PRIVMSG NickServ@hub.test :IDENTIFY secret"]
    assert looked_up(*SERVICE, account="birds")[1] == ["PRIVMSG NickServ@hub.test :IDENTIFY birds secret"]
    assert looked_up(*SERVICE, nick="mynah_", features="NETWORK=OFTC")[1][0].endswith(":IDENTIFY secret mynah")
    assert looked_up(*WHOIS, nickserv="NickServ!*@bots.test")[1] == ["PRIVMSG NickServ@hub.test :IDENTIFY secret"]


def test_where_servers_are_hidden_it_checks_again_before_using_the_bare_nick():
    irc, _ = looked_up(*SERVICE)
    assert irc.play("402 mynah hub.test :no such server") == ["WHOIS NickServ"]
    assert irc.play(*SERVICE, "318 mynah NickServ :end") == ["PRIVMSG NickServ :IDENTIFY secret"]
    irc, _ = looked_up(*SERVICE)
    irc.play("401 mynah NickServ@hub.test :no such nick")
    with pytest.raises(Dropped, match="password was not sent"):
        irc.play("311 mynah NickServ eve home * :Eve", "318 mynah NickServ :end")


def test_the_bare_nick_is_used_where_the_servers_name_is_ignored_or_says_nothing():
    irc, _ = looked_up(*SERVICE)
    assert irc.play(wait=7) == ["WHOIS NickServ"]
    assert irc.play(*SERVICE, "318 mynah NickServ :end")[0] == "PRIVMSG NickServ :IDENTIFY secret"
    assert looked_up(*(f":hub.test {line}" for line in SERVICE))[1] == ["PRIVMSG NickServ :IDENTIFY secret"]


@pytest.mark.parametrize(
    "proof",
    [
        "900 mynah mynah!m@h mynah :logged in",
        "330 mynah mynah mynah :is logged in as",
        "307 mynah mynah :is a registered nick",
        ":NickServ!ns@bots.test NOTICE mynah :You are successfully identified as \x02mynah\x02.",
    ],
)
def test_it_joins_once_the_server_or_the_service_says_that_it_is_logged_in(proof):
    irc, _ = looked_up(*SERVICE)
    assert irc.play(":eve!e@h NOTICE mynah :You are now identified", ":eve!e@h NOTICE mynah :Invalid password") == []
    assert irc.play(proof) == ["JOIN #lab"]


def test_a_refusal_in_any_language_is_final_but_silence_is_not():
    irc, _ = looked_up(*SERVICE)
    with pytest.raises(Refused, match="login as mynah failed"):
        irc.play(":NickServ!ns@bots.test NOTICE mynah :Falsches Passwort.", wait=16)
    irc, _ = looked_up(*SERVICE)
    with pytest.raises(Dropped, match="did not answer") as raised:
        irc.play(wait=16)
    assert not isinstance(raised.value, Refused)


def test_behind_a_bouncer_that_is_logged_in_no_password_is_sent():
    irc = Script({"P": "secret"}, **ACCOUNT)
    irc.play("001 mynah :hello", "376 mynah :end")
    assert irc.play("330 mynah mynah mynah :is logged in as", "318 mynah mynah :end") == ["JOIN #lab"]


@pytest.mark.parametrize("sasl", [True, False])
async def test_a_client_certificate_logs_it_in(tmp_path, visit, sasl, monkeypatch):
    with Inspircd(tmp_path, sasl=sasl) as server:
        known, unknown = str(tmp_path / "known.pem"), str(tmp_path / "unknown.pem")
        certificate(unknown)
        await register(server, visit, (f"CERT ADD {certificate(known)}", "Added"))
        await members_only(server, visit)
        secure = {"tls": True, "port": server.tls_port, "ca_file": server.ca_file, "account": "mynah"}
        assert await diagnose(server.settings(**secure, cert_file=known), {}) == []
        assert await diagnose(server.settings(**secure, cert_file=unknown, password_env="P"), {"P": PASSWORD}) == []
        monkeypatch.setattr("adapters.irc.nickserv.PATIENCE", 0.1)
        [problem] = await diagnose(server.settings(**secure, cert_file=unknown), {})
        assert "CERT ADD" in problem


def test_a_certificate_that_cannot_be_used_is_named(tmp_path):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=mynah"
    openssl(tmp_path, f"{request} -nodes -keyout key -out cert")
    openssl(tmp_path, f"{request} -passout pass:secret -keyout locked -out other")

    def attempt(cert, key=None):
        check(IrcSettings(HOST, cert_file=str(tmp_path / cert), key_file=key and str(tmp_path / key)), {})

    attempt("cert", "key")
    causes = {
        "cannot read": ["none"],
        "no PEM": ["cert"],
        "its own": ["other", "key"],
        "passphrase": ["other", "locked"],
    }
    for cause, files in causes.items():
        with pytest.raises(MynahError, match=cause):
            attempt(*files)


async def test_an_authority_from_a_plain_openssl_command_is_trusted_on_every_python(tmp_path, monkeypatch):
    def strict_context(make=ssl.create_default_context, **options):
        context = make(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT  # as from Python 3.13
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    server = Inspircd(tmp_path, services=False)
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    (tmp_path / "names").write_text(f"subjectAltName=IP:{HOST}")
    openssl(tmp_path, f"req -x509 {key} -subj /CN=authority -keyout ca.key -out ca.pem")
    openssl(tmp_path, f"req {key} -subj /CN=server -keyout key.pem -out request")
    openssl(tmp_path, "x509 -req -in request -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out cert.pem")
    with server:
        secure = {"tls": True, "port": server.tls_port}
        assert await diagnose(server.settings(**secure, ca_file=server.ca_file), {}) == []
        assert "not trusted" in (await diagnose(server.settings(**secure), {}))[0]


async def test_doctor_sees_that_services_may_take_the_nick(inspircd, visit):
    await register(inspircd, visit, ("SET ENFORCE ON", "ENFORCE"))
    assert any("the nick mynah is registered" in problem for problem in await diagnose(inspircd.settings(), {}))


async def test_it_says_that_services_took_its_nick(inspircd, start, visit, caplog):
    await register(inspircd, visit, ("SET ENFORCE ON", "ENFORCE"))
    bot = start(inspircd.settings())
    await until(lambda: "services took the nick mynah away, so the bot goes by Guest" in caplog.text)
    assert "set `account` and `password_env`" in bot.adapter.health().problems[0]


def test_it_never_asks_again_for_an_enforced_nick_but_does_after_a_collision():
    for new, sent in (("Guest1", []), ("001AAAAAB", ["NICK mynah"])):
        irc = Script().enter()
        assert irc.play(f":mynah!m@h NICK {new}") == []
        assert irc.play("PONG :alive", wait=121) == sent
        assert irc.play(":mynah!other@h QUIT :gone") == sent
        assert bool(problems(irc.session)) != bool(sent)


@pytest.mark.parametrize("blow", [":mynah!m@h NICK Guest1", "ERROR :Killed (NickServ (Nickname enforcement))"])
async def test_it_does_not_take_an_enforced_nick_by_reconnecting(start, eager, blow):
    async with scripted_server() as (settings, accept):
        start(settings)
        (await accept()).send(blow, "ERROR :closing")
        assert b"NICK mynah_" in (await accept("NOTICE * :hello")).lines
