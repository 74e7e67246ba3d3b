import json
import socket
import time
from contextlib import suppress

import pytest

from ops.commands.doctor import doctor
from ops.errors import Problem
from ops.simulator.posts import GROUP
from ops.simulator.server import Dialect, Provider
from storage.shares import Shares
from tests.harness import configuration, post

HOUR_AGO = time.time() - 3600


@pytest.fixture
def examine(newsreel, monkeypatch, capsys):
    monkeypatch.setenv("NEWSREEL_HOME", str(newsreel.home))

    def examine():
        capsys.readouterr()
        with suppress(Problem):
            doctor(as_json=True)
        checks = json.loads(capsys.readouterr().out)["checks"]
        assert all(check["remedy"] for check in checks if check["verdict"] != "ok")
        return {check["name"]: f"{check['verdict']}: {check['detail']}" for check in checks}

    return examine


def faults(checks):
    return {name for name, result in checks.items() if result.startswith("fault")}


def test_a_fresh_installation_has_warnings_and_no_fault(examine, newsreel):
    (newsreel.home / "config.toml").chmod(0o640)
    checks = examine()
    assert not faults(checks)
    assert {checks[name].partition(":")[0] for name in ("permissions", "Prowlarr")} == {"warning"}


def test_all_is_well_with_a_filled_catalog(examine, newsreel, indexer, uploader):
    with Provider(dialect=Dialect.GZIP_TERMINATOR) as server:
        titles = ("Tin.Orchard.S01E01.720p.HDTV.x264-MOSSY", "Paper.Moon.Garden.2011.1080p.BluRay.x264-MOSSY")
        post(server, [*(uploader.rar_set(HOUR_AGO, title=title) for title in titles), uploader.album(HOUR_AGO)])
        indexer.sync(server=server)
        newsreel.configure(server, web={"api_key": "k&y +ü"})
        (newsreel.home / "config.toml").chmod(0o600)
        checks = examine()
    assert {name: result for name, result in checks.items() if not result.startswith("ok")} == {}
    assert {"compression", "groups", "Prowlarr", "Sonarr", "Radarr", "NZBHydra"} < set(checks)


def test_every_fault_is_found_in_one_run(examine, newsreel, provider, tmp_path):
    [first] = configuration(provider)["providers"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        newsreel.configure(
            providers=[first, first | {"password": "hunter2"}],
            index={"groups": [GROUP, "alt.binaries.nothing"]},
            web={"listen": f"127.0.0.1:{taken.getsockname()[1]}"},
        )
        checks = examine()
    assert faults(checks) == {"groups", "provider 2", "port"}
    assert "hunter2" not in str(checks)
    newsreel.configure(database={"url": f"postgresql://me:hunter2@/catalog?host={tmp_path}"})
    checks = examine()
    assert (faults(checks), checks["provider"][:2], "hunter2" in str(checks)) == ({"database"}, "ok", False)


def test_a_missing_or_broken_configuration(examine, newsreel):
    (newsreel.home / "config.toml").write_text("[index\n")
    assert "line 1" in examine()["configuration"]
    (newsreel.home / "config.toml").unlink()
    assert examine()["configuration"].startswith("fault: there is no")


def test_a_pause_is_respected(examine, database, provider):
    Shares(database).set_paused(True)
    assert "paused" in examine()["provider"]
    assert provider.peak_open == 0


def test_beside_the_daemon_it_keeps_to_the_share(examine, newsreel, provider, database):
    with socket.create_server(("127.0.0.1", 0)) as free:
        listen = f"127.0.0.1:{free.getsockname()[1]}"
    newsreel.configure(provider={"connections": 1}, web={"listen": listen})
    newsreel.start("run").wait_until(lambda: any(stake.open for stake in Shares(database).stakes()))
    checks = examine()
    assert (checks["port"], checks["provider"][:2]) == (f"ok: newsreel is serving on {listen}", "ok")
    assert provider.peak_open == 1


def test_a_full_disk_fails_the_command(embedded_newsreel):
    embedded_newsreel.configure(disk={"floor_gb": 1e8})
    process = embedded_newsreel.start("doctor")
    assert (process.wait(), "below its floor" in process.err[0]) == (1, True)
    assert "free some space" in process.text
    assert embedded_newsreel.postmaster() is None
