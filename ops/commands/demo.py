"""`demo`: the real daemon, a simulated provider, and a home that is thrown away."""

import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import gevent

from ops import config, runtime, terminal
from ops.commands.catalog import entry_row
from ops.simulator.feeds import announcing
from ops.simulator.live import keep_posting
from ops.simulator.server import Dialect, Provider
from ops.simulator.spots import keep_spotting
from ops.site import opened
from ops.tree import Tree
from ops.web.server import listening
from storage.catalog import Catalog, Query
from storage.database import DatabaseOutage

GROUPS = [f"alt.binaries.example.{name}" for name in ("tv", "movies", "sounds", "books", "pictures")]
SHOWN = 12


def demo() -> None:
    runtime.prepare()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="newsreel-demo-")))
        home.chmod(0o711)
        provider = stack.enter_context(Provider(dialect=Dialect.GZIP_TERMINATOR, latency=0.02))
        stack.callback(gevent.spawn(keep_posting, provider, GROUPS).kill)
        stack.callback(gevent.spawn(keep_spotting, provider, GROUPS).kill)
        _write_config(home, provider, stack.enter_context(announcing(provider, GROUPS[0])))
        # Without the environment, which may name a real catalog.
        site = stack.enter_context(opened(home, config.load(home, {})))
        web = stack.enter_context(listening(site))
        tree = stack.enter_context(Tree(site, ("index", "probe", "spots", "feeds"), [web.child]).running())
        terminal.say("newsreel is indexing a simulated provider. Ctrl-C ends the demo and deletes its data.")
        key = config.api_key(home, site.config)
        terminal.table(
            [
                ("  Open", f"{web.url}/?apikey={key}"),
                ("  API key", key),
                ("  Newznab", f"{web.url}/api?t=search&apikey={key}"),
                ("  Metrics", f"{web.url}/metrics"),
                ("  Commands", f"NEWSREEL_HOME={home} newsreel status"),
            ]
        )
        terminal.say()
        _show_arrivals(tree)


def _write_config(home: Path, provider: Provider, feed: str) -> None:
    listen = "127.0.0.1:0"
    with suppress(OSError), socket.create_server(config.Web().address):
        listen = config.Web().listen
    (home / "config.toml").touch(0o600)
    (home / "config.toml").write_text(
        f'[[providers]]\nhost = "127.0.0.1"\nport = {provider.port}\ntls = false\n'
        f'username = "reader"\npassword = "secret"\n[index]\ngroups = {GROUPS}\n[web]\nlisten = "{listen}"\n'
        f'[spots]\nenabled = true\n[feeds]\nurls = ["{feed}"]\ninterval = "10s"\n'
    )


def _show_arrivals(tree: Tree) -> None:
    shown: set[int] = set()
    while True:
        tree.watch(1)
        with suppress(DatabaseOutage):
            newest = Catalog(tree.site.database).search(Query(limit=SHOWN))
            for entry in reversed(newest):
                if entry.id not in shown:
                    release, posted, size, title = entry_row(entry)
                    note = "" if entry.label == entry.title else f"  (hidden; named by its {entry.named_by})"
                    terminal.say(f"{release}  {posted}  {size:>8}  {title}{note}")
            shown = {entry.id for entry in newest}
