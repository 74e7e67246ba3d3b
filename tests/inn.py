"""A private INN on loopback: a real news server for end-to-end tests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import trustme

from ops.simulator.posts import head_of

PROGRAMS = Path("/usr/lib/news/bin")
HOST = "127.0.0.1"
PATIENCE_SECONDS = 30
AS_NEWS = {"user": "news", "group": "news", "extra_groups": []}


def _obstacle():
    if not (PROGRAMS / "innd").exists():
        return "INN is not installed (Debian's inn2)"
    if os.geteuid() != 0:
        return "not root: INN must be started as the user news"
    return ""


requires_inn = pytest.mark.skipif(bool(_obstacle()), reason=_obstacle())


class Inn:
    """Serves readers on `port` and, over TLS that `ca_file` vouches for, on `tls_port`."""

    host = HOST
    username = "reader"
    password = "secret"

    def __enter__(self):
        with ExitStack() as stack:
            # Not pytest's tmp_path: only its owner can reach that.
            self._home = Path(tempfile.mkdtemp(prefix="inn-"))
            stack.callback(shutil.rmtree, self._home)
            self.port, self.tls_port, self._feed_port = free_ports(3)
            self.ca_file = self._home / "ca.pem"
            self._environment = {"PATH": os.defpath, "INNCONF": str(self._home / "inn.conf")}
            self._groups = set()
            self._furnish()
            reader = ["nnrpd", "-D", "-f", "-n", "-4", HOST, "-p"]
            stack.enter_context(self._daemon(self._feed_port, "innd", "-f", "-u", "-N"))
            stack.enter_context(self._daemon(self.port, *reader, str(self.port)))
            stack.enter_context(self._daemon(self.tls_port, *reader, str(self.tls_port), "-S"))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def add_group(self, name):
        if name not in self._groups:
            self._run("ctlinnd", "-t", str(PATIENCE_SECONDS), "newgroup", name)
            self._groups.add(name)

    def post(self, articles):
        """Feed simulator articles in, and return once readers see them. One without a body gets a line of text."""
        newest = {}
        with _connect(self._feed_port) as feed:
            for article in articles:
                for group in article.groups:
                    self.add_group(group)
                    newest[group] = article.message_id
                _ask(feed, f"IHAVE <{article.message_id}>".encode(), expect=335)
                _ask(feed, _wire_format(article), expect=235)
        _poll(lambda: self._readers_see(newest), "readers do not see the new articles")

    def _readers_see(self, newest):
        with _connect(self.port) as reader:
            _ask(reader, f"AUTHINFO USER {self.username}".encode(), expect=381)
            _ask(reader, f"AUTHINFO PASS {self.password}".encode(), expect=281)
            for group, message_id in newest.items():
                high = _ask(reader, f"GROUP {group}".encode(), expect=211).split()[3]
                if message_id.encode() not in _ask(reader, b"STAT " + high):
                    return False
        return True

    def _furnish(self):
        authority = trustme.CA()
        certificate = authority.issue_cert(HOST, "localhost")
        authority.cert_pem.write_to_path(self.ca_file)
        certificate.cert_chain_pems[0].write_to_path(self._home / "server.pem")
        certificate.private_key_pem.write_to_path(self._home / "server.key")
        (self._home / "server.key").chmod(0o600)  # nnrpd refuses a key that others can read.
        for name, text in self._files().items():
            (self._home / name).write_text(text)
        for folder in ("articles", "incoming", "outgoing", "overview"):
            (self._home / folder).mkdir()
        for path in (self._home, *self._home.iterdir()):
            shutil.chown(path, "news", "news")
        self._run("makedbz", "-i", "-o", "-s", "100000")

    def _files(self):
        home = self._home
        folders = ("news", "etc", "db", "run", "log", "tmp", "spool", "filter", "http")
        settings = {f"path{folder}": home for folder in folders} | {
            "pathbin": PROGRAMS,
            "pathhost": "inn.example.com",
            "domain": "example.com",
            "mta": '"/bin/false %s"',
            "bindaddress": HOST,
            "port": self._feed_port,
            "tlscapath": home,
            "tlscertfile": home / "server.pem",
            "tlskeyfile": home / "server.key",
            "hismethod": "hisv6",
            "ovmethod": "tradindexed",
            "artcutoff": 0,  # Take articles of any age,
            "maxartsize": 0,  # and of any size.
            "icdsynccount": 1,  # Show each to readers at once,
            "nnrpdloadlimit": 0,  # however busy the machine is.
        }
        hashed = subprocess.check_output(["openssl", "passwd", "-5", self.password], text=True)
        return {
            "inn.conf": "".join(f"{key}: {value}\n" for key, value in settings.items()),
            "readers.conf": f'auth tests {{\nauth: "ckpasswd -f {home}/logins"\n}}\n'
            f'access tests {{\nusers: {self.username}\nread: "*,!control*,!junk"\n}}\n',
            "logins": f"{self.username}:{hashed}",
            "incoming.conf": f"peer tests {{\nhostname: {HOST}\n}}\n",
            "storage.conf": "method timehash {\nclass: 1\nnewsgroups: *\n}\n",
            "newsfeeds": "ME:::\n",
            # innd does not start without these three.
            "active": "".join(f"{name} {0:010} {1:010} n\n" for name in ("control", "control.cancel", "junk")),
            "history": "",
        }

    def _run(self, program, *arguments):
        subprocess.run([PROGRAMS / program, *arguments], env=self._environment, cwd=self._home, check=True, **AS_NEWS)

    @contextmanager
    def _daemon(self, port, program, *arguments):
        command = [PROGRAMS / program, *arguments]
        process = subprocess.Popen(
            command, env=self._environment, cwd=self._home, stdin=subprocess.DEVNULL, start_new_session=True, **AS_NEWS
        )
        try:
            _poll(lambda: process.poll() is not None or _is_listening(port), f"{program} does not listen")
            assert process.poll() is None, f"{program} exited with status {process.returncode}"
            yield
        finally:
            # The whole group, since nnrpd forks for each reader. Nothing that they hold is worth a clean stop.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _wire_format(article):
    body = article.body() if article.body else b"Nothing to see.\r\n"
    return b"%b\r\n%b." % (head_of(article), body)


@contextmanager
def _connect(port):
    with socket.create_connection((HOST, port), PATIENCE_SECONDS) as client, client.makefile("rwb") as stream:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        stream.readline()
        yield stream


def _ask(stream, text, expect=""):
    stream.write(text + b"\r\n")
    stream.flush()
    status = stream.readline()
    assert status.startswith(str(expect).encode()), f"INN answered {status!r} to {text[:200]!r}"
    return status


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def _poll(condition, complaint):
    """INN announces nothing, so there is no event to wait for."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, complaint
        time.sleep(0.02)
