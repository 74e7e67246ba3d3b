"""The planner and the windows together: what gets read, in which order, and across which seams."""

import time

import pytest
from msgspec.structs import replace

from actors.planner import plans
from actors.window import seams
from ops.simulator.posts import GROUP
from ops.simulator.server import Provider
from protocol.release import DAY, HOUR
from storage.shelf import settle
from tests.harness import Sizes, assert_holds, message_ids, post, wait_until

OTHER = "alt.binaries.other"


@pytest.fixture
def aged(uploader):
    """Makes an upload of about 100 articles for each age."""
    return lambda *ages, **posting: [uploader.rar_set(time.time() - age, parts=17, **posting) for age in ages]


@pytest.fixture(params=["readable", "random", "anonymous"])
def long_upload(request, uploader):
    start = time.time() - HOUR
    if request.param == "anonymous":
        upload = uploader.files([(f"{uploader.random_name(32)} yEnc ({{part}}/{{parts}})", 450)], start)
        upload.articles[:] = [replace(each, poster=uploader.random_name()) for each in upload.articles]
        return upload
    return (uploader.rar_set if request.param == "readable" else uploader.random_set)(start, volumes=3, parts=150)


def test_history_goes_back_to_its_age_and_further_once_that_is_raised(indexer, provider, aged):
    uploads = aged(*(days * DAY - 12 * HOUR for days in range(10, 0, -1)))
    post(provider, uploads)

    def whole(catalog):
        return [each for each in uploads if message_ids(each) in [release.message_ids for release in catalog]]

    catalog = indexer.sync(index={"history": "3d"})
    assert whole(catalog) == uploads[-3:]
    assert len(catalog) <= 4  # In doubt, it starts a few articles early.
    assert whole(indexer.sync(index={"history": "7d"})) == uploads[-7:]
    assert_holds(indexer.sync(), uploads)
    assert indexer.progress().tally["headers"] == len(message_ids(*uploads))


def test_the_newest_block_is_read_first(indexer, provider, aged):
    uploads = aged(*range(9 * HOUR, 0, -HOUR))
    post(provider, uploads)
    indexer.sync(sizes=Sizes(block=len(uploads[0].articles)))
    stored = indexer.sql("SELECT title FROM releases ORDER BY indexed_at")
    assert [row.title for row in stored] == [upload.title for upload in reversed(uploads)]


@pytest.mark.parametrize("block", [97, 149, 300])
def test_an_upload_across_blocks_is_one_release(indexer, provider, long_upload, block):
    post(provider, [long_upload])
    assert_holds(indexer.sync(sizes=Sizes(block=block)), [long_upload])


@pytest.mark.parametrize("cut", [1, 151, -1])
def test_an_upload_across_the_lanes_is_one_release(indexer, provider, long_upload, cut):
    provider.post(long_upload.articles[:cut])
    indexer.sync()
    provider.post(long_upload.articles[cut:])
    assert_holds(indexer.sync(), [long_upload])


def test_an_upload_that_comes_an_article_a_poll_is_one_release(indexer, provider, long_upload):
    def is_read(count):
        return (progress := indexer.progress()) and progress.tally.get("headers", 0) == count

    with indexer.running(sizes=Sizes(poll_seconds=0.05)):
        wait_until(lambda: (progress := indexer.progress()) and progress.planned)
        for count, article in enumerate(long_upload.articles[:4], 1):
            provider.post([article])
            indexer.wait_until(lambda count=count: is_read(count))
        provider.post(long_upload.articles[4:])
        indexer.wait_until(lambda: is_read(len(long_upload.articles)))
    assert_holds(indexer.catalog(), [long_upload])


def test_a_new_upload_is_listed_while_history_is_held(indexer, provider, aged):
    old, [new] = aged(*range(9 * HOUR, 0, -HOUR)), aged(10)
    post(provider, old)
    gate = provider.pause_at("XOVER", after=1)
    with indexer.running():
        assert gate.reached.wait(10)
        post(provider, [new])
        indexer.wait_for(new)
        assert indexer.progress().history_left
        gate.release.set()
        indexer.wait_for(*old)


def test_holes_that_fill_late_are_asked_for_again(indexer, provider, long_upload, monkeypatch):
    monkeypatch.setattr(seams, "HOLE_RETRY_SECONDS", (0.1,) * 100)
    late = long_upload.articles[40:300:50]
    provider.withhold(late)
    with indexer.running():
        wait_until(lambda: (progress := indexer.progress()) and progress.planned)
        post(provider, [long_upload])
        indexer.wait_until(lambda: indexer.sql("SELECT 1 FROM ranges WHERE attempts > 0"))
        provider.restore(late)
        indexer.wait_until(lambda: not indexer.sql("SELECT 1 FROM ranges WHERE holes IS NOT NULL"))
    assert_holds(indexer.catalog(), [long_upload])
    assert indexer.progress().tally["headers"] == len(long_upload.articles)


def test_the_next_sync_fills_holes(indexer, provider, aged):
    uploads = aged(HOUR)
    post(provider, uploads)
    provider.withhold(uploads[0].articles[10:50])
    assert [release.state for release in indexer.sync()] == ["incomplete"]
    provider.restore(uploads[0].articles)
    assert_holds(indexer.sync(), uploads)


@pytest.mark.parametrize("shift", [-4_000_000_000, -150, -3, 3, 150, 1000, 10**12])
def test_a_renumbered_group_is_read_on_without_loss_or_duplicates(indexer, provider, aged, shift):
    uploads = aged(*range(6 * HOUR, 0, -HOUR))
    post(provider, uploads[:4])
    indexer.sync()
    post(provider, uploads[4:5])
    provider.renumber(GROUP, provider.groups[GROUP].low + shift)
    indexer.sync()
    post(provider, uploads[5:])
    assert_holds(indexer.sync(), uploads)


@pytest.mark.parametrize("shift", [-1000, -3, 3, 1000])
def test_a_renumbering_under_the_daemon_is_noticed(indexer, provider, aged, shift, monkeypatch):
    monkeypatch.setattr(plans, "SURVEY_SECONDS", 1)
    uploads = aged(*range(4 * HOUR, 0, -HOUR))
    post(provider, uploads[:3])
    with indexer.running():
        indexer.wait_for(*uploads[:3])
        post(provider, uploads[3:])
        provider.renumber(GROUP, provider.groups[GROUP].low + shift)
        indexer.wait_for(*uploads)
    assert_holds(indexer.catalog(), uploads)


def test_a_changed_provider_is_read_on_without_loss_or_duplicates(indexer, provider, aged):
    uploads = aged(*range(5 * HOUR, 0, -HOUR))
    post(provider, uploads[:3])
    indexer.sync()
    with Provider(first_number=77) as other:
        post(other, uploads[1:])
        assert_holds(indexer.sync(server=other, provider={"host": "localhost"}), uploads)


def test_the_gap_after_downtime_is_read_as_history(indexer, provider, aged):
    uploads, sizes = aged(*range(8 * HOUR, 0, -HOUR)), Sizes(block=150)
    post(provider, uploads[:2])
    indexer.sync(sizes=sizes)
    post(provider, uploads[2:])
    assert_holds(indexer.sync(sizes=sizes), uploads)
    assert indexer.sql("SELECT token FROM lanes WHERE lane = 'tail'") == [(0,)]


def test_articles_that_expired_during_downtime_are_skipped(indexer, provider, aged):
    uploads = aged(*range(4 * HOUR, 0, -HOUR))
    post(provider, uploads[:1])
    indexer.sync()
    post(provider, uploads[1:])
    provider.expire(GROUP, len(message_ids(*uploads[:2])))
    assert_holds(indexer.sync(), [uploads[0], *uploads[2:]])


def test_a_wildcard_takes_the_groups_that_match(indexer, provider, aged):
    wanted = aged(HOUR, groups=("alt.sounds.a",)) + aged(HOUR, groups=("alt.sounds.b",))
    post(provider, wanted + aged(HOUR))
    assert_holds(indexer.sync(index={"groups": ["alt.sounds.*"]}), wanted)


@pytest.mark.parametrize(
    ("before", "after"),
    [([GROUP], [OTHER, GROUP]), ([GROUP, OTHER], [OTHER]), ([GROUP, OTHER], [OTHER, GROUP]), ([GROUP], [OTHER])],
)
def test_a_changed_group_list_neither_loses_nor_doubles_crossposts(indexer, provider, aged, before, after):
    uploads = aged(3 * HOUR, 2 * HOUR, HOUR, groups=(GROUP, OTHER))
    articles = [article for upload in uploads for article in upload.articles]
    provider.post(articles[:150])
    indexer.sync(index={"groups": before})
    provider.post(articles[150:])
    assert_holds(indexer.sync(index={"groups": after}), uploads)


def test_an_unfinished_upload_settles_only_once_it_has_been_quiet(indexer, provider, aged):
    old, fresh = aged(HOUR, 20)
    provider.post(old.articles[:-1] + fresh.articles[:-1])
    assert {release.title: release.state for release in indexer.sync()} == {
        old.title: "listed",
        fresh.title: "provisional",
    }


def test_nothing_settles_while_history_may_hold_its_beginning(indexer, provider, aged):
    [upload] = aged(HOUR)
    provider.post(upload.articles[:5])
    gate = provider.pause_at("XOVER", after=1)
    with indexer.running():
        assert gate.reached.wait(10)
        provider.post(upload.articles[5:])
        indexer.wait_until(indexer.catalog)
        settle(indexer.database)
        assert [release.state for release in indexer.catalog()] == ["provisional"]
        gate.release.set()
        indexer.wait_for(upload)


@pytest.mark.parametrize(
    ("date", "message_id"),
    [(b"", b"<\xff\xfe@a>"), (b"soon", b"<a\0b@c>"), (b"1 Jan 9999 00:00 GMT", b"<a@b>"), (b"", b"")],
    ids=["not-text", "nul", "far-future", "empty"],
)
def test_the_survey_survives_any_newest_articles(indexer, provider, aged, date, message_id):
    uploads = aged(2 * HOUR, HOUR)
    for upload in uploads:
        post(provider, [upload])
        for _ in range(70):
            provider.post_line(GROUP, b"\t".join([b"Hello", b"someone", date, message_id, b"", b"100", b"1"]))
        catalog = indexer.sync(index={"history": "7d"})
    assert_holds(catalog, uploads)


def test_many_groups_are_read_at_once_and_empty_ones_are_no_trouble(indexer, provider, aged):
    names = [f"alt.many.{number}" for number in range(60)]
    for name in names:
        provider.add_group(name)
    uploads = []
    for busy in (names[:30], names[20:50]):
        post(provider, new := [upload for name in busy for upload in aged(HOUR, groups=(name,))])
        uploads += new
        assert_holds(indexer.sync(index={"groups": ["alt.many.*"]}), uploads)


def test_a_group_that_vanishes_is_read_on_when_it_returns(indexer, provider, aged):
    uploads = aged(2 * HOUR, HOUR)
    post(provider, uploads[:1])
    with indexer.running():
        indexer.wait_for(uploads[0])
        post(provider, uploads[1:])
        group = provider.groups.pop(GROUP)
        wait_until(lambda: indexer.progress().missing)
        provider.groups[GROUP] = group
        indexer.wait_for(*uploads)
