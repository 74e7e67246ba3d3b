"""`nzb` and `export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ops import terminal
from ops.commands.catalog import get_release
from ops.site import configured, opened
from protocol.entry import KEPT_STATES, State, format_id
from protocol.nzb import file_name, write_nzb
from storage.catalog import Catalog


def nzb(release: str) -> None:
    with _catalog() as catalog:
        entry, files = get_release(catalog, release)
    sys.stdout.buffer.writelines(write_nzb(entry.label, entry.known_password, files))


def export(folder: Path, unlisted: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    with _catalog() as catalog, terminal.Progress() as progress:
        for entry, files in catalog.everything(KEPT_STATES if unlisted else (State.LISTED,)):
            with (folder / file_name(entry.label, f".{format_id(entry.id)}")).open("wb") as output:
                output.writelines(write_nzb(entry.label, entry.known_password, files))
            if (count := count + 1) % 100 == 0:
                progress.show(f"{count:,} NZBs written")
    terminal.say(f"Wrote {count:,} NZBs to {folder}.", sys.stderr)


@contextmanager
def _catalog() -> Iterator[Catalog]:
    with opened(*configured()) as site:
        yield Catalog(site.database)
