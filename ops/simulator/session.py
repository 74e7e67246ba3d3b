"""One client's socket. Reading runs apart from replying, so that arrivals and a close are noticed at once."""

import time
from contextlib import suppress
from socket import socket
from typing import NamedTuple

import gevent
from gevent.event import Event
from gevent.queue import Empty, Queue

from ops.simulator.account import Account
from ops.simulator.commands import Conversation, Habits
from ops.simulator.mishaps import Mishaps
from ops.simulator.replies import Fault, Reply, encode

_LINE_MAX_BYTES = 512  # RFC 3977 section 3.1.
_PIPELINE_MAX_COMMANDS = 1024


class _Command(NamedTuple):
    verb: str
    argument: str
    arrived: float


class Session:
    def __init__(
        self, client: socket, conversation: Conversation, account: Account, mishaps: Mishaps, habits: Habits
    ) -> None:
        self._client = client
        self._conversation = conversation
        self._account = account
        self._mishaps = mishaps
        self._habits = habits
        self._commands: Queue[_Command] = Queue(_PIPELINE_MAX_COMMANDS)

    def run(self) -> None:
        """Returns when either side has ended the connection."""
        halves = [gevent.spawn(self._read), gevent.spawn(self._reply)]
        try:
            gevent.joinall(halves, count=1)
        finally:
            gevent.killall(halves)
            self._conversation.leave()

    def _read(self) -> None:
        with suppress(OSError), self._client.makefile("rb") as lines:
            while (line := lines.readline(_LINE_MAX_BYTES)).endswith(b"\n"):
                word, _, argument = line.decode(errors="replace").rstrip("\r\n").partition(" ")
                verb = word.upper()
                self._account.commands[verb] += 1
                if verb == "QUIT":
                    self._conversation.leave()
                self._account.notify()
                self._commands.put(_Command(verb, argument, time.monotonic()))
        self._conversation.leave()

    def _reply(self) -> None:
        with suppress(OSError, Empty):
            greeting = self._conversation.greet()
            self._account.notify()
            self._client.sendall(encode(greeting))
            staying = greeting.status.startswith("200")
            while staying:
                staying = self._serve(self._commands.get(timeout=self._habits.idle_timeout))

    def _serve(self, command: _Command) -> bool:
        """Returns whether the connection stays open."""
        _sleep_until(command.arrived + self._habits.latency)
        began = time.monotonic()
        reply = self._conversation.answer(command.verb, command.argument)
        fault = self._mishaps.take_fault(command.verb, reply)
        self._account.notify()
        if gate := self._mishaps.take_gate(command.verb):
            gate.reached.set()
            gate.release.wait()
        self._send(reply, fault, began)
        if fault is Fault.STALL:
            Event().wait()
        while fault is Fault.ENDLESS_LINE:
            self._client.sendall(b"x" * 65_536)
            gevent.sleep(0)  # A client that keeps up would otherwise never make us yield.
        return command.verb != "QUIT" and fault is not Fault.CLOSE

    def _send(self, reply: Reply, fault: Fault | None, began: float) -> None:
        rate = self._habits.headers_per_second
        due = began + (reply.headers / rate if rate else 0)
        data = gevent.get_hub().threadpool.apply(encode, (reply, fault)) if reply.compressed else encode(reply, fault)
        _sleep_until(due)
        self._client.sendall(data)


def _sleep_until(moment: float) -> None:
    if (seconds := moment - time.monotonic()) > 0:
        gevent.sleep(seconds)
