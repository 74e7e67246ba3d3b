"""What the benchmarks share: a throw-away site, helper processes, and meters."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from gevent import socket

from ops import config, logs, runtime
from ops.site import Site, opened
from storage.groups import Groups

_NEWSREEL = (sys.executable, "-m", "ops")

# With their indexes. The unlogged ones hold only what is in flight.
TABLE_BYTES = """sum(pg_total_relation_size(oid)) FROM pg_class
                 WHERE relkind = 'r' AND relpersistence = 'p' AND relnamespace = 'public'::regnamespace"""


@contextmanager
def scratch_site(toml: str = "") -> Iterator[Site]:
    logs.configure(verbose=False)
    runtime.prepare()
    with tempfile.TemporaryDirectory(prefix="newsreel-bench-") as folder:
        home = Path(folder)
        home.chmod(0o711)
        (home / "config.toml").write_text(toml)
        with opened(home, config.load(home, {})) as site:
            yield site


def provider_toml(port: int, connections: int, groups: str) -> str:
    return (
        f'[[providers]]\nhost = "127.0.0.1"\nport = {port}\ntls = false\nusername = "reader"\npassword = "secret"\n'
        f'connections = {connections}\ndaily_probe_gb = 1e6\n[index]\ngroups = ["{groups}"]\nhistory = "all"\n'
    )


@contextmanager
def helper(work: Callable[[Connection], None]) -> Iterator[Connection]:
    """The other side runs in a process of its own, so that its CPU time and memory are not counted."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    for end in (ours, theirs):  # gevent's sockets do not block.
        os.set_blocking(end.fileno(), True)
    process = context.Process(target=work, args=(theirs,), daemon=True)
    process.start()
    try:
        yield ours
    finally:
        process.kill()
        process.join()


def receive(pipe: Connection) -> Any:
    socket.wait_read(pipe.fileno())
    return pipe.recv()


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # With PostgreSQL's.

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} of CPU)"


def command(site: Site, *arguments: str | Path) -> Cost:
    def cpu_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + database_cpu_seconds(site)

    began, cpu_before = time.monotonic(), cpu_seconds()
    subprocess.run([*_NEWSREEL, *arguments], env=_environment(site), check=True, capture_output=True)
    return Cost(time.monotonic() - began, cpu_seconds() - cpu_before)


@contextmanager
def daemon(site: Site) -> Iterator[psutil.Process]:
    with subprocess.Popen([*_NEWSREEL, "run"], env=_environment(site), stderr=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def _environment(site: Site) -> dict[str, str]:
    """Without the user's settings, which may name a real catalog."""
    kept = {name: value for name, value in os.environ.items() if not name.upper().startswith("NEWSREEL_")}
    return kept | {"NEWSREEL_HOME": str(site.home)}


def headers_read(site: Site) -> int:
    return sum(group.tally.get("headers", 0) for group in Groups(site.database).progress())


def own_cpu_seconds() -> float:
    return sum(psutil.Process().cpu_times()[:2])


def database_cpu_seconds(site: Site) -> float:
    server = psutil.Process(int((site.home / "postgres/data/postmaster.pid").read_text().split()[0]))
    seconds = sum(server.cpu_times()[:4])
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:2])
    return float(seconds)


def resident_megabytes() -> float:
    return float(psutil.Process().memory_info().rss / 2**20)


def value(site: Site, query: str) -> Any:
    with site.database.session() as session:
        cursor = session.connection.execute(query.encode())
        return next(iter(cursor.fetchall()))[0] if cursor.description else None
