"""`groups` and `capture`: errands at the provider. They take their connections from the broker like anyone else."""

import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Generic, Never, TypeVar, cast

from gevent.event import AsyncResult

from actors.planner.plans import is_wildcard
from actors.provider.fetcher import Fetcher
from ops import terminal
from ops.commands.daemon import check_provider
from ops.errors import Problem
from ops.site import Site, configured, opened
from ops.tree import ATTENDED, Tree
from protocol.nntp import Chunk, NoSuchGroup
from protocol.replies import BrokenReply
from storage import captures
from storage.lanes import Lane
from supervision.actor import Actor
from supervision.errors import Outage
from supervision.policy import Restart
from supervision.supervisor import Child, StartChild

T = TypeVar("T")


def groups(pattern: str, as_json: bool) -> None:
    wildcard = _one_word(pattern if is_wildcard(pattern) else f"*{pattern}*")
    active = _run_errand(lambda fetcher: fetcher.ask(lambda client: client.active(wildcard)))
    rows = [
        {"name": name, "articles": max(marks.high - marks.low + 1, 0), "low": marks.low, "high": marks.high}
        for name, marks in sorted(active.items())
        if fnmatchcase(name, wildcard)
    ]
    if as_json:
        terminal.say_json(rows)
    elif rows:
        terminal.table([("Group", "Articles", "Lowest", "Highest"), *(tuple(row.values()) for row in rows)])
    else:
        terminal.say(f"The provider has no group like {wildcard}.", sys.stderr)


def capture(group: str, folder: Path, first: int | None, last: int | None) -> None:
    if first is not None and last is not None and first > last:
        raise Problem("--from is above --to")
    folder.mkdir(parents=True, exist_ok=True)
    saved = _run_errand(partial(_capture, _one_word(group), folder, first or 0, last))
    terminal.say(f"Saved {terminal.size(saved)} to {folder}.", sys.stderr)


def _capture(group: str, folder: Path, first: int, last: int | None, fetcher: Fetcher) -> int:
    marks = fetcher.ask(lambda client: client.marks([group])).get(group)
    if not marks:
        raise NoSuchGroup(group)
    first, last = max(first, marks.low), marks.high if last is None else min(last, marks.high)
    if first > last:
        raise Problem(f"{group} has no articles there: its numbers run from {marks.low} to {marks.high}")

    def save(chunk: Chunk) -> int:
        chunk.unpack()  # So that a damaged one is fetched again.
        captures.save(folder, group, chunk)
        return len(chunk.body)

    saved = 0
    with fetcher.reading(group, [(first, last)], save) as chunks, terminal.Progress() as progress:
        for reached, size in chunks:
            saved += size
            progress.show(f"{reached - first + 1:,} of {last - first + 1:,} articles, {terminal.size(saved)}")
    return saved


def _one_word(text: str) -> str:
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise Problem(f"{text!r} is not a group's name or a wildcard")
    return text


class _Errand(Actor[Never], Generic[T]):
    def __init__(self, tree: Tree, work: Callable[[Fetcher], T], result: "AsyncResult[T]") -> None:
        super().__init__()
        self._fetcher, self._work, self._result = Fetcher(self, tree.prefetch, Lane.HISTORY), work, result

    def on_start(self) -> None:
        try:
            self._result.set(self._work(self._fetcher))
        except (NoSuchGroup, Outage, BrokenReply) as error:
            self._result.set_exception(Problem(str(error)))
        except Exception as error:
            self._result.set_exception(error)


def _run_errand(work: Callable[[Fetcher], T]) -> T:
    with opened(*configured(provider=True)) as site:
        return run_errand(site, work)


def run_errand(site: Site, work: Callable[[Fetcher], T]) -> T:
    result: AsyncResult[T] = AsyncResult()
    with Tree(site, ["headers"]).running(ATTENDED) as tree:
        tree.root.tell(StartChild(Child("errand", partial(_Errand, tree, work, result), Restart.TEMPORARY)))
        while not result.ready():
            check_provider(tree)
            tree.watch(0.05)
    return cast(T, result.get())
