"""The real `newsreel` command, as a process, in a home of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import gevent
from gevent.event import Event

from storage.database import Database
from storage.embedded import EmbeddedServer
from tests.harness import catalog_of, configuration, wait_until

PATIENCE_SECONDS = 120  # The first process may have to compile the kernels.
ROOT = Path(__file__).parent.parent


class Printer:
    """Something that prints. Its two streams are gathered, line by line, in `out` and `err`."""

    def __init__(self, out, err):
        self.out, self.err, self._printed = [], [], Event()
        streams = (out, self.out), (err, self.err)
        self._readers = [gevent.spawn(self._gather, stream, lines) for stream, lines in streams if stream]

    @property
    def text(self):
        return "\n".join(self.out)

    @property
    def has_ended(self):
        return all(reader.dead for reader in self._readers)

    def json(self):
        return json.loads(self.text)

    def events(self, name):
        logged = (json.loads(line) for line in self.err if line.startswith("{"))
        return [event for event in logged if event["event"] == name]

    def wait_until(self, condition):
        wait_until(lambda: condition() or self.has_ended, self._printed, PATIENCE_SECONDS)
        assert condition(), f"the process ended first: {self.err}"
        return condition()

    def wait_for_event(self, name):
        return self.wait_until(lambda: self.events(name))[0]

    def _gather(self, stream, lines):
        with stream, suppress(ConnectionResetError):
            for line in stream:
                lines.append(line.decode().rstrip("\n"))
                self._printed.set()
        self._printed.set()


class Process(Printer):
    def __init__(self, command, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._process = subprocess.Popen(command, **pipes, **options)
        self.pid = self._process.pid
        super().__init__(self._process.stdout, self._process.stderr)

    def wait(self, seconds=PATIENCE_SECONDS):
        """Returns the exit status."""
        status = self._process.wait(seconds)
        gevent.joinall(self._readers, seconds)
        return status

    def kill(self, number=signal.SIGKILL, seconds=PATIENCE_SECONDS):
        self._process.send_signal(number)
        return self.wait(seconds)


class Newsreel:
    """With no `url`, the home has an embedded database."""

    def __init__(self, home, server, url=None):
        self.home, self._server, self._url, self._processes = home, server, url, []
        home.mkdir(exist_ok=True)
        self.configure()

    def configure(self, server=None, **sections):
        values = configuration(
            server or self._server, **({"database": {"url": self._url}} if self._url else {}) | sections
        )
        (self.home / "config.toml").write_text("".join(f"{key} = {_toml(value)}\n" for key, value in values.items()))

    def start(self, *arguments, through=(), **environment):
        """`through` is a command that runs it, such as `ip netns exec`."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEWSREEL_")}
        environment = inherited | {"NEWSREEL_HOME": str(self.home)} | environment
        command = [*through, sys.executable, "-m", "ops", *map(str, arguments)]
        self._processes.append(Process(command, env=environment, cwd=ROOT))
        return self._processes[-1]

    def run(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        assert process.wait() == 0, process.err
        return process

    def fail(self, *arguments, **environment):
        """Returns the one line that the command must end with."""
        process = self.start(*arguments, **environment)
        assert (process.wait(), len(process.err), process.out) == (1, 1, []), process.err
        return process.err[0]

    def catalog(self):
        with self._database() as database:
            return catalog_of(database)

    def postmaster(self):
        """The embedded server's process id, if it claims to be running."""
        with suppress(FileNotFoundError):
            return int((self.home / "postgres/data/postmaster.pid").read_text().split()[0])

    def close(self):
        for process in self._processes:
            process.kill()
        if self.postmaster():
            with self._database():  # Adopts an orphan, and stops it.
                pass

    @contextmanager
    def _database(self):
        server = EmbeddedServer(self.home / "postgres")
        database = Database((lambda: self._url) if self._url else server.conninfo)
        try:
            if not self._url:
                server.ensure_running()
            yield database
        finally:
            database.close()
            server.leave()


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)
