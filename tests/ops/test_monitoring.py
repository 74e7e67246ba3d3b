import json
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
from prometheus_client import CollectorRegistry

from actors.standing import Standing, TailLag
from ops.dashboards import lanes
from ops.dashboards.__main__ import FOLDER, generate
from storage.database import Database
from tests.command import ROOT, Process
from tests.harness import wait_until
from tests.nzbget import requires

SOURCES = re.compile("newsreel_(spots|feed)")


def queries():
    for name, text in generate().items():
        for panel in json.loads(text)["panels"]:
            yield from ((f"{name}: {panel['title']}", target["expr"]) for target in panel.get("targets", []))


def promtool(*arguments, **options):
    done = subprocess.run(["promtool", *arguments], capture_output=True, timeout=60, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def test_the_committed_dashboards_are_current():
    assert {path.name: path.read_text() for path in FOLDER.iterdir()} == generate(), "run python -m ops.dashboards"


@requires("promtool")
def test_the_alerts_fire_when_they_should():
    promtool("check", "config", ROOT / "ops/dashboards/prometheus.yml")
    promtool("test", "rules", Path(__file__).with_name("alerts_test.yml"))


class Monitored:
    """The demo, and a Prometheus that scrapes it."""

    def __init__(self, url, prometheus):
        self.url, self._prometheus = url, prometheus

    def ask(self, query):
        query = urlencode({"query": query.replace("$__rate_interval", "5m")})
        with urlopen(f"{self._prometheus}/api/v1/query", query.encode(), timeout=30) as reply:
            return [series for series in json.load(reply)["data"]["result"] if series["value"][1] != "NaN"]

    def assert_all_have_data(self, wanted):
        def are_answered():
            urlopen(f"{self.url}/api?t=caps", timeout=30).close()
            wanted[:] = [(panel, query) for panel, query in wanted if not self.ask(query)]
            return not wanted

        try:
            wait_until(are_answered, seconds=90)
        finally:
            assert not wanted


@pytest.fixture(scope="module")
def monitored(tmp_path_factory, kernels):
    folder = tmp_path_factory.mktemp("prometheus")
    with ExitStack() as stack:
        demo = Process([sys.executable, "-m", "ops", "demo"], cwd=ROOT)
        stack.callback(demo.kill, signal.SIGINT)
        address = demo.wait_until(lambda: re.search(r"http://(\S+)/metrics", demo.text))[1]
        job = {"job_name": "newsreel", "scrape_interval": "2s", "static_configs": [{"targets": [address]}]}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"]
        server = Process(["prometheus", *options], cwd=folder)
        stack.callback(server.kill)
        server.wait_until(lambda: any("Server is ready" in line for line in server.err))
        listening = server.wait_until(lambda: re.search(r'Listening on".* address=(\S+)', "\n".join(server.err)))
        yield Monitored(f"http://{address}", f"http://{listening[1]}")


@requires("prometheus", "promtool")
def test_every_panel_finds_data_in_the_demo(monitored):
    monitored.assert_all_have_data([each for each in queries() if not SOURCES.search(each[1])])

    banded = "|".join((lanes.PROBE_LANES, lanes.FEEDERS, lanes.WINDOWS, lanes.CONNECTIONS))
    states = monitored.ask(f'newsreel_actor_state{{actor=~"{banded}"}}')
    assert {series["metric"]["state"] for series in states} <= lanes.COLOURS.keys()
    with urlopen(f"{monitored.url}/metrics", timeout=30) as reply:
        metrics = reply.read()
    promtool("check", "metrics", input=metrics)
    watched = set(re.findall(r"newsreel_\w+", (ROOT / "ops/dashboards/alerts.yml").read_text()))
    assert watched <= set(re.findall(r"^\w+", metrics.decode(), re.M))


@requires("prometheus")
def test_the_panels_of_spots_and_feeds_find_data_in_the_demo(monitored):
    wait_until(lambda: monitored.ask("newsreel_actor_state"))
    unanswered = [(panel, query) for panel, query in queries() if SOURCES.search(query) and not monitored.ask(query)]
    if not monitored.ask('newsreel_actor_state{actor=~".*(spot|feed).*"}'):
        pytest.skip("the demo runs neither spots nor feeds")
    monitored.assert_all_have_data(unanswered)


def test_a_tails_lag_is_how_long_its_oldest_unread_article_has_waited():
    lag = TailLag()

    def at(now, next, last, poll_age=1):
        return lag.seconds([SimpleNamespace(name="group", next=next, last=last, poll_age=poll_age)], now)

    assert [at(0, 11, 10), at(100, 11, 20), at(130, 15, 30), at(160, 20, 40)] == [1, 1, 30, 60]
    assert [at(190, 21, 50), at(220, 51, 50), at(900, 51, 50, poll_age=700)] == [1, 1, 700]


def test_a_scrape_outlives_the_database(tmp_path):
    standing, registry = Standing(), CollectorRegistry()
    standing.database = Database(lambda: f"host={tmp_path}")
    registry.register(standing)
    assert registry.get_sample_value("newsreel_database_up") == 0


def test_what_libraries_log_becomes_events():
    script = """
import logging, warnings
from ops import logs
logs.configure(verbose=True)
logging.getLogger("library").info("all is well")
logging.getLogger("urllib3.connection").warning("https://feeds.example/?key=secret")
logging.getLogger("library").critical("two\\n%s", "lines")
warnings.warn("careful")
"""
    lines = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True).stderr
    events = [json.loads(line) for line in lines.splitlines()]
    assert [(event["level"], event["logger"]) for event in events] == [("error", "library"), ("warning", "py.warnings")]
    assert events[0]["text"] == "two\nlines"
