"""Daemons for the drills: real processes, forked from one that has loaded everything, so that each costs little.

A daemon's socket brings it orders, takes its log, and ends it by closing.
"""

from gevent import monkey

monkey.patch_all()

# ruff: noqa: E402
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import gevent
import gevent.socket
import msgspec
import structlog
from gevent.event import Event

from ops import logs, runtime
from ops.cli import ROLES
from ops.config import Config
from ops.site import opened
from ops.tree import Tree
from ops.web.server import listening
from storage.database import Database
from tests.command import PATIENCE_SECONDS, ROOT, Printer, Process
from tests.drills.traps import Traps

log = structlog.get_logger()


class Daemon(Printer):
    """It waits for the order to `begin`."""

    def __init__(self, hatchery, home, config, url):
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(hatchery)
        super().__init__(None, self._socket.makefile("rb"))
        self.order(str(home), config, url)
        self.pid = self.wait_for_event("hatched")["pid"]

    def order(self, *words):
        self._socket.sendall(json.dumps(words).encode() + b"\n")

    def send_signal(self, number):
        with suppress(ProcessLookupError):
            if not self.has_ended:
                os.kill(self.pid, number)

    def kill(self, number=signal.SIGKILL):
        self.send_signal(number)
        gevent.joinall(self._readers, PATIENCE_SECONDS)
        assert self.has_ended, "the daemon does not end"
        self._socket.close()


@contextmanager
def running():
    """Yields the address at which daemons are hatched."""
    with tempfile.TemporaryDirectory() as folder:
        process = Process([sys.executable, "-m", __name__, f"{folder}/socket"], cwd=ROOT)
        try:
            process.wait_for_event("ready")
            yield f"{folder}/socket"
        finally:
            process.kill()


def _hatch(address):
    logs.configure(verbose=True)
    import_module("protocol.bodies.sevenzip")
    runtime.prepare()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        log.info("ready")
        while True:
            with listener.accept()[0] as connection:
                if not os.fork():
                    listener.close()
                    os.set_blocking(connection.fileno(), True)
                    for stream in (sys.stdout, sys.stderr):
                        os.dup2(connection.fileno(), stream.fileno())
                    try:
                        _live(_orders(connection.fileno()))
                    except KeyboardInterrupt:
                        log.info("ended")
                    except BaseException:
                        log.error("failed", cause=traceback.format_exc())
                    os._exit(0)


def _orders(descriptor):
    """It blocks, as a standard stream must, so it is read only when there is something."""
    rest = b""
    while True:
        gevent.socket.wait_read(descriptor)
        if not (data := os.read(descriptor, 1 << 16)):
            return
        *lines, rest = (rest + data).split(b"\n")
        yield from map(json.loads, lines)


def _live(orders):
    (home, config, url), traps, begun = next(orders), Traps(), Event()
    log.info("hatched", pid=os.getpid())

    def obey():
        actions = {"begin": begun.set, "trap": traps.set, "count": lambda: log.info("steps", kinds=traps.steps)}
        with suppress(ConnectionError):
            for order, *arguments in orders:
                actions[order](*arguments)
        os.kill(os.getpid(), signal.SIGTERM)

    gevent.spawn(obey)
    begun.wait()
    with opened(Path(home), msgspec.convert(config, Config)) as site:
        site = replace(site, database=Database(lambda: url))
        with listening(site) as web:
            tree = _in_small_steps(Tree(site, ROLES, [web.child]))
            with tree.running():
                tree.watch()


def _in_small_steps(tree):
    tree.prefetch.chunk_articles = 150
    tree.plan_settings = replace(tree.plan_settings, poll_seconds=0.5)
    tree.desk = replace(tree.desk, settings=replace(tree.desk.settings, batch_articles=300))
    return tree


if __name__ == "__main__":
    _hatch(sys.argv[1])
