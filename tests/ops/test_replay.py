import json
import time
import zlib

import pytest

from ops.simulator.posts import FIRST_NUMBER, GROUP
from ops.simulator.server import Dialect, Fault, Provider
from protocol.nntp import Chunk
from protocol.release import DAY
from storage import captures
from tests.harness import assert_holds, message_ids, post

OTHER = "alt.binaries.other"


@pytest.fixture
def uploads(provider, uploader):
    uploads = [uploader.rar_set(time.time() - days * DAY, parts=250) for days in (9, 6, 3)]
    post(provider, uploads)
    return uploads


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "captures").mkdir()
    return tmp_path / "captures"


def save(folder, provider, first=0, last=None, group=GROUP):
    """The articles from one place in the group to another, counted from 0."""
    first, last = FIRST_NUMBER + first, FIRST_NUMBER + last if last else provider.groups[group].high
    body = zlib.compress(b"".join(provider.overview(group, first, last)) + b".\r\n")
    captures.save(folder, group, Chunk(first, last, True, bytearray(body)))


def dumped(process):
    releases = map(json.loads, process.out)
    return sorted(sorted(each[2] for file in release["files"] for each in file["segments"]) for release in releases)


def test_a_capture_replays_without_its_provider(newsreel, uploads, folder):
    with Provider(dialect=Dialect.XZVER_YENC) as server:
        post(server, uploads)
        server.inject(Fault.BAD_CHECKSUM)
        newsreel.configure(server)
        newsreel.run("capture", GROUP, folder)

    report = newsreel.run("replay", folder, "--json").json()
    assert report["headers"] == report["segments"] == len(message_ids(*uploads))
    assert (report["releases_out"], report["releases_open"], report["pending"]) == (2, 1, 0)
    assert report["payload_bytes"] > 0


def test_overlapping_captures_count_once(newsreel, provider, uploads, folder):
    for first, last in ((0, 2000), (500, 600), (1500, None)):
        save(folder, provider, first, last)
    replay = newsreel.run("replay", folder, "--dump", "--json")
    assert dumped(replay) == sorted(map(message_ids, uploads))
    report = json.loads(replay.err[0])
    assert (report["headers"], report["counts"]) == (len(message_ids(*uploads)), {})


def test_from_and_to_choose_the_articles(newsreel, provider, uploads, folder):
    save(folder, provider)
    each = len(uploads[0].articles)
    replay = newsreel.run(
        "replay", folder, "--dump", "--from", FIRST_NUMBER + each, "--to", FIRST_NUMBER + 2 * each - 1
    )
    assert dumped(replay) == [message_ids(uploads[1])]
    assert "malformed" not in str(replay.err)


def test_two_groups_are_stored_once_however_often(newsreel, provider, uploader, uploads, folder):
    more = [uploader.rar_set(time.time() - DAY, groups=groups) for groups in ((OTHER,), (OTHER, GROUP))]
    post(provider, more)
    save(folder, provider)
    save(folder, provider, group=OTHER)
    for _ in range(2):
        newsreel.run("replay", folder, "--store")
        assert_holds(newsreel.catalog(), uploads + more)


@pytest.mark.parametrize("kept_bytes", [5, 30, -20], ids=["magic", "header", "body"])
def test_a_damaged_capture_is_named(newsreel, provider, uploads, folder, kept_bytes):
    save(folder, provider)
    [path] = folder.iterdir()
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert path.name in newsreel.fail("replay", folder)


def test_a_capture_cut_after_its_header_is_not_taken_for_an_empty_one(newsreel, provider, uploads, folder):
    save(folder, provider)
    [capture] = captures.find(folder)
    capture.path.write_bytes(capture.path.read_bytes()[: capture.body_offset])
    assert capture.path.name in newsreel.fail("replay", folder)
