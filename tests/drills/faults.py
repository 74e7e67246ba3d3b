"""The faults of the drills and the soaks. Each strikes in mid-work, heals what it broke, and says if it struck.

They need a `Stage`. Those in OUTSIDE touch only the provider and PostgreSQL, and so also work on any other daemon.
"""

import os
import signal
import socket
import tempfile
from contextlib import contextmanager, suppress

import gevent
import psutil
from gevent.event import Event

from ops.simulator.server import OVERVIEW, Fault
from tests.harness import wait_until

# A statement by which each kind of transaction is known.
COMMITS = {"batch": "lanes/advance", "answers": "probes/spend", "review": "reviews/take", "merge": "merges/move"}


def midway(stage, verbs=None):
    """Bring work, and return as the provider is about to answer a request for it."""
    verbs = verbs or stage.random.choice([OVERVIEW, "BODY"])
    gate = stage.provider.pause_at(verbs, after=stage.random.randrange(4))
    try:
        return stage.work_until(gate.reached.is_set)
    finally:
        gate.release.set()


def for_a_while(stage):
    gevent.sleep(stage.random.uniform(0.2, 2))


def provider_gone(stage, verbs=None):
    struck = midway(stage, verbs)
    with _down(stage.provider):
        for_a_while(stage)
    return struck


@contextmanager
def _down(provider):
    """Its port stays reserved. A process that is just being forked may hold the old listener for a moment."""

    def succeeds(action, *arguments):
        with suppress(OSError):
            action(*arguments)
            return True

    provider.go_down()
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        wait_until(lambda: succeeds(reservation.bind, (provider.host, provider.port)))
        yield
        provider.come_back()


def provider_refusing(stage, verbs=None, line=None):
    struck, provider = midway(stage, verbs), stage.provider
    provider.refuse(line or stage.random.choice(["400 Service temporarily unavailable", "502 Too many source IPs"]))
    with _down(provider):
        logins = provider.commands["AUTHINFO"]
    provider.wait_for(lambda: provider.commands["AUTHINFO"] > logins + 1, 60)
    for_a_while(stage)
    provider.refuse(None)
    return struck


def provider_stalling(stage, verbs=None):
    return _spoil_reply(stage, verbs, Fault.STALL)


def provider_cutting(stage, verbs=None):
    return _spoil_reply(stage, verbs, Fault.CLOSE)


def provider_garbling(stage):
    fault = stage.random.choice([Fault.UNFINISHED_STREAM, Fault.BAD_CHECKSUM, Fault.CUT_ROW])
    return _spoil_reply(stage, OVERVIEW, fault)


def _spoil_reply(stage, verbs, fault):
    verbs, after = verbs or stage.random.choice([OVERVIEW, "BODY"]), stage.random.randrange(4)
    stage.provider.inject(fault, verbs, after=after)
    gate = stage.provider.pause_at(verbs, after=after)
    gate.release.set()
    return stage.work_until(gate.reached.is_set)


def connections_dropped(stage):
    struck = midway(stage)
    stage.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
    )
    return struck


def backend_killed(stage):
    """PostgreSQL then ends all the others, and recovers from its log."""
    struck = midway(stage)
    with suppress(psutil.NoSuchProcess):
        next(child for child in _postmaster(stage).children() if "checkpointer" in "".join(child.cmdline())).kill()
    return struck


def postgres_killed(stage):
    struck = midway(stage)
    _postmaster(stage).kill()
    return struck


def _postmaster(stage):
    stage.sql("SELECT")  # It may still be coming back from an earlier fault.
    return psutil.Process(int((stage.home / "postgres/data/postmaster.pid").read_text().split()[0]))


def disk_full(stage, log=None):
    """A table that cannot grow is an error. With `log`, it is the log that cannot, and PostgreSQL goes down."""
    log = stage.random.choice([False, True]) if log is None else log
    if not stage.has_own_disk:
        return False

    def fill():
        for size in (1 << 24, 1 << 18, 1 << 12):
            with suppress(OSError):
                while True:
                    os.posix_fallocate(ballast.fileno(), ballast.seek(0, os.SEEK_END), size)

    with tempfile.TemporaryFile(dir=stage.home) as ballast:
        midway(stage, OVERVIEW)
        before = len(stage.events("actor_waiting"))
        fill()
        with gevent.Timeout(1, False):
            stage.sql("SELECT pg_switch_wal()" if log else "SELECT")
        struck = stage.work_until(lambda: fill() or stage.events("actor_waiting")[before:], more=False, seconds=10)
        for_a_while(stage)
    return struck


def actor_crashed(stage):
    return trap(stage, _some_kind(stage), "crash")


def actor_hung(stage):
    return trap(stage, _some_kind(stage), "hang")


def _some_kind(stage):
    """Those that take steps of work have more places to be struck in."""
    return stage.random.choice([kind for kind, steps in sorted(stage.kinds.items()) for _ in range(3 if steps else 1)])


def trap(stage, kind, *fates):
    """Actors of that kind meet these fates, one after the other."""
    daemon, steps = stage.random.choice(stage.daemons), stage.kinds[kind]
    due = len(daemon.events("sprung")) + len(fates)
    for fate in fates:
        daemon.order("trap", kind, fate, stage.random.randrange(steps // 8 + 1) if steps else None)
    return stage.work_until(lambda: len(daemon.events("sprung")) >= due)


def killed_before_commit(stage, commit=None):
    return _at_commit(stage, commit, committed=False, kill=True)


def killed_after_commit(stage, commit=None):
    return _at_commit(stage, commit, committed=True, kill=True)


def commit_lost(stage, commit=None):
    return _at_commit(stage, commit, committed=False, kill=False)


def acknowledgement_lost(stage, commit=None):
    return _at_commit(stage, commit, committed=True, kill=False)


def _at_commit(stage, commit, committed, kill):
    gate = stage.proxy.hold_commit(COMMITS[commit or stage.random.choice(list(COMMITS))], committed=committed)
    struck = stage.work_until(gate.reached.is_set)
    for daemon in list(stage.daemons) if kill else ():
        stage.replace(daemon, signal.SIGKILL)
    gate.release.set()
    return struck


def daemon_killed(stage):
    struck = midway(stage)
    stage.replace(stage.random.choice(stage.daemons), signal.SIGKILL)
    return struck


def daemon_stopped(stage):
    struck = midway(stage)
    stage.replace(stage.random.choice(stage.daemons), signal.SIGTERM)
    return struck


def daemon_paused(stage, verbs=None):
    """It wakes once its lease has run out, and another has done its work."""
    struck, paused = midway(stage, verbs), list(stage.daemons)
    stage.may_pass_limit = True  # It cannot close its connections.
    for daemon in paused:
        daemon.send_signal(signal.SIGSTOP)
    stage.add_daemon().order("begin")
    _wait_for_processes(stage, 1)
    stage.wait_until_idle()
    for daemon in paused:
        daemon.send_signal(signal.SIGCONT)
    _wait_for_processes(stage, len(stage.daemons))
    return struck


def _wait_for_processes(stage, count):
    wait_until(lambda: stage.sql("SELECT count(*) FROM live_processes") == [(count,)], Event(), seconds=60)


OUTSIDE = [
    provider_gone,
    provider_refusing,
    provider_stalling,
    provider_cutting,
    provider_garbling,
    connections_dropped,
    backend_killed,
    postgres_killed,
]
AT_COMMITS = [killed_before_commit, killed_after_commit, commit_lost, acknowledgement_lost]
IN_ACTORS = [actor_crashed, actor_hung]
OTHERS = [disk_full, daemon_killed, daemon_stopped]
