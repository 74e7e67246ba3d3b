"""Spotnet. The spotter reads the overview into a queue, and the inspector makes releases of what is in it."""

from dataclasses import dataclass

from prometheus_client import Counter

from actors.provider.fetcher import Prefetch
from storage.database import Database
from storage.disk import Disk
from supervision.actor import Bell

SPOTS = Counter("newsreel_spots", "Articles of the spots group, each time that one reaches an outcome.", ["outcome"])


@dataclass(frozen=True, slots=True)
class SpotSettings:
    group: str
    provider: str
    history_seconds: int | None
    poll_seconds: float = 10.0
    retry_seconds: tuple[float, ...] = (20, 120, 600, 3600, 6 * 3600)  # For an article that is missing.


@dataclass(slots=True)
class Post:
    """What the two share, and what outlives their restarts."""

    settings: SpotSettings
    database: Database
    prefetch: Prefetch
    disk: Disk
    spotted: Bell
    shelved: Bell
    lacks_group: bool = False
