import gzip
import time

import pytest
from msgspec.structs import replace

from actors.manifests.joining import join_due
from ops.commands.importing import import_
from ops.commands.regroup import regroup
from ops.errors import Problem
from ops.simulator import contents
from ops.simulator.posts import GROUP, Style, Upload
from protocol.bodies.posted_nzb import read_nzb
from protocol.entry import KEPT_STATES
from protocol.release import DAY
from storage.catalog import Catalog
from tests.command import Newsreel
from tests.harness import assert_holds, message_ids, post

TITLE = "Glass.Orchard.2022.1080p.BluRay.x264-WREN"
START = time.time() - 3 * DAY


@pytest.fixture
def load(newsreel, tmp_path, monkeypatch):
    """Save {name: bytes} in a folder, and import that in this process."""
    monkeypatch.setenv("NEWSREEL_HOME", str(newsreel.home))

    def load(files):
        (folder := tmp_path / f"my nzbs {len(list(tmp_path.iterdir()))}").mkdir()
        for name, data in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(data)
        import_([folder])

    return load


def entries(database):
    return sorted((entry for entry, _ in Catalog(database).everything(KEPT_STATES)), key=lambda entry: entry.label)


def resubjected(upload, subject):
    return [replace(each, subject=subject(each), posted=each.posted - 30 * DAY) for each in upload.articles]


def test_each_nzb_is_one_release_under_its_title_or_file_name(load, indexer, uploader):
    mixed = Upload(None, uploader.rar_set(START).articles + uploader.book(START - 9 * DAY).articles)
    alike, wordy = uploader.random_set(START), uploader.book(START, parts=1)
    pages = [uploader.files([(f'"scan_{n}.jpg" yEnc ({{part}}/1)', 1)], START, poster="a") for n in (1, 2)]
    load(
        {
            "a.nzb": contents.nzb(mixed.articles, title=TITLE, password="s3cr&t"),
            "deep/Café Tern {{o}}t}}.NZB.gz": gzip.compress(contents.nzb(resubjected(alike, lambda _: b"x1 (1/1)"))),
            "Wordy.nzb": contents.nzb(resubjected(wordy, lambda _: b"just some words")),
            **{f"Scan {n}.nzb": contents.nzb(page.articles) for n, page in enumerate(pages)},
            "notes.txt": b"Not an NZB.",
            "._a.nzb": b"\0\5\26\7",
        }
    )
    assert [(it.label, it.known_password, it.state) for it in entries(indexer.database)] == [
        ("Café Tern", "o}}t", "listed"),
        (TITLE, "s3cr&t", "listed"),
        *((name, "", "listed") for name in ("Scan 0", "Scan 1", "Wordy")),
    ]
    assert_holds(indexer.catalog(), [mixed, alike, wordy, *pages])


def test_bad_files_are_named_and_the_rest_goes_in(load, indexer, uploader, capsys):
    upload = uploader.rar_set(START)
    good = contents.nzb(upload.articles)
    bad = {"cut.nzb": good[:-300], "empty.nzb": b"", "page.nzb": b"<html/>", "torn.nzb.gz": gzip.compress(good)[:-40]}
    with pytest.raises(Problem, match="5 of the paths"):
        load(bad | {"good.nzb": good, "bomb.nzb.gz": gzip.compress(bytes(65 << 20), 1)})
    errors = capsys.readouterr().err
    assert all(name in errors for name in [*bad, "cut short", "exceeds"])
    assert_holds(indexer.catalog(), [upload])


@pytest.mark.parametrize("order", ["import first", "index first"])
def test_what_the_index_also_reads_is_not_doubled(load, indexer, provider, uploader, order):
    plain, hidden, holed = uploader.rar_set(START), uploader.random_set(START), uploader.rar_set(START)
    files = [uploader.files(Style.BARE.templates("", {uploader.random_name(): 3}), START) for _ in range(4)]
    scattered = Upload(None, [article for file in files for article in file.articles])
    post(provider, [plain, hidden, holed, scattered])
    provider.withhold(holed.articles[5:25])
    nzbs = {
        "Plain Tale.nzb": contents.nzb(plain.articles),
        "Hidden Tale.nzb": contents.nzb(resubjected(hidden, lambda it: b'"tale%b"' % it.file_name[24:].encode())),
        "Holed Tale.nzb": contents.nzb([replace(each, poster="Another") for each in holed.articles]),
        "Scattered Tale.nzb": contents.nzb(scattered.articles),
    }
    steps = [lambda: load(nzbs), lambda: indexer.sync(probe={"enabled": True})]
    first, second = steps if order == "import first" else reversed(steps)
    first()
    ids = [entry.id for entry in entries(indexer.database)]
    second()
    load(nzbs)
    load({"download.nzb": nzbs["Plain Tale.nzb"]})
    assert [(it.title, it.state) for it in indexer.catalog()] == [(name[:-4], "listed") for name in sorted(nzbs)]
    assert_holds(indexer.catalog(), [plain, hidden, holed, scattered])
    assert all(map(Catalog(indexer.database).get, ids))


def test_headers_that_come_later_are_joined_without_probing_or_spots(load, indexer, provider, uploader):
    uploads = [uploader.rar_set(START), uploader.random_set(START)]
    load({f"Early Bird {number}.nzb": contents.nzb(upload.articles) for number, upload in enumerate(uploads)})
    post(provider, uploads)
    with indexer.running(roles=("index",)):
        indexer.wait_until(lambda: indexer.sql("SELECT count(*) FROM merges") == [(2,)])
    assert [it.title for it in indexer.catalog()] == ["Early Bird 0", "Early Bird 1"]
    assert_holds(indexer.catalog(), uploads)


def test_regroup_leaves_alone_what_only_an_nzb_brought(load, indexer, provider, uploader):
    mixed = Upload(None, uploader.rar_set(START).articles + uploader.book(START - 9 * DAY).articles)
    load({"Mixed Bag.nzb": contents.nzb(resubjected(mixed, lambda _: b"x1 (1/1)"))})
    post(provider, [uploader.rar_set(START)])
    before = indexer.sync()
    regroup(GROUP, None, None)
    assert indexer.catalog() == before


def test_half_an_upload_waits_for_its_other_half(load, indexer, provider, uploader):
    upload = uploader.rar_set(time.time())
    load({"Early.nzb": contents.nzb(upload.articles[:20], title="Early Bird")})
    for articles in (upload.articles[:18], upload.articles[18:]):
        provider.post(articles)
        indexer.sync()
        join_due(indexer.database)
    assert {it.title: len(it.message_ids) for it in indexer.catalog()} == {"Early Bird": 20, upload.title: 57}


def test_a_file_name_that_says_nothing_takes_no_name_away(load, indexer, provider, uploader):
    post(provider, [upload := uploader.rar_set(START)])
    indexer.sync()
    load({"download {{otter}}.nzb": contents.nzb(upload.articles)})
    assert [(it.label, it.known_password) for it in entries(indexer.database)] == [(upload.title, "otter")]


def test_export_and_import_give_the_same_catalog(newsreel, indexer, provider, uploader, new_database, tmp_path):
    locked = uploader.rar_set(START, title=f"{TITLE} {{{{otter}}}}")
    uploads = [locked, uploader.album(START), uploader.pictures(START, style=Style.BARE), uploader.random_set(START)]
    post(provider, uploads)
    indexer.sync()
    newsreel.run("export", "--all", tmp_path / "first")
    other = Newsreel(tmp_path / "other", provider, new_database())
    other.run("import", tmp_path / "first")
    assert [it["title"] for it in other.run("search", "glass", "orchard", "--json").json()] == [TITLE]
    other.run("export", tmp_path / "second")

    def described(folder):
        nzbs = [read_nzb(path.read_bytes()) for path in folder.iterdir()]
        return sorted((it.title, it.password, [(file.subject, file.segments) for file in it.files]) for it in nzbs)

    assert described(tmp_path / "second") == described(tmp_path / "first")
    assert sorted(it.message_ids for it in other.catalog()) == sorted(map(message_ids, uploads))


def test_real_nzbs_keep_every_article(load, indexer, samples):
    files = {path.name: path.read_bytes() for path in (samples / "nzb").iterdir() if path.stat().st_size < 200_000}
    load(files)
    expected = [
        (nzb.title or name[:-4], sorted(segment.message_id for file in nzb.files for segment in file.segments))
        for name, data in files.items()
        if (nzb := read_nzb(data))
    ]
    assert sorted((it.title, it.message_ids) for it in indexer.catalog()) == sorted(expected)
