"""Network namespaces in a star: the provider and the database in the hub, and a link to each from every machine."""

import ctypes
import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

SERVICES = {"provider": "192.0.2.1", "database": "192.0.2.2"}


class Network:
    """Nothing is added to the namespace of the tests themselves."""

    def __init__(self):
        self._prefix, self._made = f"newsreel-{secrets.token_hex(4)}", []

    def __enter__(self):
        try:
            if not shutil.which("ip"):
                pytest.skip("iproute2 is not installed")
            self._add("hub")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces are not permitted: {error.stderr.strip()}")
        return self

    def __exit__(self, *_):
        for name in self._made:
            _ip("netns", "delete", name)

    def add_machine(self, name):
        """Returns the command through which a program runs there."""
        self._add(name)
        for number, (service, address) in enumerate(SERVICES.items()):
            link, net = f"{name}-{service[0]}", f"10.{len(self._made)}.{number}"
            self._in("hub", f"link add {link} type veth peer name {service} netns {self._prefix}-{name}")
            for end, device, host in (("hub", link, 1), (name, service, 2)):
                self._in(end, f"address add {net}.{host}/24 dev {device}")
                self._in(end, f"link set {device} up")
            self._in(name, f"route add {address} via {net}.1")
        return "ip", "netns", "exec", f"{self._prefix}-{name}"

    def set_link(self, machine, service, state):
        """At the hub's end, so that the machine's packets vanish without a word."""
        self._in("hub", f"link set {machine}-{service[0]} {state}")

    @contextmanager
    def in_hub(self):
        """Sockets that are made meanwhile stay there."""
        for address in SERVICES.values():
            self._in("hub", f"address replace {address} dev lo")
        with Path("/proc/thread-self/ns/net").open() as own, Path(f"/run/netns/{self._prefix}-hub").open() as hub:
            _enter(hub)
            try:
                yield
            finally:
                _enter(own)

    def _add(self, name):
        _ip("netns", "add", f"{self._prefix}-{name}")
        self._made.append(f"{self._prefix}-{name}")
        self._in(name, "link set lo up")

    def _in(self, name, command):
        _ip("-netns", f"{self._prefix}-{name}", *command.split())


def _ip(*arguments):
    subprocess.run(["ip", *arguments], check=True, capture_output=True, text=True)


def _enter(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
        raise OSError(os.strerror(ctypes.get_errno()))
