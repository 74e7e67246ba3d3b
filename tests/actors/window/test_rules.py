"""The grouping rules, a sentence at a time."""

import pytest
from msgspec.structs import replace

from ops.simulator.posts import GROUP
from protocol.release import DAY, HOUR, MINUTE
from tests.actors.window.harness import (
    GROUPS,
    OTHER_GROUP,
    START,
    Indexer,
    apart,
    changed,
    counted,
    flat,
    grouping,
    ids_of,
    index,
    later,
    quoted,
    rar_names,
    titles,
)

EPISODE = "Quiet.Harbour.S01E02.720p.HDTV.x264-MOSSY"
SET = counted(rar_names(EPISODE))


def test_two_posters_of_one_subject_post_two_releases(post):
    uploads = post(SET, START), post(SET, START, poster="someone else")
    assert grouping(index(*uploads)) == apart(*uploads)


def test_a_long_random_name_holds_a_set_together_whoever_posts_it_and_wherever(post, uploader):
    articles = post(counted(rar_names(uploader.random_name(16))), START, parts=20)
    articles = [replace(it, poster=f"poster {n}", groups=(GROUPS[n % 2],)) for n, it in enumerate(articles)]
    [listing] = index(articles)
    assert listing.ids == ids_of(articles)
    assert listing.release.complete and not listing.release.readable


def test_a_short_random_name_needs_its_poster(post):
    uploads = [post(quoted(f"xQ7zK9vW2pLq.part{n}.rar"), START, poster=f"poster {n}") for n in (1, 2)]
    assert grouping(index(*uploads)) == apart(*uploads)


def test_a_title_joins_files_whatever_their_names_and_adverts(post):
    title = f"[48213]-[FULL]-[www.example.com]-[ {EPISODE} ]-"
    assert titles(index(post(counted(["mo-qh.nfo", "mo-qh.rar", "other.mkv"], title), START))) == [EPISODE]


def test_without_a_title_the_stem_joins_volumes_par2_and_sample(post):
    assert titles(index(post(quoted(*rar_names(EPISODE), f"{EPISODE}-sample.mkv"), START))) == [EPISODE]


@pytest.mark.parametrize(
    ("names", "title"),
    [
        ([*rar_names(EPISODE), f"{EPISODE}.subs.rar", "mo-qh-sample.mkv", "proof.jpg"], EPISODE),
        (["Harbour Planner.part1.exe", "Harbour Planner.part2.rar"], "Harbour Planner"),
        (["Quiet.Harbour.CD1.rar", "Quiet.Harbour.CD1.r00", "Quiet.Harbour.CD2.rar"], "Quiet.Harbour.CD1"),
        (["VIDEO_TS.IFO", "VIDEO_TS.VOB", "VTS_01_1.VOB", "VTS_01_2.VOB", "Quiet Harbour.par2"], "Quiet Harbour"),
        (["00001.m2ts", "00002.m2ts", "index.bdmv", "Quiet Harbour.par2"], "Quiet Harbour"),
        (["00-mossy-low_water.m3u", "01-mossy-ebb.flac", "02-mossy-tide.flac"], "mossy-low_water"),
        (["Mossy - Shoal - 01 - Ebb.mp3", "Mossy - Shoal - 02 - Tide.mp3", "cover.jpg"], "Mossy - Shoal"),
        ([*(f"xQ7zK9vW2pLq{n}Rt4mZ" for n in range(120)), "Quiet Harbour.par2"], "Quiet Harbour"),
    ],
)
def test_a_file_counter_joins_the_parts_of_one_work(post, names, title):
    indexer = Indexer(post(counted(names), START))
    [listing] = indexer.read_all(chunk=lambda: 5, flushes=lambda: True).catalog()
    assert (listing.release.title, listing.release.complete) == (title, True)


def test_counters_tell_apart_uploads_that_share_a_title(post):
    stems = ["Salted Almanac", "Woollen Regatta"]
    uploads = [post(counted(rar_names(stem), "Ilse's shelf"), START + n * 9) for n, stem in enumerate(stems)]
    catalog = index(*uploads)
    assert (grouping(catalog), titles(catalog)) == (apart(*uploads), stems)


@pytest.mark.parametrize("total", [8, 150])
def test_random_names_that_count_through_one_total_are_one_release(post, uploader, total):
    names = [[uploader.random_name() for _ in range(total)] for _ in range(2)]
    uploads = [post(counted(some), START + n * MINUTE) for n, some in enumerate(names)]
    assert grouping(index(*uploads)) == apart(*uploads)


def test_random_names_far_apart_in_time_do_not_count_together(post, uploader):
    uploads = [post(counted([uploader.random_name()], total=2, first=n), START + n * 5 * HOUR) for n in (1, 2)]
    assert grouping(index(*uploads)) == apart(*uploads)


def test_a_re_upload_after_three_hours_is_another_copy(post):
    uploads = post(SET, START), post(SET, START + 3 * HOUR + MINUTE)
    assert grouping(index(*uploads)) == apart(*uploads)


def test_a_re_upload_within_three_hours_is_ignored(post):
    original = post(SET, START)
    [listing] = index(original, post(SET, START + 3 * HOUR - MINUTE))
    assert listing.ids == ids_of(original)
    assert (listing.release.files, listing.release.segments) == (5, 15)


def test_a_missing_part_fills_the_nearest_copy(post):
    first, second = post(SET, START), post(SET, START + 10 * HOUR)
    del first[4]
    second += later([second.pop(4)], 4 * HOUR)
    assert grouping(index(first, second)) == apart(first, second)


@pytest.mark.parametrize(("delay", "releases"), [(23 * HOUR, 1), (25 * HOUR, 2)])
def test_an_upload_is_open_for_a_day(post, delay, releases):
    articles = post(SET, START)
    assert len(index(articles[:-1], later(articles[-1:], delay))) == releases


def test_new_files_after_a_pause_are_a_new_upload_but_a_slow_upload_is_one(post):
    halves = post(SET[:2], START), post(SET[2:], START + 4 * HOUR)
    assert grouping(index(*halves)) == apart(*halves)
    assert len(index(post(SET, START, pace=1 / (2.5 * HOUR)))) == 1


def test_a_file_posted_again_in_another_part_size_is_in_the_nzb_once(post):
    whole = post(quoted(f"{EPISODE}.mkv"), START + HOUR, parts=4)
    [listing] = index(post(quoted(f"{EPISODE}.mkv"), START, parts=9)[:2], whole)
    assert listing.ids == ids_of(whole)


def test_a_crosspost_belongs_to_the_first_group_by_priority(post):
    [listing] = index(post(SET, START, groups=("alt.binaries.unread", OTHER_GROUP, GROUP)))
    assert (listing.release.groups, len(listing.stored)) == ([GROUP], 15)


def test_a_changed_group_list_neither_loses_nor_doubles_a_crosspost(post):
    articles = post(SET, START, groups=(GROUP, OTHER_GROUP))
    indexer = Indexer(articles, groups=[OTHER_GROUP])
    indexer.read(OTHER_GROUP, 0, 7)
    indexer.groups = GROUPS
    [listing] = indexer.read_all().catalog()
    assert listing.stored == sorted(ids_of(articles))


def test_the_same_files_in_another_group_are_a_release_of_their_own(post):
    uploads = post(SET, START), post(SET, START, groups=(OTHER_GROUP,))
    assert grouping(index(*uploads)) == apart(*uploads)


@pytest.mark.parametrize(("delay", "releases"), [(2 * HOUR, 1), (4 * HOUR, 2)])
def test_other_files_in_another_group_join_within_three_hours(post, delay, releases):
    assert len(index(post(SET[:2], START), post(SET[2:], START + delay, groups=(OTHER_GROUP,)))) == releases


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("harbour_walk_{:04}.jpg", "harbour_walk"),
        ("Harbour 1998 ({}).png", "Harbour 1998"),
        ("IMG_{:04}.JPG", "IMG"),
        ("DSC0{}.jpg", "DSC"),
        ("Lantern Monthly {}.pdf", "Lantern Monthly"),
        ("harbour clip {}.mp4", "harbour clip"),
        ("harbour-{}-large.jpg", "harbour-large"),
        ("harbour {} of 20.jpg", "harbour of 20"),
    ],
)
def test_numbered_lone_files_are_an_album(post, name, title):
    [listing] = index(post(quoted(*map(name.format, range(8, 14))), START))
    assert (listing.release.title, listing.release.files) == (title, 6)


def test_an_album_is_searchable_by_member(post):
    [listing] = index(post(quoted("harbour_0417.jpg", "harbour_0533.jpg"), START))
    assert {"harbour", "0417", "0533"} <= set(listing.release.words.split())


def test_an_album_takes_members_for_a_day_and_a_lone_member_stays_as_it_was(post):
    pictures = [post(quoted(f"harbour_{n}.jpg"), START + n * 10 * HOUR) for n in range(4)]
    assert titles(index(*pictures)) == ["harbour", "harbour_3"]


@pytest.mark.parametrize(
    "name",
    [
        "Quiet.Harbour.S01E0{}.mkv",
        "Quiet Harbour 1x0{}.avi",
        "[Mossy] Quiet Harbour - 0{} [720p].mkv",
        "Quiet.Harbour.2019.03.0{}.mp4",
        "Quiet Harbour Episode {}.mkv",
        "Quiet Harbour Ep{}.avi",
        "Quiet Harbour Episode {}.mp3",
        "harbour backup {}.zip",
        "harbour {}.nfo",
        "xQ7zK9vW2pLqRt{}mZ.jpg",
    ],
)
def test_episodes_archives_sidecars_and_random_names_are_no_album(post, name):
    assert len(index(post(quoted(*map(name.format, (1, 2, 3))), START))) == 3


@pytest.mark.parametrize(("total", "books", "file_total"), [(100, 20, 0), (100, 19, 100), (99, 20, 99)])
def test_a_large_counter_over_many_releases_counts_the_batch(post, uploader, total, books, file_total):
    names = [f"{uploader.titles.book()}.epub" for _ in range(books)]
    indexer = Indexer(post(counted(names, total=total), START, pace=1 / HOUR))
    catalog = indexer.read_all(chunk=lambda: 2, flushes=lambda: True).catalog()
    assert [listing.release.file_total for listing in catalog] == [file_total] * books


@pytest.mark.parametrize("ending", ["nfo", "sfv", "nzb", "srr", "par2", "vol3+4.par2"])
@pytest.mark.parametrize(("stem", "delay"), [(EPISODE, -5 * HOUR), (EPISODE, MINUTE), ("mo-qh", 20 * HOUR)])
def test_a_sidecar_is_folded_into_its_release(post, ending, stem, delay):
    uploads = (
        post(counted(["mo-qh.rar", "mo-qh.r00"], EPISODE), START),
        post(counted([f"{stem}.{ending}"]), START + delay),
    )
    catalog = index(*uploads)
    assert (grouping(catalog), titles(catalog)) == (apart(flat(*uploads)), [EPISODE])


def test_a_sidecar_named_for_an_album_is_folded_into_it(post):
    names = ["harbour_1998.par2", "harbour_1998_01.jpg", "harbour_1998_02.jpg"]
    assert titles(index(post(quoted(*names), START))) == ["harbour_1998"]


def test_a_sidecar_of_another_poster_or_day_stays_apart(post):
    nfo = quoted(f"{EPISODE}.nfo")
    assert len(index(post(SET, START), post(nfo, START, poster="someone else"), post(nfo, START + 2 * DAY))) == 3


def test_a_release_with_no_readable_name_is_pending_under_its_posted_name(post):
    [listing] = index(post(counted(rar_names("xQ7zK9vW2pLqRt4mZ")), START))
    release = listing.release
    assert (release.title, release.readable, release.worth_probing) == ("xQ7zK9vW2pLqRt4mZ", False, True)


@pytest.mark.parametrize("title", ["Тихая гавань", "静かな港", "مرفأ هادئ"])
def test_a_name_in_any_script_is_readable(post, title):
    [listing] = index(post(counted(rar_names(title)), START))
    assert (listing.release.title, listing.release.readable) == (title, True)


@pytest.mark.parametrize(
    "subject",
    [
        'Größe Häfen - "a.rar" yEnc ({part}/{parts})'.encode("latin-1"),
        'Größe Häfen - "a.rar" yEnc ({part}/{parts})'.encode(),
        b'=?ISO-8859-1?Q?Gr=F6=DFe_H=E4fen?= - "a.rar" yEnc ({part}/{parts})',
        b'=?UTF-8?B?R3LDtsOfZSBIw6RmZW4=?= - "a.rar" yEnc ({part}/{parts})',
        b"=?UTF-8?Q?Gr=C3=B6=C3=9Fe_H=C3=A4fen_-_=22a.rar=22?= =?UTF-8?Q?_yEnc_=28{part}/{parts}=29?=",
        b"=?UTF-8?Q?Gr=C3=B6=C3=9Fe_H=C3=A4fen_-_=22a.rar=22_yEnc_({part}/{parts})?= 2000000",
    ],
)
def test_subjects_in_any_encoding(uploader, subject):
    [listing] = index(uploader.files([(subject, 12)], START))
    assert (listing.release.title, listing.release.files, len(listing.ids)) == ("Größe Häfen", 1, 12)


@pytest.mark.parametrize(
    "subject",
    [
        '"NAME" yEnc ({part}/{parts})',
        '"NAME" yEnc (00{part}/0{parts}) 8601600',
        '"NAME" yEnc({part}/{parts})',
        '"NAME" yEnc [{part}/{parts}]',
        '"NAME" yEnc ({part} of {parts})',
        '"NAME" yEnc ( {part} / {parts} )',
        '"NAME" ({part}/{parts}) yEnc',
        '"NAME" [1/1] yEnc ({part}/{parts})',
        '"NAME" yEnc ({part}/{parts}) [1/1]',
        '"NAME" (1/1) - 8,2 MB - yEnc ({part}/{parts})',
        '(1/1) "NAME" yEnc ({part}/{parts}) - 8601600 bytes',
        "NAME ({part}/{parts})",
        "NAME [{part}/{parts}]",
        "NAME yEnc ({part}/{parts})",
    ],
)
def test_every_spelling_of_the_part_counter(uploader, subject):
    upload = uploader.files([(subject.replace("NAME", f"{EPISODE}.mkv"), 12)], START)
    [listing] = index(upload)
    assert listing.release.title == EPISODE
    assert [ids for _, ids in listing.files] == [[article.message_id for article in upload.articles]]


def test_text_posts_are_only_counted(post, uploader):
    faq = changed(post(["How to post here #"], START), size=9000)
    indexer = Indexer(uploader.chatter(START, count=4), faq).read_all()
    assert (indexer.tally["text"], indexer.catalog()) == (7, [])


@pytest.mark.parametrize(
    ("counter", "size"), [("3/2", 9), ("1/0", 9), ("1/4000000000", 9), ("1/" + "9" * 30, 9), ("1/2", 0), ("1/2", 2**40)]
)
def test_absurd_counters_and_sizes_are_counted_and_skipped(post, counter, size):
    indexer = Indexer(changed(post([f'"harbour.rar" yEnc ({counter})'], START, parts=1), size=size)).read_all()
    assert (indexer.tally["impossible"], indexer.catalog()) == (1, [])


@pytest.mark.parametrize(
    ("lost", "complete", "repairable"),
    [
        (slice(0), True, True),
        (slice(1, 2), False, True),
        (slice(3, 6), False, True),  # One volume, and as much par2.
        (slice(2, 6), False, False),
        (slice(0, 9), False, False),
        (slice(8, None), False, False),
        (slice(9, None), False, True),
    ],
)
def test_what_counts_as_repairable(post, lost, complete, repairable):
    articles = post(SET, START)
    del articles[lost]
    [listing] = index(articles)
    assert listing.release.complete == complete
    assert listing.release.repairable == repairable


def test_an_upload_that_was_broken_off_is_not_repairable(post):
    [listing] = index(changed(post(counted(rar_names(EPISODE, 40))[:3], START), size=700_000))
    assert not listing.release.repairable


def test_the_episodes_of_a_season_under_one_counter_are_each_repairable(post):
    names = [name for n in range(1, 9) for name in rar_names(EPISODE.replace("E02", f"E0{n}"))]
    assert [listing.release.repairable for listing in index(post(counted(names), START))] == [True] * 8


def test_volumes_with_two_bare_digits_need_not_count_from_one(post):
    [listing] = index(post(quoted(*(f"xQ7zK9vW2pLqRt4mZ.{n}" for n in range(10, 20))), START))
    assert listing.release.repairable
