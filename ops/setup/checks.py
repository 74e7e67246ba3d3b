"""The checks of this machine: files, disk, port, and what the clients will see."""

import errno
import http.client
import shlex
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from urllib.parse import quote_plus
from xml.etree import ElementTree

from ops import terminal
from ops.config import Config, Web, api_key
from ops.site import Site
from ops.status import Status
from ops.web.app import make_app
from ops.web.server import listen

FEW_DAYS = 14

_PAGE = "extended=1&offset=0&limit=100"
# What each client's Test button asks for, and what must be in the catalog for it to pass.
_TESTS = {
    "Prowlarr": ("a release", ["t=search&extended=1"]),
    "Sonarr": ("an episode in SD or HD", [f"t=tvsearch&cat=5030,5040&{_PAGE}"]),
    "Radarr": ("a film", [f"t=movie&cat=2000,2010,2020,2030,2040,2045,2050,2060&{_PAGE}"]),
    "NZBHydra": ('a match for "mp3"', ["t=search&q=mp3", "t=movie&imdbid=26443597", "t=tvsearch&tvdbid=121361"]),
}


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"  # newsreel works.
    FAULT = "fault"


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    verdict: Verdict
    detail: str
    remedy: str = ""


def check_configuration(home: Path, config: Config) -> Iterator[Check]:
    path = home / "config.toml"
    if config.providers and config.index.groups:
        yield Check("configuration", Verdict.OK, str(path) if path.exists() else "from the environment")
    elif not path.exists():
        yield Check("configuration", Verdict.FAULT, f"there is no {path}", "run `newsreel init`")
    else:
        lack = "groups" if config.providers else "provider"
        yield Check(
            "configuration", Verdict.FAULT, f"{path} names no {lack}", "edit it, or run `newsreel init --force`"
        )
    secrets = [file for file in (path, home / "api_key") if file.exists()]
    if exposed := [str(file) for file in secrets if file.stat().st_mode & 0o077]:
        detail = f"other users have access to {' and '.join(exposed)}"
        yield Check("permissions", Verdict.WARNING, detail, f"run `chmod 600 {shlex.join(exposed)}`")
    elif secrets:
        yield Check("permissions", Verdict.OK, "the files with secrets are private")


def check_disk(site: Site, status: Status) -> Check:
    remedy = "free some space, index fewer groups, or set a retention; see also disk.floor_gb"
    if not status.disk:
        return Check("disk", Verdict.OK, "not watched: the database is external")
    if trouble := site.disk().trouble:
        return Check("disk", Verdict.FAULT, trouble, remedy)
    free, days = f"{terminal.size(status.disk.free_bytes)} free", status.disk.days_left
    if days is not None and days < FEW_DAYS:
        return Check("disk", Verdict.WARNING, f"{free}, and full in about {days:.0f} days", remedy)
    return Check("disk", Verdict.OK, free)


def check_port(web: Web, is_running: bool) -> Check:
    try:
        listen(web).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE and is_running and _serves_newsreel(web):
            return Check("port", Verdict.OK, f"newsreel is serving on {web.listen}")
        remedy = "stop the program that has the port, or change web.listen"
        return Check("port", Verdict.FAULT, f"cannot listen on {web.listen}: {error.strerror}", remedy)
    return Check("port", Verdict.OK, f"{web.listen} is free")


def _serves_newsreel(web: Web) -> bool:
    with suppress(OSError, http.client.HTTPException), closing(http.client.HTTPConnection(*web.address, 5)) as server:
        server.request("GET", "/api?t=caps")
        return b"newsreel" in server.getresponse().read(4096)
    return False


def check_clients(site: Site, status: Status) -> Iterator[Check]:
    """Through the application itself, so the daemon need not run."""
    key = api_key(site.home, site.config)
    client = make_app(site, key).test_client()
    for name, (need, queries) in _TESTS.items():
        answers = [client.get(f"/api?{query}&apikey={quote_plus(key)}") for query in queries]
        if failed := next((each for each in answers if each.status_code != 200), None):
            yield Check(name, Verdict.FAULT, f"the API answers {failed.status}", "see the database, and the log")
            continue
        feeds = [ElementTree.fromstring(each.data) for each in answers]
        if items := sum(len(feed.findall("channel/item")) for feed in feeds):
            yield Check(name, Verdict.OK, f"its Test finds {terminal.counted(items, 'release')}")
        elif feeds[0].tag == "error":
            yield Check(name, Verdict.FAULT, f"the API answers: {feeds[0].get('description')}", "see the log")
        else:
            wait = status.troubles[0] if status.troubles else "wait for the first releases"
            remedy = "add a group that carries such releases, or more history" if status.releases["listed"] else wait
            yield Check(name, Verdict.WARNING, f"its Test will fail until the catalog has {need}", remedy)
