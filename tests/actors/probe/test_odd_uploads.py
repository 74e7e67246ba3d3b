"""Uploads as real tools make them, and the awkward ones."""

import io
import zipfile

import pytest
from msgspec.structs import replace

from ops.simulator import contents, hidden
from ops.simulator.posts import Style, Upload
from tests.actors.probe.test_ladder import TITLE, hide, noise
from tests.actors.probe.test_merger import scatter
from tests.harness import assert_holds, post


def renamed(uploader, files):
    return {uploader.random_name(): data for data in files}


def outcomes(entries):
    return [(entry.label, entry.state) for entry in entries]


def test_a_par2_is_found_behind_smaller_files(provider, uploader, probe, start):
    volumes = {f"{TITLE}.part{number}.rar": noise(uploader) for number in range(1, 7)}
    small = [noise(uploader, size) for size in (100, 200, 300, 400)]
    post(
        provider, [hide(uploader, renamed(uploader, [*volumes.values(), *small, contents.par2_index(volumes)]), start)]
    )
    assert outcomes(probe()) == [(TITLE, "listed")]


@pytest.mark.parametrize("last_bytes", [30, 9000])
def test_a_split_7z_without_endings_is_listed(provider, uploader, probe, start, last_bytes):
    [whole] = contents.split_7z("x", {f"{TITLE}.mkv": noise(uploader, 300_000)}, 10**6).values()
    volumes = [*contents.cut(whole[:-last_bytes], -(-(len(whole) - last_bytes) // 6)), whole[-last_bytes:]]
    post(provider, [hide(uploader, renamed(uploader, [noise(uploader, 900), *volumes, noise(uploader, 500)]), start)])
    assert outcomes(probe()) == [(TITLE, "listed")]


def test_a_whole_7z_without_an_ending_is_not_continued_by_the_next_file(provider, uploader, probe, start):
    [whole] = contents.split_7z("x", {f"{TITLE}.mkv": noise(uploader)}, 10**6).values()
    post(provider, [hide(uploader, renamed(uploader, [whole, noise(uploader, 500)]), start)])
    assert outcomes(probe()) == [(TITLE, "listed")]


@pytest.mark.parametrize("endings", [[""], [".zip"], [".z01", ".z02", ".zip"], [".zip.001", ".zip.002"]])
def test_a_zip_is_named_from_its_end(provider, uploader, probe, start, endings):
    data, stem = io.BytesIO(), uploader.random_name()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(uploader.random_name(), noise(uploader, 30_000))
        archive.writestr(f"{TITLE}.mkv", noise(uploader, 150_000))
    volumes = contents.cut(data.getvalue(), data.tell() // len(endings) + 1)
    post(provider, [hide(uploader, {stem + end: it for end, it in zip(endings, volumes, strict=True)}, start)])
    assert outcomes(probe()) == [(TITLE, "listed")]


def test_a_long_nzb_becomes_a_release(provider, uploader, probe, start):
    unseen = uploader.random_set(start)
    document = contents.nzb(unseen.articles, title=TITLE)
    files = {f"{uploader.random_name()}.nzb": document}
    post(provider, [hidden.upload_of(uploader, files, start, style=Style.BARE, part_bytes=len(document) // 19)])
    assert TITLE in [entry.label for entry in probe()]
    assert max(provider.bodies_fetched.values()) == 1


def test_a_readable_release_gets_its_password_from_its_nzb(provider, uploader, probe, start):
    files = {f"{TITLE}.rar": contents.rar5("film.mkv", noise(uploader), encrypted=True)}
    poster = "otter <otter@example.com>"
    upload = hide(uploader, files, start, Style.BARE, poster=poster)
    listing = {f"{TITLE}.nzb": contents.nzb(upload.articles, password="otter")}
    post(provider, [upload, hide(uploader, listing, start, Style.BARE, poster=poster)])
    assert [entry.known_password for entry in probe()] == ["otter"]


def test_small_files_that_cannot_be_merged_do_not_keep_a_release_pending(indexer, provider, uploader, probe, start):
    film = noise(uploader)
    par2 = contents.par2_index({f"{TITLE}.mkv": film, f"{TITLE}.nfo": b"about", f"{TITLE}.sfv": b"sums"})
    post(provider, [scatter(uploader, [par2, film], start)])
    assert outcomes(probe()) == [(TITLE, "listed")]
    assert indexer.sql("SELECT * FROM par2_sets") == []


def test_a_par2_beside_a_cover_still_looks_for_its_file(provider, uploader, probe, start):
    film, stem = noise(uploader), uploader.random_name()
    files = {f"{stem}.par2": contents.par2_index({f"{TITLE}.mkv": film}), f"{stem}.jpg": noise(uploader, 200)}
    post(provider, [hide(uploader, files, start), scatter(uploader, [film], start)])
    assert [(entry.label, entry.files) for entry in probe()] == [(TITLE, 3)]


def test_a_7z_that_its_listing_named_still_joins_its_par2(provider, uploader, probe, start):
    volumes = contents.split_7z(uploader.random_name(), {f"{TITLE}.mkv": noise(uploader, 150_000)}, 60_000)
    uploads = [hide(uploader, volumes, start), scatter(uploader, [contents.par2_index(volumes)], start)]
    post(provider, uploads)
    assert [(entry.label, entry.files, entry.complete) for entry in probe()] == [(TITLE, 4, True)]


def test_a_recovery_volume_that_begins_with_a_large_slice_joins(provider, uploader, probe, start):
    film = noise(uploader)
    index = contents.par2_index({f"{TITLE}.mkv": film})
    recovery = index[:8] + (300_064).to_bytes(8, "little") + index[16:48] + b"PAR 2.0\0RecvSlic"
    upload = scatter(uploader, [film, index, recovery + noise(uploader, 300_000) + index], start)
    post(provider, [upload])
    assert outcomes(probe()) == [(TITLE, "listed")]


def test_a_par2_joins_the_readable_files_of_its_poster(provider, uploader, probe, start):
    film = {f"{TITLE}.mkv": noise(uploader)}
    for files in (film, renamed(uploader, [contents.par2_index(film)])):
        post(provider, [hide(uploader, files, start, Style.BARE, poster="otter <otter@example.com>")])
    assert [(entry.label, entry.files) for entry in probe()] == [(TITLE, 2)]


def test_the_name_and_password_from_an_nzb_outlive_a_merge(provider, uploader, probe, start):
    film = {f"{uploader.random_name()}.rar": noise(uploader)}
    upload = hide(uploader, film, start)
    listing = contents.nzb(upload.articles, title=TITLE, password="otter")
    post(provider, [upload, hide(uploader, {f"{uploader.random_name()}.nzb": listing}, start)])
    probe()
    par2, stem = contents.par2_index(film), uploader.random_name()
    post(provider, [hide(uploader, {f"{stem}.par2": par2, f"{stem}.vol0+1.par2": par2 * 2}, start + 60)])
    assert [(entry.label, entry.known_password) for entry in probe() if entry.files == 3] == [(TITLE, "otter")]


def test_hundreds_of_files_are_merged(indexer, provider, uploader, probe, start):
    volumes = {f"{TITLE}.part{number:03}.rar": noise(uploader, 17_000) for number in range(1, 201)}
    index = hide(uploader, {f"{uploader.random_name()}.par2": contents.par2_index(volumes)}, start)
    upload = Upload(TITLE, index.articles + scatter(uploader, volumes.values(), start).articles)
    post(provider, [upload])
    assert outcomes(probe()) == [(TITLE, "listed")]
    assert_holds(indexer.catalog(), [upload])


def test_two_files_with_one_message_id_are_one_candidate(provider, uploader, probe, start):
    files = {f"{TITLE}.nfo": contents.nfo(TITLE), f"{TITLE}.rar": contents.rar5("film.mkv", b"film")}
    nfo, rar = hide(uploader, files, start).articles
    provider.post([nfo, replace(rar, message_id=nfo.message_id)])
    assert outcomes(probe()) == [(TITLE, "listed")]


def test_a_body_above_the_limit_is_asked_for_once(provider, uploader, probe, start):
    [article] = hide(uploader, renamed(uploader, [b"data"]), start).articles
    provider.post([replace(article, body=lambda: (b"x" * 126 + b"\r\n") * 140_000)])
    assert [entry.findings.body_damaged for entry in probe()] == [True]
    assert provider.commands["BODY"] == 1


@pytest.mark.parametrize("endings", [True, False])
@pytest.mark.parametrize(
    ("pattern", "is_named", "passworded"),
    [
        ("rar3/nzbget/testfile3.part*", True, False),
        ("rar3/nzbget/testfile3encdata.*", True, True),
        ("rar3/nzbget/testfile3encnam.*", False, True),
        ("rar5/nzbget/testfile5encdata.*", True, True),
        ("rar5/nzbget/testfile5encnam.*", False, True),
        ("7z/nzbget-split/*", True, False),
    ],
)
def test_real_sets_are_read(samples, provider, uploader, probe, start, endings, pattern, is_named, passworded):
    stem = uploader.random_name()
    files = {stem + "".join(it.suffixes): it.read_bytes() for it in sorted((samples / "bodies").glob(pattern))}
    post(provider, [hide(uploader, files if endings else renamed(uploader, files.values()), start)])
    [entry] = probe()
    assert (bool(entry.findings.inner_name), entry.findings.passworded) == (is_named, passworded)


def test_a_strangers_nzb_neither_renames_nor_doubles_a_readable_release(indexer, provider, uploader, probe, start):
    victim = uploader.rar_set(start)
    document = contents.nzb(victim.articles + uploader.book(start).articles, title=TITLE)
    post(provider, [victim, hide(uploader, {f"{uploader.random_name()}.nzb": document}, start + 60, Style.BARE)])
    assert [entry.label for entry in probe() if entry.state == "listed"] == [victim.title]
    assert_holds([release for release in indexer.catalog() if release.state == "listed"], [victim])
