import pytest
from msgspec.structs import replace

from ops.simulator import contents, hidden
from ops.simulator.posts import Style, Upload
from protocol.release import HOUR
from storage.catalog import Catalog
from storage.groups import Groups
from storage.probes import ProbeQueue
from tests.harness import assert_holds, post

TITLE = "Harbour.Lights.2024.1080p.BluRay.x264-HERON"


def scatter(uploader, files, start):
    """Each file under a random name and a poster of its own."""
    named = ({uploader.random_name(): data} for data in files)
    uploads = (hidden.upload_of(uploader, one, start, style=Style.BARE, part_bytes=24_000) for one in named)
    return Upload(TITLE, [article for upload in uploads for article in upload.articles])


@pytest.fixture
def volumes(uploader):
    return {f"{TITLE}.part{number}.rar": uploader.random.randbytes(50_000) for number in (1, 2, 3)}


@pytest.fixture
def everything(volumes):
    return [contents.par2_index(volumes), *volumes.values()]


def test_a_merge_is_logged_keeps_old_ids_and_spends_its_list(indexer, provider, uploader, probe, start, everything):
    post(provider, [scatter(uploader, everything, start)])
    indexer.sync()
    ids = [row.id for row in indexer.sql("SELECT id FROM releases")]
    [entry] = probe()
    catalog = Catalog(indexer.database)
    assert len(ids) == 4
    assert {catalog.get(each)[0].id for each in ids} == {entry.id}
    assert {merge.release for merge in catalog.merges(entry.id)} == set(ids) - {entry.id}
    assert indexer.sql("SELECT * FROM par2_sets") == indexer.sql("SELECT * FROM par2_files") == []


@pytest.mark.parametrize("apart", [120, 5 * HOUR])
def test_two_uploads_of_the_same_content_stay_two(indexer, provider, uploader, probe, start, everything, apart):
    uploads = [scatter(uploader, everything, start), scatter(uploader, everything, start + apart)]
    post(provider, uploads)
    assert [entry.label for entry in probe()] == [TITLE, TITLE]
    assert_holds(indexer.catalog(), uploads)


def test_files_that_come_after_their_par2_join_it(indexer, provider, uploader, probe, start, everything):
    first, second = scatter(uploader, everything[:2], start), scatter(uploader, everything[2:], start + HOUR)
    post(provider, [first])
    assert [entry.state for entry in probe()] == ["pending"]  # A third of it is nothing to offer.
    post(provider, [second])
    assert [(entry.label, entry.state) for entry in probe()] == [(TITLE, "listed")]
    assert_holds(indexer.catalog(), [Upload(TITLE, first.articles + second.articles)])


def test_late_parts_and_a_second_reading_leave_a_merge_whole(indexer, provider, uploader, probe, start, everything):
    upload = scatter(uploader, everything, start)
    provider.post(upload.articles[:-1])
    probe()
    provider.post([replace(upload.articles[-1], posted=start + 60)])
    probe()
    [state] = Groups(indexer.database).states([upload.articles[0].groups[0]])
    Groups(indexer.database).add_history(state.name, [(state.low, state.high)])
    assert [entry.state for entry in probe()] == ["listed"]
    assert_holds(indexer.catalog(), [upload])


def test_files_beyond_reach_or_of_another_length_stay_out(provider, uploader, probe, start, everything):
    par2, one, two, _ = everything
    post(provider, [scatter(uploader, [par2, one + b"more"], start), scatter(uploader, [two], start + 49 * HOUR)])
    assert [entry.files for entry in probe()] == [1, 1, 1]


def test_a_strangers_par2_neither_renames_nor_swallows(indexer, provider, uploader, probe, start):
    data = uploader.random.randbytes(50_000)
    readable = hidden.upload_of(uploader, {"film.rar": data}, start, title="Honest.Film.2020.720p", part_bytes=24_000)
    strangers = scatter(uploader, [contents.par2_index({f"{TITLE}.rar": data})], start + 60)
    post(provider, [readable, strangers])
    assert [entry.label for entry in probe() if entry.state == "listed"] == ["Honest.Film.2020.720p"]
    assert_holds(indexer.catalog(), [readable, strangers])


def test_a_list_that_is_never_spent_expires(indexer, provider, uploader, probe, start, everything):
    post(provider, [scatter(uploader, everything[:1], start)])
    probe()
    queue = ProbeQueue(indexer.database)
    queue.expire(days=14, cache_days=90, limit=100)
    assert len(indexer.sql("SELECT * FROM par2_files")) == 4
    indexer.sql("UPDATE par2_sets SET noted_at = now() - interval '15 days'")
    indexer.sql("UPDATE fingerprints SET noted_on = current_date - 15")
    queue.expire(days=14, cache_days=90, limit=100)
    assert indexer.sql("SELECT * FROM par2_files") == indexer.sql("SELECT * FROM fingerprints") == []
    assert len(indexer.sql("SELECT * FROM inspections")) == 1
