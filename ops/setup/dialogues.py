"""A visit to a provider on one connection, with no database and no broker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase

from actors.planner.plans import is_wildcard
from actors.provider.link import Link, ProviderSettings, Throttle
from protocol.nntp import Client, Dialogue, Marks
from protocol.refusals import Cause, Refusal

_REMEDIES = {
    Cause.UNREACHABLE: "check the host and port (usually 563 with TLS, 119 without), and this machine's network",
    Cause.CERTIFICATE: "use the host name that the provider publishes; for a private server, set ca_file",
    Cause.LOGIN: "check the username and password: they may differ from those for the provider's web site",
    Cause.QUOTA: "renew the account, or add to its quota",
    Cause.ADDRESSES: "stop the account's use from the other address, or put both behind one",
    Cause.CONNECTIONS: "lower the connections here or in your downloader, so that together they fit the account",
    Cause.UNAVAILABLE: "try again later",
}


def remedy_for(error: Exception) -> str:
    return _REMEDIES[error.cause if isinstance(error, Refusal) else Cause.UNAVAILABLE]


@contextmanager
def visiting(settings: ProviderSettings) -> Iterator[Link]:
    link = Link(settings, Throttle(None), lambda _: None)
    try:
        yield link
    except BaseException:
        link.drop()
        raise
    link.quit()


def find_groups(client: Client, patterns: Sequence[str]) -> Dialogue[tuple[dict[str, Marks], list[str]]]:
    """The groups that the names and wildcards stand for, and the patterns that stand for none."""
    found = yield from client.marks([pattern for pattern in patterns if not is_wildcard(pattern)])
    for pattern in filter(is_wildcard, patterns):
        active = yield from client.active(pattern)
        found |= {name: marks for name, marks in active.items() if fnmatchcase(name, pattern)}
    return found, [pattern for pattern in patterns if not any(fnmatchcase(name, pattern) for name in found)]
