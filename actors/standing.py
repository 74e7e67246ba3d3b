"""The gauges that come from the database. They are read at each scrape, so they stay true while actors stand still."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

import gevent
from prometheus_client import REGISTRY
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from storage.catalog import Catalog
from storage.database import Database, DatabaseOutage

PATIENCE_SECONDS = 4.0  # Well within Prometheus's own, so that the other metrics still arrive.
CENSUS_SECONDS = 60.0


class TailLag:
    """How long the oldest article that a tail has not read has waited. Dates would make a quiet group look late."""

    def __init__(self) -> None:
        self._awaited: dict[str, tuple[int, float]] = {}  # By group: an unread article, and when we learnt of it.

    def seconds(self, tails: Sequence[Any], now: float) -> float:
        before, self._awaited = self._awaited, {}
        for tail in tails:
            if tail.next <= tail.last:
                number, since = before.get(tail.name, (-1, now))
                self._awaited[tail.name] = (number, since) if tail.next <= number <= tail.last else (tail.last, now)
        return max([0.0, *(now - since for _, since in self._awaited.values()), *(tail.poll_age for tail in tails)])


class Standing(Collector):
    def __init__(self) -> None:
        self.database: Database | None = None
        self._lag = TailLag()
        self._census: dict[str, int] = {}
        self._counted_at = -math.inf

    def collect(self) -> Iterator[Metric]:
        if not self.database:
            return
        found, is_up = [], False
        try:
            with gevent.Timeout(PATIENCE_SECONDS, False):
                for gauge in self._read(self.database):
                    found.append(gauge)
                    is_up = True
        except DatabaseOutage:
            is_up = False
        yield from (*found, GaugeMetricFamily("newsreel_database_up", "1 while the database answers.", is_up))

    def _read(self, database: Database) -> Iterator[Metric]:
        lanes = database.rows("standing/lanes")
        left = {"tail": sum(it.tail_left for it in lanes), "history": sum(it.history_left for it in lanes)}
        yield _labelled("newsreel_lane_lag_articles", "Articles that a lane has yet to read.", "lane", left)
        lag = self._lag.seconds(lanes, time.monotonic())
        yield GaugeMetricFamily("newsreel_tail_lag_seconds", "How long the most delayed group has waited.", lag)
        [catalog] = database.rows("standing/catalog")
        yield GaugeMetricFamily("newsreel_paused", "1 while the provider connections are paused.", catalog.paused)
        yield GaugeMetricFamily("newsreel_processes", "Processes that share the catalog.", catalog.processes)
        yield GaugeMetricFamily("newsreel_database_bytes", "The size of the database's files.", catalog.bytes)
        if time.monotonic() - self._counted_at > CENSUS_SECONDS:
            self._counted_at = time.monotonic()
            self._census = Catalog(database).census()
        yield _labelled("newsreel_releases", "Releases in the catalog.", "state", self._census)


def _labelled(name: str, documentation: str, label: str, values: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(name, documentation, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


STANDING = Standing()
REGISTRY.register(STANDING)
