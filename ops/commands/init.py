"""`init`: from nothing to a configuration that is known to work. Nothing is written until the end."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from actors.provider.link import LINK_ERRORS, Link
from ops import terminal
from ops.config import Index, Probe, Provider, Web, find_home, parse_age
from ops.errors import Problem
from ops.settings import provider_settings
from ops.setup.dialogues import find_groups, remedy_for, visiting
from ops.setup.estimate import Estimate, estimate
from ops.setup.questions import ask, ask_number, ask_secret, confirm
from ops.setup.suggestions import Suggestion, by_size, size_of, suggest
from protocol.nntp import Chunk, Marks, NoSuchGroup

PASSWORD_MAX_BYTES = 4096
SAMPLED_GROUPS = 25
FOUND_GROUPS = 15


class _Unserved(Problem):
    """The provider is at fault, or the login."""


def init(
    password_file: Path | None, groups: list[str] | None, history: str | None, force: bool, **account: Any
) -> None:
    path = find_home() / "config.toml"
    _spare(path, force)
    given = {key: value for key, value in account.items() if value is not None}
    if password_file:
        given["password"] = _read_password(password_file)
    with _checked():
        index = Index(groups=_split(" ".join(groups or [])), history=history or Index().history)
    if "host" in given:
        provider = _log_in(given)
        if not index.groups:
            largest = " ".join(each.group for each in suggest(_all_groups(provider)))
            raise Problem(f"--groups is missing; the provider's largest are {largest or 'all empty'}")
        _show_costs(provider, index)
    else:
        provider = _ask_for_provider(given)
        index.groups = index.groups or _ask_for_groups(provider)
        index.history = history or ask("How far back shall it read (12h, 7d, 1y, all)", _age, index.history)
        _show_costs(provider, index)
        if not confirm(f"Write {path}"):
            raise Problem("nothing was written")
    _spare(path, force)  # Again, since the questions may have taken a while.
    _write(path, provider, index)
    _say_what_is_next(path)


def _spare(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise Problem(f"{path} exists: edit it, or give --force to replace it")


def _read_password(file: Path) -> str:
    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as source:
        data = source.read(PASSWORD_MAX_BYTES + 1)
    if len(data) > PASSWORD_MAX_BYTES:
        raise Problem(f"{file} is over {PASSWORD_MAX_BYTES} bytes: it should hold only the password")
    try:
        return data.decode(json.detect_encoding(data)).strip("\r\n")
    except UnicodeDecodeError:
        raise Problem(f"{file} is not UTF-8: save it as that") from None


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except UnicodeError:  # Its message would quote the password.
        raise Problem("the host, username and password must be UTF-8") from None
    except ValueError as error:
        raise Problem(str(error).replace("`$.", "--").replace("`", "")) from error


@contextmanager
def _visit(provider: Provider) -> Iterator[Link]:
    """One for each errand: a provider hangs up while people think."""
    settings = provider_settings(provider, find_home())
    try:
        with visiting(settings) as link:
            yield link
    except (*LINK_ERRORS, NoSuchGroup) as error:
        raise _Unserved(f"{settings.host}:{settings.port} {error}: {remedy_for(error)}") from error


def _log_in(values: Mapping[str, Any]) -> Provider:
    with _checked():
        provider = msgspec.json.decode(msgspec.json.encode(values), type=Provider)
    with _visit(provider):
        pass
    terminal.say(f"Logged in to {provider.host}.")
    return provider


def _ask_for_provider(given: Mapping[str, Any]) -> Provider:
    values = dict(given)
    while True:
        values["host"] = ask("Your provider's host", lambda host: Provider(host=host).host, values.get("host", ""))
        tls = given["tls"] and confirm("Use TLS")
        port = (values if tls == values["tls"] else given).get("port", 563 if tls else 119)  # A retry keeps its port.
        values |= {"tls": tls, "port": ask_number("Port", 1, 65535, port)}
        values["username"] = ask("Username", str, values.get("username", ""))
        values["password"] = values["username"] and (given.get("password") or ask_secret("Password"))
        try:
            provider = _log_in(values)
            break
        except _Unserved as problem:
            terminal.say(str(problem))
            if "password" in given or not confirm("Try again"):
                raise
    if "connections" not in given:
        allowed = ask_number("How many connections does the account allow", 1, 500, 20)
        needed = ask_number(
            "How many of them does your downloader need", 0, allowed - 1, max(allowed - 8, allowed // 2)
        )
        provider.connections = allowed - needed
        terminal.say(f"newsreel will use up to {provider.connections}. Limit your downloader to {needed}.")
    return provider


def _all_groups(provider: Provider) -> dict[str, Marks]:
    with _visit(provider) as link:
        return link.hold(link.client.active("*"))


def _ask_for_groups(provider: Provider) -> list[str]:
    active = _all_groups(provider)
    offers = suggest(active)
    terminal.say()
    terminal.say(f"The provider has {terminal.counted(len(active), 'group')}. The largest on each topic:")
    rows = ((number, each.group, each.articles, each.topic) for number, each in enumerate(offers, 1))
    terminal.table([("", "Group", "Articles", "Topic"), *rows])
    terminal.say("Give numbers, names or wildcards, the most important first. /WORD looks for more.")
    firsts = {each.topic: str(number) for number, each in reversed(list(enumerate(offers, 1)))}
    default = [number for topic, number in reversed(firsts.items()) if topic != "Mixed" or len(firsts) == 1]
    return ask("Groups", partial(_choose, provider, active, offers), " ".join(default))


def _choose(provider: Provider, active: Mapping[str, Marks], offers: list[Suggestion], answer: str) -> list[str]:
    if answer.startswith("/"):
        names = [name for name in by_size(active) if answer[1:].strip().lower() in name.lower()]
        terminal.table((f"  {name}", size_of(active[name]), "") for name in names[:FOUND_GROUPS])
        raise ValueError(f"{len(names):,} found")
    numbered = {str(number): each.group for number, each in enumerate(offers, 1)}
    patterns = Index(groups=list(dict.fromkeys(numbered.get(word, word) for word in _split(answer)))).groups
    with _visit(provider) as link:
        _, missing = link.hold(find_groups(link.client, patterns))
    if missing or not patterns:
        raise ValueError(f"the provider has no group {', '.join(missing)}" if missing else "give at least one")
    return patterns


def _split(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _age(text: str) -> str:
    parse_age(text)
    return text


def _show_costs(provider: Provider, index: Index) -> None:
    with _visit(provider) as link, terminal.Progress() as progress:
        found, missing = link.hold(find_groups(link.client, index.groups))
        if missing:
            raise Problem(f"the provider has no group {', '.join(missing)}")
        estimates = {}
        for group in by_size(found)[:SAMPLED_GROUPS]:
            progress.show(f"Sampling {group}")
            estimates[group] = estimate(
                partial(_read, link, group), found[group], parse_age(index.history), time.time()
            )
    costs = {group: _costs(each) for group, each in estimates.items()}
    if len(costs) > 1:
        costs["Together"] = [sum(column) for column in zip(*costs.values(), strict=True)]
    head = ("Group", "Articles a day", "Traffic a day", "Disk a day", "History: traffic", "History: disk", "")
    terminal.say()
    terminal.table([head, *((group, int(row[0]), *map(terminal.size, row[1:]), "") for group, row in costs.items())])
    if len(found) > len(estimates):
        terminal.say(f"These are the largest; {len(found) - len(estimates):,} more groups were not sampled.")
    terminal.say("These are estimates from a sample. What the rules drop takes no disk.")
    terminal.say(f"Looking inside hidden uploads fetches up to {Probe().daily_gb} GB a day more; see probe.daily_gb.")
    terminal.say()


def _read(link: Link, group: str, first: int, last: int) -> Chunk:
    return link.hold(link.client.overview(group, first, last, compress=True))


def _costs(it: Estimate) -> list[float]:
    counts = (it.daily_articles, it.history_articles)
    return [it.daily_articles, *(count * each for count in counts for each in (it.wire_bytes, it.disk_bytes))]


def _write(path: Path, provider: Provider, index: Index) -> None:
    keys = ("host", "port", "tls", "username", "password", "connections")
    account = {key: value for key in keys if (value := getattr(provider, key)) not in (None, "")}
    sections = [tomli_w.dumps(account), tomli_w.dumps({"index": {"groups": index.groups, "history": index.history}})]
    path.parent.mkdir(0o711, parents=True, exist_ok=True)
    if path.exists():
        copy = _save(path.read_bytes(), path.parent, time.strftime("config.toml.%Y%m%d."), ".bak")
        terminal.say(f"The old configuration is kept as {copy}.")
    _save(("[[providers]]\n" + "\n".join(sections)).encode(), path.parent, "config.toml.", ".new").replace(path)


def _save(data: bytes, folder: Path, prefix: str, suffix: str) -> Path:
    """To a new file, which is private from its first moment."""
    descriptor, name = tempfile.mkstemp(suffix, prefix, folder)
    with os.fdopen(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(descriptor)
    return Path(name)


def _say_what_is_next(path: Path) -> None:
    terminal.say(f"Wrote {path}. Next:")
    terminal.say("  1. Start it: newsreel run")
    terminal.say(f"  2. Open http://{Web().listen} and log in with the key, which is then in {path.parent / 'api_key'}")
    terminal.say("  3. Its Connect page has what to paste into Prowlarr, Sonarr or Radarr")
    terminal.say("If anything seems wrong: newsreel doctor")
