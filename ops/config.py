"""config.toml, with overrides from the environment."""

import difflib
import json
import os
import re
import secrets
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
import platformdirs
from msgspec import Meta, field

from ops.errors import Problem

CONFIG_MAX_BYTES = 1 << 20

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_SECRETS = ("username", "password", "api_key", "url")
_SLIPS = {
    "[“”‘’„]": "that line has curly quotes: type straight ones",
    "[\xa0\u2000-\u200d\u202f\ufeff]": "that line has a no-break or invisible space: type it again",
    r"^\s*```": "remove the ``` lines",
    r'"[^"]*\\': "put a value with a backslash in 'single quotes'",
}
_Positive = Annotated[float, Meta(gt=0, le=1e9)]
_Amount = Annotated[float, Meta(ge=0, le=1e9)]


class _Section(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Provider(_Section):
    host: str
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    tls: bool = True
    username: str = ""
    password: str = ""
    connections: Annotated[int, Meta(ge=1, le=500)] = 8
    timeout_seconds: _Positive = 30
    ca_file: str | None = None
    daily_probe_gb: _Amount | None = None

    def __post_init__(self) -> None:
        self.host = self.host.strip()
        if not re.fullmatch(r"[\w.-]+|[0-9a-fA-F:]*:[0-9a-fA-F:]*:[0-9a-fA-F:.]*", self.host):
            raise ValueError(f'host must be a bare name such as "news.example.com", not {self.host!r}')
        if self.password and not self.username:
            raise ValueError("there is a password but no username")
        if re.search(r"[\r\n\0]", self.username + self.password):
            raise ValueError("username and password must each be one line")


class Rule(_Section):
    name: Annotated[str, Meta(pattern=r"^[\w .-]{1,40}\Z")]
    tool: str = ""
    group: str = ""
    poster: str = ""
    subject: str = ""

    def __post_init__(self) -> None:
        if not (self.tool or self.group or self.poster or self.subject):
            raise ValueError(f"rule {self.name!r} needs a tool, group, poster or subject")
        for pattern in (self.poster, self.subject):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


class Index(_Section):
    groups: list[str] = []
    history: str = "7d"
    keep_pending: str = "14d"
    max_mbit: _Positive | None = None
    rules: list[Rule] = []

    def __post_init__(self) -> None:
        self.groups = [group.strip() for group in self.groups]
        for group in self.groups:
            if not re.fullmatch(r"[!-+\--~]{1,400}", group):
                raise ValueError(f"{group!r} is not a group's name or a wildcard")
        parse_age(self.history), parse_age(self.keep_pending)


class Probe(_Section):
    enabled: bool = True
    daily_gb: _Amount = 50


class Disk(_Section):
    floor_gb: _Amount | None = None


class Web(_Section):
    listen: str = "127.0.0.1:8119"
    api_key: str = ""
    url: str = ""  # As clients reach it, behind a reverse proxy.

    def __post_init__(self) -> None:
        _ = self.address
        self.url = self.url.strip().rstrip("/")
        if self.url and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~-]+)*", self.url, re.ASCII):
            raise ValueError(f'url must be like "https://example.com/newsreel", not {self.url!r}')

    @property
    def address(self) -> tuple[str, int]:
        host, _, port = self.listen.strip().rpartition(":")
        if not (host and re.fullmatch("[0-9]{1,5}", port) and int(port) <= 65535):
            raise ValueError(f'listen must be like "127.0.0.1:8119", not {self.listen!r}')
        return host.strip("[]"), int(port)


class Database(_Section):
    url: str | None = None
    bulk_folder: str | None = None  # For the embedded server.
    bulk_tablespace: str | None = None  # For an external one.


class Catalog(_Section):
    adult: bool = False


class Retention(_Section):
    max_age: str = "all"
    max_gb: _Positive | None = None

    def __post_init__(self) -> None:
        if parse_age(self.max_age) == 0:
            raise ValueError('a max_age of 0 would delete everything: "all" keeps everything')


class Spots(_Section):
    enabled: bool = False
    group: Annotated[str, Meta(pattern=r"^[\w.+-]{1,400}\Z")] = "free.pt"
    history: str | None = None  # By default that of the index.

    def __post_init__(self) -> None:
        parse_age(self.history or "all")


class Feeds(_Section):
    urls: list[str] = []
    opml: str | None = None
    interval: str = "30m"
    keep: str = "all"
    pollers: Annotated[int, Meta(ge=1, le=200)] = 16

    def __post_init__(self) -> None:
        parse_age(self.keep)
        if not parse_age(self.interval):
            raise ValueError(f'interval must be an age such as "30m", not {self.interval!r}')


class Config(_Section):
    providers: Annotated[list[Provider], Meta(max_length=10)] = []
    index: Index = field(default_factory=Index)
    probe: Probe = field(default_factory=Probe)
    disk: Disk = field(default_factory=Disk)
    web: Web = field(default_factory=Web)
    database: Database = field(default_factory=Database)
    catalog: Catalog = field(default_factory=Catalog)
    retention: Retention = field(default_factory=Retention)
    spots: Spots = field(default_factory=Spots)
    feeds: Feeds = field(default_factory=Feeds)

    @property
    def probe_budgets(self) -> dict[int, float]:
        """Bytes a day for each provider that probes. Later ones, often paid by the byte, default to none."""
        defaults = chain([self.probe.daily_gb], repeat(0.0))
        pairs = zip((provider.daily_probe_gb for provider in self.providers), defaults, strict=False)
        budgets = enumerate(default if own is None else own for own, default in pairs)
        return {number: gigabytes * 1e9 for number, gigabytes in budgets if gigabytes and self.probe.enabled}


def parse_age(text: str) -> int | None:
    """Seconds, or None for "all"."""
    age = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([smhdwy])|0|(all)", text.strip().lower())
    if not age:
        raise ValueError(f'{text!r} is not an age such as "12h", "7d" or "all"')
    return None if age[3] else int(float(age[1] or 0) * _UNIT_SECONDS[age[2] or "s"])


def find_home() -> Path:
    return Path(os.environ.get("NEWSREEL_HOME") or platformdirs.user_data_dir("newsreel")).expanduser().resolve()


def load(home: Path, environment: Mapping[str, str] = os.environ) -> Config:
    path = home / "config.toml"
    try:
        if path.exists() and path.stat().st_size > CONFIG_MAX_BYTES:
            raise Problem(f"{path} is larger than {CONFIG_MAX_BYTES} bytes")
        values = tomllib.loads(text := _read(path)) if path.exists() else {}
    except UnicodeDecodeError as error:
        raise Problem(f"{path} is not UTF-8: save it as that") from error
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{path}: {error}{_hint(text, error)}") from error
    if _has_secret(values):
        _make_private(path)
    overridden = [_override(values, name, value) for name, value in sorted(environment.items())]
    try:
        return msgspec.convert(values, Config, strict=False)
    except msgspec.ValidationError as error:
        raise Problem(f"{path}{' or the environment' if any(overridden) else ''}: {_explain(str(error))}") from error


def _read(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data))


def _hint(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line itself is not shown: it may hold the password."""
    place = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    return next((f"; {hint}" for pattern, hint in _SLIPS.items() if re.search(pattern, line)), "")


def _has_secret(value: object) -> bool:
    if isinstance(value, dict):
        return any((key in (*_SECRETS, "urls") and inner) or _has_secret(inner) for key, inner in value.items())
    return isinstance(value, list) and any(map(_has_secret, value))


def _make_private(path: Path) -> None:
    """If everyone can read it. One that only a group can read was made so on purpose."""
    with suppress(OSError):  # Not ours, or mounted read-only: `doctor` says so.
        if (status := path.stat()).st_mode & 0o007 and status.st_uid == os.geteuid():
            path.chmod(status.st_mode & 0o700)


def _override(values: dict[str, Any], name: str, value: Any) -> bool:
    """NEWSREEL_WEB_LISTEN is web.listen, and NEWSREEL_PROVIDERS_1_HOST the second provider's host."""
    parts = re.fullmatch(r"newsreel_([a-z]+)_(?:([0-9])_)?(\w+)", name.lower())
    if not parts or parts[1] not in Config.__struct_fields__:
        return False
    section, index, key = parts[1], int(parts[2] or 0), parts[3]
    if key.endswith("_file") and key[:-5] in _SECRETS:
        try:
            key, value = key[:-5], _read(Path(value)).strip("\r\n")
        except (OSError, UnicodeDecodeError) as error:
            raise Problem(f"{name}: {value}: {getattr(error, 'strerror', 'not UTF-8')}") from error
    elif key in ("groups", "urls"):
        value = value.replace(",", " ").split()
    table = values.setdefault(section, [] if section == "providers" else {})
    if isinstance(table, list):
        table += [{} for _ in range(index + 1 - len(table))]
        table = table[index]
    if isinstance(table, dict):
        table[key] = value
    return True


def _explain(error: str) -> str:
    message, _, place = error.partition(" - at `$.")
    place = place.rstrip("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.S):
        section: Any = Config
        for name in re.findall(r"[a-z_]+", place):
            section = section.__annotations__[name]
            while inner := get_args(section):  # Through Annotated and list.
                section = inner[0]
        guess = difflib.get_close_matches(unknown[1].lower(), section.__struct_fields__, 1)
        return f"unknown key {f'{place}.{unknown[1]}'.lstrip('.')}" + (f" (did you mean {guess[0]}?)" if guess else "")
    if place == "providers" and message.startswith("Expected"):
        return "each provider needs the heading [[providers]], with double brackets"
    message = message.replace("Object missing required field", "missing key").replace("`", "")
    return f"{place}: {message}" if place else message


def api_key(home: Path, config: Config) -> str:
    """The configured one, or else one that is made at the first start and kept in a private file."""
    path = home / "api_key"
    if not config.web.api_key and not (path.exists() and _read(path).strip()):
        path.touch(0o600)
        path.write_text(secrets.token_hex(16) + "\n")
    _make_private(path)
    return config.web.api_key or _read(path).strip()
