"""The real tree of actors in this process, against a simulated provider and a real PostgreSQL."""

import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
from gevent.event import Event

from ops.commands.daemon import catch_up
from ops.config import Config
from ops.simulator.posts import GROUP
from ops.site import Site
from ops.tree import Tree
from protocol.entry import State
from protocol.segments import articles_of
from storage.catalog import Catalog
from storage.database import Database
from storage.groups import Groups

PATIENCE_SECONDS = 30


class Summary(NamedTuple):
    """A release without its id."""

    title: str
    state: str
    files: tuple  # Each a name and its message-ids.

    @property
    def message_ids(self):
        return sorted(message_id for _, ids in self.files for message_id in ids)


def catalog_of(database):
    def described(file):
        return file.head.name, tuple(message_id.decode() for message_id in articles_of(file)[1])

    releases = Catalog(database).everything(list(State))
    return sorted(Summary(entry.label, str(entry.state), tuple(map(described, files))) for entry, files in releases)


def post(server, uploads):
    server.post(article for upload in uploads for article in upload.articles)


def message_ids(*uploads):
    return sorted(article.message_id for upload in uploads for article in upload.articles)


def assert_holds(catalog, uploads):
    """One release for each upload, with all of its articles, and nothing else."""
    assert sorted(release.message_ids for release in catalog) == sorted(map(message_ids, uploads))


def wait_until(condition, event=None, seconds=PATIENCE_SECONDS):
    """Returns the condition's first true value. It is tried at each event, and now and then for what has none."""
    deadline, pause, event = time.monotonic() + seconds, 0.25 if event else 0.02, event or Event()
    while True:
        event.clear()
        if value := condition():
            return value
        assert time.monotonic() < deadline, f"it did not happen within {seconds} s"
        event.wait(pause)


def configuration(server, *, provider=None, **sections):
    """The values of a config.toml. Each keyword is a section, laid over the tests' defaults."""
    login = {"host": server.host, "port": server.port, "username": "reader", "password": "secret"}
    defaults = {
        "index": {"groups": [GROUP], "history": "all"},
        "probe": {"enabled": False},
        "disk": {"floor_gb": 0},
        "web": {"listen": "127.0.0.1:0"},
    }
    values = {"providers": [login | {"tls": False, "connections": 4} | (provider or {})]} | defaults
    return values | {name: defaults[name] | keys if name in defaults else keys for name, keys in sections.items()}


@dataclass(frozen=True)
class Sizes:
    """Small, so that a few thousand articles cross every kind of boundary."""

    chunk: int = 200
    batch: int = 500
    block: int = 100_000
    poll_seconds: float = 0.2


class _Listener:
    """Passes for an actor at a bell."""

    def __init__(self, event):
        self.wake, self.actor_stopped = event.set, Event()


class Indexer:
    """One home and its catalog. Keyword arguments are those of `configuration`, `server` included."""

    def __init__(self, home, url, server):
        self.home, self.url, self.server = home, url, server
        self.database = Database(lambda: url)
        self._shelved = Event()

    def site(self, server=None, **sections):
        config = msgspec.convert(configuration(server or self.server, **sections), Config)
        return Site(self.home, config, self.database, None)

    def tree(self, roles=("index", "probe"), sizes=None, **sections):
        tree, sizes = Tree(self.site(**sections), roles), sizes or Sizes()
        tree.prefetch.chunk_articles = sizes.chunk
        blocks = {"first_block": sizes.block, "largest_block": sizes.block}
        tree.plan_settings = replace(tree.plan_settings, poll_seconds=sizes.poll_seconds, **blocks)
        tree.desk = replace(tree.desk, settings=replace(tree.desk.settings, batch_articles=sizes.batch))
        tree.desk.shelved.listen(_Listener(self._shelved))
        return tree

    @contextmanager
    def running(self, **options):
        with self.tree(**options).running() as tree:
            yield tree
            tree.watch(0)

    def sync(self, **options):
        catch_up(self.tree(**options))
        return self.catalog()

    def catalog(self):
        return catalog_of(self.database)

    def progress(self, group=GROUP):
        return next((each for each in Groups(self.database).progress() if each.name == group), None)

    def sql(self, query, *parameters):
        with self.database.session() as session:
            cursor = session.connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def wait_until(self, condition, seconds=PATIENCE_SECONDS):
        return wait_until(condition, self._shelved, seconds)

    def wait_for(self, *uploads, state="listed"):
        """Until each upload is one whole release in that state."""

        def are_there():
            found = [release.message_ids for release in self.catalog() if release.state == state]
            return all(message_ids(upload) in found for upload in uploads)

        self.wait_until(are_there)
