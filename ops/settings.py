"""The configuration, as the frozen settings that each actor takes."""

import re
import ssl
from pathlib import Path

from actors.janitor import JanitorSettings
from actors.planner.plans import PlanSettings
from actors.provider.link import ProviderSettings
from actors.window.judge import Rule
from actors.window.window import WindowSettings
from ops.config import Config, Provider, parse_age
from ops.errors import Problem
from storage.disk import GB
from storage.retention import Limits


def provider_settings(provider: Provider, home: Path) -> ProviderSettings:
    ca_file = provider.ca_file and home / Path(provider.ca_file).expanduser()
    if ca_file:
        try:
            ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise Problem(f"{ca_file} cannot be read as a PEM certificate: {error.strerror}") from error
    return ProviderSettings(
        host=provider.host,
        port=provider.port or (563 if provider.tls else 119),
        tls=provider.tls,
        username=provider.username,
        password=provider.password,
        connections=provider.connections,
        timeout_seconds=provider.timeout_seconds,
        ca_file=str(ca_file) if ca_file else None,
    )


def plan_settings(config: Config) -> PlanSettings:
    host = config.providers[0].host if config.providers else ""
    return PlanSettings(config.index.groups, host, history_seconds(config, config.index.history))


def history_seconds(config: Config, history: str) -> int | None:
    """No further back than the retention, which would only delete it again."""
    return min((age for age in map(parse_age, (history, config.retention.max_age)) if age is not None), default=None)


def janitor_settings(config: Config) -> JanitorSettings:
    limits = Limits(parse_age(config.retention.max_age), config.retention.max_gb and config.retention.max_gb * GB)
    return JanitorSettings(parse_age(config.index.keep_pending), limits)


def window_settings(config: Config) -> WindowSettings:
    def compiled(pattern: str) -> re.Pattern[str] | None:
        return re.compile(pattern, re.IGNORECASE) if pattern else None

    rules = config.index.rules
    return WindowSettings([Rule(it.name, it.tool, it.group, compiled(it.poster), compiled(it.subject)) for it in rules])
