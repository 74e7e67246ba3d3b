"""What each release has stored opens, whole, today.

A folder in released/ holds what that release made of invented posts: its catalog as SQL and as a backup, the NZB that
it gave for every id, a capture, and what it replayed from that. Add one for each release that changes a format.
"""

import json
import time
from xml.etree import ElementTree

import pytest

from ops.simulator.posts import Uploader
from storage.catalog import Catalog
from tests.harness import message_ids, post
from tests.storage.keeping import RELEASED, load_released, released_nzbs, sql

each_release = pytest.mark.parametrize("release", sorted(path.name for path in RELEASED.iterdir()))


def essence(nzb):
    root = ElementTree.fromstring(nzb)
    return root.findtext(".//{*}meta[@type='title']"), [ElementTree.tostring(it) for it in root.findall("{*}file")]


def assert_gives_the_same_nzbs(newsreel, database, release, folder):
    expected = released_nzbs(release)
    newsreel.run("export", "--all", folder)
    exported = [essence(path.read_bytes()) for path in folder.iterdir()]
    by_id = {id: essence(nzb) for id, nzb in expected.items()}
    assert sorted(exported) == sorted(dict(by_id.values()).items())
    assert {id: Catalog(database).get(int(id, 16))[0].label for id in by_id} == {id: it[0] for id, it in by_id.items()}


@each_release
def test_its_catalog_opens_and_grows(release, newsreel, database, database_url, provider, tmp_path):
    load_released(database_url, release)
    tables = sql(
        database_url, "SELECT relname FROM pg_class WHERE relkind = 'r' AND relpersistence = 'p' AND oid > 16383"
    )
    assert all(sql(database_url, f"SELECT FROM {name}") for (name,) in tables)
    assert_gives_the_same_nzbs(newsreel, database, release, tmp_path / "nzbs")

    before = [each.message_ids for each in newsreel.catalog()]
    post(provider, [upload := Uploader(seed=2).rar_set(time.time() - 3600)])
    newsreel.run("resume")
    newsreel.configure(index={"keep_pending": "all"})
    newsreel.run("sync")
    assert sorted(each.message_ids for each in newsreel.catalog()) == sorted([*before, message_ids(upload)])


@each_release
def test_its_backup_is_restored_and_migrated(release, newsreel, database, tmp_path):
    newsreel.run("restore", RELEASED / release / "catalog.backup")
    assert_gives_the_same_nzbs(newsreel, database, release, tmp_path / "nzbs")


@each_release
def test_its_capture_replays(release, newsreel):
    def articles(lines):
        files = (file for line in lines for file in json.loads(line)["files"])
        return sorted((file["name"], file["segments"]) for file in files)

    expected = (RELEASED / release / "replayed.jsonl").read_text().splitlines()
    assert articles(newsreel.run("replay", RELEASED / release / "capture", "--dump").out) == articles(expected)
