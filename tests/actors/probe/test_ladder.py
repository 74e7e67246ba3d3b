"""Hidden uploads get their names, through real lanes and a real queue."""

import time

import pytest
from msgspec.structs import replace

from actors.probe import dispatcher
from ops.simulator import contents, hidden
from ops.simulator.posts import Style, Upload
from protocol.nzb import write_nzb
from storage.catalog import Catalog, Query
from storage.probes import ProbeQueue
from tests.harness import assert_holds, post

TITLE = "The.Quiet.Ferry.S01E04.1080p.WEB.H264-OTTER"
PROBING = {"enabled": True}


def hide(uploader, files, start, style=Style.UNTITLED, **options):
    return hidden.upload_of(uploader, files, start, style=style, part_bytes=24_000, **options)


def noise(uploader, size=60_000):
    return uploader.random.randbytes(size)


@pytest.mark.parametrize(
    ("hiding", "source"),
    [
        (hidden.by_yenc_name, "yenc"),
        (hidden.by_rar_entry, "archive"),
        (hidden.by_matroska_title, "matroska"),
        (hidden.by_7z_listing, "archive"),
        (hidden.by_par2_names, "par2"),
        (hidden.by_par2_merge, "par2"),
    ],
)
def test_each_way_of_hiding_is_seen_through(indexer, provider, uploader, probe, start, hiding, source):
    upload = hiding(uploader, TITLE, start)
    post(provider, [upload])
    [entry] = probe()
    assert (entry.label, entry.named_by, entry.state) == (TITLE, source, "listed")
    assert_holds(indexer.catalog(), [upload])
    assert Catalog(indexer.database).search(Query("quiet ferry")) == [entry]
    assert max(provider.bodies_fetched.values()) == 1


def test_the_ladder_stops_at_a_name(provider, uploader, probe, start):
    post(provider, [hidden.by_par2_names(uploader, TITLE, start)])
    probe()
    assert provider.bodies_fetched.total() == 1  # The par2, being the cheapest.


def test_a_posted_nzb_names_what_it_lists_and_gives_its_password(indexer, provider, uploader, probe, start):
    stem = uploader.random_name()
    upload = hide(uploader, {f"{stem}.part{n}.rar": noise(uploader) for n in (1, 2)}, start)
    renamed = [replace(each, subject=each.subject.replace(stem.encode(), b"other")) for each in upload.articles]
    document = contents.nzb(renamed, title=TITLE, password="s3cr&t")
    post(provider, [upload, hide(uploader, {f"{uploader.random_name()}.nzb": document}, start + 60, Style.BARE)])
    [entry] = [entry for entry in probe() if entry.state == "listed"]
    assert (entry.label, entry.named_by, entry.segments) == (TITLE, "nzb", len(upload.articles))
    _, files = Catalog(indexer.database).get(entry.id)
    assert b'<meta type="password">s3cr&amp;t</meta>' in b"".join(write_nzb(entry.label, entry.known_password, files))


def test_a_posted_nzb_of_unseen_articles_becomes_a_release(indexer, provider, uploader, probe, start):
    elsewhere = uploader.random_set(start, volumes=3, parts=400, groups=("alt.binaries.elsewhere",))
    document = contents.nzb(elsewhere.articles, title=TITLE)
    post(
        provider,
        [hidden.upload_of(uploader, {uploader.random_name(): document}, start, style=Style.BARE, part_bytes=40_000)],
    )
    probe()
    assert provider.bodies_fetched.total() > 1  # It runs through several articles.
    listed = [release for release in indexer.catalog() if release.state == "listed"]
    assert [release.title for release in listed] == [TITLE]
    assert_holds(listed, [elsewhere])


def test_a_readable_release_gets_its_nfo_and_inner_name_but_keeps_its_title(provider, uploader, probe, start):
    files = {"tqf.rar": contents.rar5("Other.Name.2020.720p.mkv", noise(uploader), encrypted=True)}
    files["tqf.nfo"] = contents.nfo(TITLE, "tt0123456")
    post(provider, [hide(uploader, files, start, Style.COUNTED, title=TITLE)])
    [entry] = probe()
    assert (entry.label, entry.findings.passworded, entry.findings.imdb) == (TITLE, True, "tt0123456")
    assert entry.findings.inner_name == "Other.Name.2020.720p.mkv"
    assert TITLE in entry.findings.nfo


@pytest.mark.parametrize("inner", ["9fK2mQ8xZr4TbW7vLc1Hn5Js.mkv", "video.mkv", f"{TITLE}.mkv.exe"])
def test_a_random_blank_or_false_name_is_no_name(provider, uploader, probe, start, inner):
    post(provider, [hide(uploader, {f"{uploader.random_name()}.rar": contents.rar5(inner, noise(uploader))}, start)])
    [entry] = probe()
    assert (entry.state, entry.name, entry.findings.inner_name) == ("pending", None, inner)


def test_a_nul_in_a_name_costs_nothing(provider, uploader, probe, start):
    archive = contents.rar5("Night\0Ferry.2021.720p.mkv", noise(uploader))
    name = uploader.random_name()
    bad = hide(uploader, {name: noise(uploader)}, start, Style.BARE, yenc_names={name: "Salt\0.Road.2019.720p.mkv"})
    post(provider, [bad, hide(uploader, {f"{uploader.random_name()}.rar": archive}, start)])
    post(provider, [hidden.by_rar_entry(uploader, TITLE, start)])
    entries = probe()
    assert [entry.state for entry in entries] == ["listed"] * 3
    assert not any("\0" in entry.label for entry in entries)


def test_two_archive_sets_in_one_release_are_both_read(provider, uploader, probe, start):
    files = {
        "main.rar": contents.rar5("a.mkv", noise(uploader)),
        "subs.rar": contents.rar5("b.srt", b"1", encrypted=True),
    }
    post(provider, [hide(uploader, files, start, Style.COUNTED, title=TITLE)])
    [entry] = probe()
    assert (entry.findings.inner_name, entry.findings.passworded) == ("a.mkv", True)


def test_a_candidate_that_comes_after_its_release_settled_is_read(provider, uploader, probe, start):
    upload = hidden.by_rar_entry(uploader, TITLE, start)
    provider.post(upload.articles[1:])
    [entry] = probe()
    assert (entry.settled, entry.name) == (True, None)
    provider.post(upload.articles[:1])
    assert [entry.label for entry in probe()] == [TITLE]


def test_only_the_last_volume_of_a_growing_7z_has_its_tail_read(indexer, provider, uploader):
    upload = hidden.by_7z_listing(uploader, TITLE, time.time() - 30)
    volumes = sorted({article.file_name for article in upload.articles})
    with indexer.running(probe=PROBING):
        for count, volume in enumerate(volumes, 1):
            provider.post([article for article in upload.articles if article.file_name == volume])
            indexer.wait_until(lambda count=count: [len(it.files) for it in indexer.catalog()] == [count])
        indexer.wait_for(upload)
    assert set(provider.bodies_fetched) <= {upload.articles[0].message_id, upload.articles[-1].message_id}


def test_a_7z_listing_may_reach_into_the_volume_before(provider, uploader, probe, start):
    inside = {f"{TITLE}.mkv": noise(uploader)}
    size = len(b"".join(contents.split_7z("x", inside, 10**6).values()))
    files = contents.split_7z(uploader.random_name(), inside, size - 20)
    post(provider, [hide(uploader, files, start)])
    assert [entry.label for entry in probe()] == [TITLE]


def test_missing_and_undecodable_bodies_flag_a_release_and_do_not_hide_it(provider, uploader, probe, start):
    gone = uploader.rar_set(start, title="A.Gone.2020.720p")
    rotten = uploader.rar_set(start, title="B.Rotten.2020.720p")
    post(provider, [gone, Upload(None, [replace(each, body=lambda: b"not yEnc\r\n") for each in rotten.articles])])
    flags = [(entry.state, entry.findings.body_missing, entry.findings.body_damaged) for entry in probe()]
    assert flags == [("listed", True, False), ("listed", False, True)]


def test_a_young_post_gets_one_later_try(indexer, provider, uploader, probe, monkeypatch):
    monkeypatch.setattr(dispatcher, "LATER_SECONDS", 1)
    upload = hidden.by_rar_entry(uploader, TITLE, time.time() - 30)
    provider.post([replace(article, body=None) for article in upload.articles])
    [entry] = probe()
    assert entry.findings.body_missing
    assert provider.commands["BODY"] == 2


def test_the_cache_outlives_a_reset_of_the_queue(indexer, provider, uploader, probe, start):
    post(provider, [hiding(uploader, uploader.titles.episode(), start) for hiding in hidden.HIDINGS[:6]])
    before, fetched = probe(), provider.bodies_fetched.total()
    ProbeQueue(indexer.database).reset()
    assert ProbeQueue(indexer.database).backlog().unreviewed
    assert probe() == before
    assert provider.bodies_fetched.total() == fetched


def test_what_was_indexed_with_probing_off_is_probed_later(indexer, provider, uploader, probe, start):
    post(provider, [hidden.by_yenc_name(uploader, TITLE, start)])
    assert [release.state for release in indexer.sync()] == ["pending"]
    assert not provider.commands["BODY"]
    assert [entry.label for entry in probe()] == [TITLE]
