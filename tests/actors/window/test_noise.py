"""Misdated spam, per-article noise, floods and garbage, and the real uploads amid them."""

import re
import string
from email.utils import formatdate

import pytest
from msgspec.structs import replace

from actors.window.judge import FAKE_VIDEO, Rule
from actors.window.shelving import SAMPLES_PER_RULE
from actors.window.strays import FLOOD_ARTICLES
from actors.window.window import Window, WindowSettings
from ops.simulator.posts import FIRST_NUMBER, GROUP, Article, Tool
from protocol.overview import Priorities
from protocol.release import DAY, HOUR, MINUTE
from tests.actors.window.harness import (
    OTHER_GROUP,
    START,
    Indexer,
    apart,
    changed,
    counted,
    grouping,
    ids_of,
    index,
    later,
    quoted,
    rar_names,
)

SPAM_DATES = {
    "days ahead": lambda random: formatdate(START + 9 * DAY),
    "scattered ahead": lambda random: formatdate(START + random.uniform(0, 12 * DAY)),
    "years back": lambda random: formatdate(START - 3000 * DAY),
    "scattered back": lambda random: formatdate(START - random.uniform(0, 3000 * DAY)),
    "undated": lambda random: "",
}


@pytest.mark.parametrize("dates", SPAM_DATES)
@pytest.mark.parametrize("seconds", [0.001, 700, 1500], ids=["solid", "most", "half"])
@pytest.mark.parametrize("restart", [None, 4000, 7500])
def test_a_burst_of_misdated_spam_does_not_damage_the_uploads_around_it(uploader, dates, seconds, restart):
    uploads = [uploader.rar_set(START, parts=700, pace=1), uploader.random_set(START, parts=700, pace=1)]
    uploads += [uploader.rar_set(START + n * 300, pace=1) for n in range(12)]
    spam = uploader.noise(START + 1000, count=4000, pace=4000 / seconds).articles
    indexer = Indexer(*uploads, [replace(it, date=SPAM_DATES[dates](uploader.random)) for it in spam])
    if restart:
        indexer.read(GROUP, restart, chunk=lambda: 900)
    indexer.read(GROUP, 0, restart, chunk=lambda: 900)
    catalog = indexer.catalog()

    assert grouping(catalog) == apart(*uploads)
    assert all(START <= it.release.first <= it.release.last < START + 2 * HOUR for it in catalog)


@pytest.mark.parametrize("date", ["?", formatdate(0), "1 Jan 2099 00:00 GMT", formatdate(START - 30 * HOUR)])
def test_an_article_with_a_wrong_date_takes_the_frontiers_time(uploader, date):
    articles = uploader.rar_set(START + 100).articles
    articles[10:30] = changed(articles[10:30], date=date)
    _, listing = index(uploader.rar_set(START, parts=400), articles)
    assert listing.ids == ids_of(articles)
    assert listing.release.first >= START


def test_a_date_less_than_a_day_behind_is_believed(uploader):
    slow = changed(uploader.rar_set(START + 100), date=formatdate(START - 20 * HOUR))
    assert index(uploader.rar_set(START, parts=400), slow)[0].release.first == START - 20 * HOUR


def random_posts(uploader, subject, count, alphabet=string.ascii_letters + string.digits, length=24, domain="nyuu"):
    def spell(text, n):
        def word(_):
            return "".join(uploader.random.choices(alphabet, k=length))

        return re.sub("NAME", word, text).replace("PART", str(n % 400 + 1))

    return [
        Article(spell(subject, n).encode(), spell("NAME", n), spell(f"NAME@{domain}", n), START + 9, 739_000, (GROUP,))
        for n in range(count)
    ]


@pytest.mark.parametrize(
    "subject",
    [
        "NAME (PART/400)",
        "NAME yEnc (PART/400)",
        '"NAME" yEnc (PART/400)',
        '[3/9] - "NAME" yEnc (PART/400) 286720000',
        '[3/9] - "NAME.part03.rar" yEnc (PART/400)',
        '[3/9] "NAME.7z.003" - 1,46 GB - yEnc (PART/400)',
        'NAME [3/9] - "NAME" yEnc (PART/400)',
        "NAME - NAME.bin (PART/400) 286720000",
        "[3/9] NAME yEnc [PART/400]",
    ],
)
@pytest.mark.parametrize(
    ("alphabet", "length"),
    [(string.ascii_letters + string.digits, 24), ("0123456789abcdef", 32), (string.ascii_letters, 32)],
    ids=["mixed", "hex", "letters"],
)
def test_per_article_noise_never_leaves_the_kernels(uploader, subject, alphabet, length):
    indexer = Indexer(random_posts(uploader, subject, 1000, alphabet, length))
    window = Window(GROUP, Priorities([GROUP]), WindowSettings())
    window.read(indexer.chunk(GROUP, FIRST_NUMBER, FIRST_NUMBER + 999))
    batch = window.flush()
    assert (batch.sightings, batch.tally["per-article"]) == ([], 1000)


@pytest.mark.parametrize(("parts", "releases"), [(100, 1), (101, 0)])
def test_a_single_article_is_kept_if_its_file_is_small(post, uploader, parts, releases):
    assert len(index(post(quoted(uploader.random_name()), START, parts=parts)[:1])) == releases


@pytest.mark.parametrize(("delay", "kept"), [(5 * MINUTE, 150), (20 * MINUTE, 149)])
@pytest.mark.parametrize("seam", [0, 2500])
def test_a_stray_waits_ten_minutes_for_a_sibling_even_across_a_seam(post, uploader, delay, kept, seam):
    first, *rest = post(quoted(uploader.random_name()), START + 200, parts=150)
    indexer = Indexer([first], later(rest, delay), uploader.rar_set(START, parts=3000, pace=10))
    indexer.read(GROUP, seam)
    indexer.read(GROUP, 0, seam)
    assert len(indexer.catalog()[1].ids) == kept
    assert indexer.tally["per-article"] == 150 - kept


@pytest.mark.parametrize("subject", ["NAME", "NAME (1/1)", '"NAME.mkv" yEnc (1/1)', '[1/1] - "NAME.rar" yEnc (1/50)'])
@pytest.mark.parametrize("domain", ["ngPost", "NAME.com", "NAME.NAME"])
def test_a_flood_of_random_posts_is_capped_and_counted(uploader, subject, domain):
    real = uploader.random_set(START + 10, tool=Tool.NGPOST)
    indexer = Indexer(random_posts(uploader, subject, FLOOD_ARTICLES + 500, domain=domain), real).read_all()
    catalog = indexer.catalog()
    assert indexer.tally["flood"] == 500
    assert len(catalog) == FLOOD_ARTICLES + 1
    assert catalog[-1].ids == ids_of(real)


@pytest.mark.parametrize(
    "condition",
    [
        {"tool": "*@ngPost"},
        {"poster": re.compile("^pest")},
        {"subject": re.compile("Pills")},
        {"group": "*.other"},
        {"tool": "*@ngPost", "group": OTHER_GROUP},
    ],
)
def test_a_rule_counts_its_hits_and_keeps_a_few_whole(post, uploader, condition):
    pest = {"poster": "pest", "tool": Tool.NGPOST, "groups": (OTHER_GROUP,)}
    garbage = [post(counted(rar_names(f"Pills {uploader.titles.film()}")), START + n, **pest) for n in range(9)]
    real = uploader.rar_set(START, tool=Tool.NYUU)
    indexer = Indexer(real, *garbage, rules=[Rule("mine", **condition)])
    catalog = indexer.read_all(chunk=lambda: 7, flushes=lambda: True).catalog()

    assert indexer.tally["rule:mine"] == 9 * 15
    assert [it.ids for it in catalog if not it.release.rule] == [ids_of(real)]
    assert [it.release.complete for it in catalog if it.release.rule == "mine"] == [True] * SAMPLES_PER_RULE


def test_a_tool_rule_comes_before_the_per_article_test(uploader):
    indexer = Indexer(uploader.noise(START, tool=Tool.NGPOST), rules=[Rule("mine", tool="*@ngPost")]).read_all()
    assert +indexer.tally == {"headers": 200, "rule:mine": 200}


@pytest.mark.parametrize(
    ("names", "rule"),
    [
        (["Quiet.Harbour.S01E02.exe"], FAKE_VIDEO),
        (["Quiet_Harbour_S01E02.scr"], FAKE_VIDEO),
        (["Quiet.Harbour.1x02.HDTV.exe"], FAKE_VIDEO),
        (["Quiet Harbour.avi.exe"], FAKE_VIDEO),
        (["Quiet.Harbour.2019.1080p.lnk"], FAKE_VIDEO),
        (["The.Player.2019.1080p.BluRay.exe", "The.Player.2019.1080p.BluRay.par2"], FAKE_VIDEO),
        (["Harbour.Planner.2019.Setup.exe"], ""),
        (["Harbour.Blu-ray.Ripper.2020.exe"], ""),
        (["Mossy.x264.x265.Encoder.v2.1.exe"], ""),
        (["Quiet.Harbour.S01E02.mkv", "Quiet.Harbour.S01E02.exe"], ""),
    ],
)
def test_a_lone_executable_posing_as_a_film_is_garbage(post, names, rule):
    assert [listing.release.rule for listing in index(post(counted(names), START))] == [rule]


@pytest.mark.parametrize(
    ("subject", "files"),
    [
        ('"harbour_{n}.jpg" yEnc (1/1)', 6000),
        ('"harbour.vol{n}+1.par2" yEnc (1/1)', 6000),
        ('"harbour.rar" yEnc (1/2)', 1),
        ('"harbour.rar" yEnc ({n}1/900000) {n}', 1),
    ],
)
def test_thousands_of_articles_under_one_name_are_one_release(subject, files):
    articles = [Article(subject.format(n=n).encode(), "Ilse", f"{n}@b", START, 9000, (GROUP,)) for n in range(6000)]
    [listing] = Indexer(articles).read_all(chunk=lambda: 3000, flushes=lambda: True).catalog()
    assert (listing.release.files, len(listing.stored)) == (files, 6000)
