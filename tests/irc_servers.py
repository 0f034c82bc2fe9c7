"""Real IRC servers on loopback. Import a fixture by name into a test module or a conftest.py to use it."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme

from adapters.irc.settings import IrcSettings

HOST = "127.0.0.1"
IRCV3 = (
    "cap botmode chanhistory ircv3 ircv3_accounttag ircv3_servertime ircv3_msgid ircv3_ctctags ircv3_batch "
    "ircv3_chghost namesx"
)
NO_LIMITS = 'threshold="100000" commandrate="100000000" recvq="1048576" hardsendq="16777216"'
DEBIAN_LIMITS = 'threshold="10" recvq="8192" softsendq="8192" hardsendq="262144"'
"""InspIRCd's flood limits in the inspircd.conf that Debian ships."""
ATHEME = (
    "protocol/inspircd backend/opensex crypto/pbkdf2v2 nickserv/main nickserv/register nickserv/identify "
    "nickserv/logout nickserv/cert nickserv/set_core nickserv/enforce saslserv/main saslserv/plain saslserv/external"
)


def find_program(name):
    """The program's path. Without it the test is skipped, except in CI, where that would hide a hole."""
    folders = [sysconfig.get_path("scripts"), os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"]
    path = shutil.which(name, path=os.pathsep.join(folders))
    if path is None:
        stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        stop(f"{name} is not installed (miniircd comes from PyPI, and .ci/run installs the other IRC servers)")
    return path


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """Runs inside `with`. It can be stopped and started again on the same port."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.port = free_port()
        self._running = ExitStack()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._running.close()

    def settings(self, **changes):
        """What a bot needs to join #lab here, without TLS and with next to no flood control."""
        usual = {"host": HOST, "port": self.port, "tls": False, "channels": ("#lab",), "lines_per_second": 1000}
        return IrcSettings(**usual | changes)

    def _launch(self, *command, **options):
        with (self.folder / "output.log").open("ab") as output:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
        self._running.callback(process.wait)
        self._running.callback(process.kill)

    def _write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def _wait(self, capability=None):
        """Wait until the port takes connections and, if one is named, the server offers that capability."""
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            try:
                with socket.create_connection((HOST, self.port), timeout=2) as probe:
                    if capability is None:
                        return
                    probe.sendall(b"CAP LS 302\r\n")
                    if capability in probe.recv(4096):
                        return
            except OSError:
                pass
            time.sleep(0.05)
        raise TimeoutError("The server did not start:\n" + (self.folder / "output.log").read_text(errors="replace"))


class Miniircd(Server):
    """The bare protocol: no capabilities, accounts or channel operators."""

    def __init__(self, folder, password=None):
        super().__init__(folder)
        self._password = password

    def start(self):
        options = ["--password", self._password] if self._password else []
        if hasattr(os, "getuid") and os.getuid() == 0:
            options += ["--setuid", "root"]
        self._launch(sys.executable, find_program("miniircd"), "--listen", HOST, "--ports", str(self.port), *options)
        self._wait()


class Ngircd(Server):
    """Has channel operators, folds ASCII letters only, and takes a lone CR for the end of a line."""

    def start(self):
        config = f"""
            [Global]
            Name = irc.test
            Info = test
            Listen = {HOST}
            Ports = {self.port}
            MotdPhrase = hello
            [Limits]
            MaxConnectionsIP = 0
            MaxJoins = 0
            MaxNickLength = 20
            MaxPenaltyTime = 0
            [Options]
            DNS = no
            Ident = no
            PAM = no
        """
        self._launch(find_program("ngircd"), "-n", "-f", self._write("ngircd.conf", config))
        self._wait()


class Ircu(Server):
    """Undernet's server, with its usual flood limits. It has WHOX, and no capabilities or services."""

    def start(self):
        # It will not run as root, and another user cannot enter pytest's folders.
        home = Path(self._running.enter_context(tempfile.TemporaryDirectory()))
        (home / "ircd.conf").write_text(f"""
            General {{ name = "irc.test"; description = "test"; numeric = 1; }};
            Class {{ name = "all"; pingfreq = 90; sendq = 160000; maxlinks = 100; }};
            Client {{ ip = "*@*"; class = "all"; }};
            Port {{ vhost = "{HOST}"; port = {self.port}; }};
            features {{ "NODNS" = "TRUE"; "NOIDENT" = "TRUE"; "IPCHECK_CLONE_LIMIT" = "99"; "PPATH" = "{home}/pid"; }};
        """)
        owner = {"user": "nobody", "group": "nogroup"} if os.getuid() == 0 else {}
        if owner:
            shutil.chown(home, **owner)
        self._launch(find_program("ircd-ircu"), "-n", "-d", home, "-f", home / "ircd.conf", **owner)
        self._wait()


class Inspircd(Server):
    """IRCv3, history replay and TLS (`tls_port`, `ca_file`). With `services`, Atheme adds accounts and SASL."""

    def __init__(self, folder, services=True, modules=IRCV3, extra="", *, sasl=True, limits=NO_LIMITS):
        super().__init__(folder)
        self._sasl, self._limits = sasl, limits
        self._services, self._modules, self._extra = services, modules, extra
        self.tls_port, self._link_port = free_port(), free_port()
        self.ca_file = str(self.folder / "ca.pem")
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        certificate = authority.issue_cert(HOST)
        certificate.cert_chain_pems[0].write_to_path(self.folder / "cert.pem")
        certificate.private_key_pem.write_to_path(self.folder / "key.pem")

    def start(self):
        folder = self.folder
        modules = f"{self._modules} ssl_gnutls sslinfo"
        if self._services:
            modules += " services_account spanningtree" + " sasl" * self._sasl
        config = f"""
            <server name="irc.test" description="test" network="Test" id="001">
            <path runtimedir="{folder}" datadir="{folder}" logdir="{folder}"><pid file="{folder}/inspircd.pid">
            <dns server="{HOST}" timeout="1">
            <bind address="{HOST}" port="{self.port}" type="clients">
            <bind address="{HOST}" port="{self.tls_port}" type="clients" sslprofile="tls">
            <bind address="{HOST}" port="{self._link_port}" type="servers">
            <sslprofile name="tls" provider="gnutls" certfile="{folder}/cert.pem" keyfile="{folder}/key.pem"
                requestclientcert="yes" hash="sha256">
            <connect allow="*" resolvehostnames="no" localmax="999" globalmax="999" maxchans="99" {self._limits}>
            <link name="services.test" ipaddr="{HOST}" port="{self._link_port}" allowmask="{HOST}"
                sendpass="x" recvpass="x">
            <uline server="services.test"><sasl target="services.test" requiressl="no">
            {"".join(f'<module name="{module}">' for module in modules.split())}
            {self._extra}
        """
        path = self._write("inspircd.conf", config)
        self._launch(find_program("inspircd"), "--nofork", "--runasroot", "--config", path)
        self._wait()
        if self._services:
            self._start_services()

    def _start_services(self):
        folder = self.folder
        config = f"""
            {"".join(f'loadmodule "modules/{module}";' for module in ATHEME.split())}
            serverinfo {{
                name = "services.test"; desc = "test"; numeric = "00A"; netname = "Test"; recontime = 1;
                adminname = "test"; adminemail = "test@example.org"; auth = none; maxusers = 999; maxlogins = 99;
            }};
            uplink "irc.test" {{ host = "{HOST}"; port = {self._link_port}; password = "x"; }};
            nickserv {{ nick = "NickServ"; user = "NickServ"; host = "services.test"; real = "Accounts";
                enforce_delay = 1; }};
            saslserv {{ nick = "SaslServ"; user = "SaslServ"; host = "services.test"; real = "SASL"; }};
        """
        files = ["-c", self._write("atheme.conf", config), "-D", folder, "-l", folder / "atheme.log"]
        (folder / "atheme.pid").unlink(missing_ok=True)
        self._launch(find_program("atheme-services"), "-n", *files, "-p", folder / "atheme.pid")
        if self._sasl:
            self._wait(b"sasl")
        else:
            self._wait_for_log("atheme.log", "finished synching")

    def _wait_for_log(self, name, words):
        path, deadline = self.folder / name, time.monotonic() + 30
        while not (path.exists() and words in path.read_text(errors="replace")):
            assert time.monotonic() < deadline, f"{name} never said {words!r}"
            time.sleep(0.05)


@pytest.fixture
def miniircd(tmp_path_factory):
    with Miniircd(tmp_path_factory.mktemp("miniircd")) as server:
        yield server


@pytest.fixture
def ngircd(tmp_path_factory):
    with Ngircd(tmp_path_factory.mktemp("ngircd")) as server:
        yield server


@pytest.fixture
def inspircd(tmp_path_factory):
    with Inspircd(tmp_path_factory.mktemp("inspircd")) as server:
        yield server
