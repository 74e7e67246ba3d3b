import re
from html import unescape
from random import Random

import pytest

from protocol import marks
from protocol.categories import MOVIES, NAMES, TV, leaves, parent_of
from protocol.labels import Name, label_of

GB = 10**9


def label(name, group="alt.binaries.example", size=GB, **more):
    return label_of(Name(name), [group], size, **more)


@pytest.mark.parametrize(
    ("name", "category", "quality", "seasons", "numbers"),
    [
        ("Tin.Orchard.S01E02.720p.HDTV.x264-MOSSY", 5040, "720p HDTV", [1], [2]),
        ("tin_orchard_s01e02e03_hdtv_xvid", 5030, "HDTV", [1], [2, 3]),
        ("Tin.Orchard.S01E02-E04.2160p.WEB-DL.H.265", 5045, "2160p WEB-DL", [1], [2, 3, 4]),
        ("Tin.Orchard.S01E02-03.1080p.WEB.h264", 5040, "1080p WEB-DL", [1], [2, 3]),
        ("Tin.Orchard.S01E02-720p", 5040, "720p", [1], [2]),
        ("Tin.Orchard.S00E01.480p", 5030, "480p", [0], [1]),
        ("Tin Orchard - 3x26 Pinwheel DVDRip", 5030, "DVD", [3], [26]),
        ("Tin Orchard Season 2 Episode 11 1080p", 5040, "1080p", [2], [11]),
        ("Tin.Orchard.S02.1080p.Blu-ray.x264", 5040, "1080p BluRay", [2], []),
        ("Tin.Orchard.S01-S03.720p", 5040, "720p", [1, 2, 3], []),
        ("Tin.Orchard.2026.03.07.Edda.Dunnock.720p.WEB.h264", 5040, "720p WEB-DL", [2026], []),
        ("Tin.Orchard.S01E02.GERMAN.DL.720p", 5020, "720p", [1], [2]),
        ("Tin.Orchard.S01E02.The.French.Lesson.720p", 5040, "720p", [1], [2]),
        ("[Wicket] Tin Orchard - 05v2 (1080p) [0A1B2C3D]", 5070, "1080p", [], [5]),
        ("[Wicket] Tin Orchard S2 - 1005 [720p]", 5070, "720p", [2], [1005]),
        ("NHL.2026.03.07.Herons.vs.Narwhals.720p", 5060, "720p", [2026], []),
        ("The.Italian.Ferry.2024.1080p.BluRay.DTS.5.1.x264-MOSSY", 2040, "1080p BluRay", [], []),
        ("Quiet.Ferry.2024.1920x1080.FLAC.2.0x264", 2040, "1080p", [], []),
        ("Quiet.Ferry.2024.1080p.BluRay.REMUX.AVC", 2050, "1080p Remux", [], []),
        ("Quiet.Ferry.2024.2160p.UHD.BluRay.x265", 2045, "2160p BluRay", [], []),
        ("Quiet.Ferry.2024.3D.HSBS.1080p", 2060, "1080p", [], []),
        ("Quiet.Ferry.2024.FRENCH.DVDRip.XviD", 2010, "DVD", [], []),
        ("xXx.Quiet.Ferry.2024.DVDRip", 2030, "DVD", [], []),
        ("Quiet.Ferry.26.03.07.XXX.1080p", 6000, "1080p", [], []),
        ("Edda_Dunnock-Tidal_Kettle-WEB-2024-MOSSY", 3010, "", [], []),
        ("Edda Dunnock - Tidal Kettle - 05 (2024) FLAC", 3040, "FLAC", [], []),
        ("Edda Dunnock - Tidal Kettle (Unabridged) MP3", 3030, "MP3", [], []),
        ("Edda.Dunnock.Tidal.Kettle.2024.RETAIL.EPUB.eBook", 7020, "", [], []),
        ("Inkwell.Studio.v4.2.x64.Incl.Keygen", 4010, "", [], []),
        ("Inkwell.XviD.Converter.v4.2.MacOSX", 4030, "", [], []),
        ("Narwhal.Racer.PS4-MOSSY", 1000, "", [], []),
        ("Tin.Orchard.S01E02.Going.Dutch.1080p.WEB.h264", 5040, "1080p WEB-DL", [1], [2]),
        ("Tin.Orchard.S01E02.Le.Bac.FRENCH.720p", 5020, "720p", [1], [2]),
        ("Tin.Orchard.S01E02.The.Anime.Fair.720p", 5040, "720p", [1], [2]),
        ("Tin.Orchard.S01E02.Vinyl", 5040, "", [1], [2]),
        ("NFL.Hard.Days.S01E02.720p", 5040, "720p", [1], [2]),
        ("Tin Orchard Season 1 - Tin.Orchard.S01E05.720p", 5040, "720p", [1], [5]),
        ("The.4x100.Relay.S02E03+E04.720p", 5040, "720p", [2], [3, 4]),
        ("Tin.Orchard.S1.1080p", 5040, "1080p", [1], []),
        ("Tin.Orchard.S01xE02.720p", 5040, "720p", [1], [2]),
        ("Tin.Orchard.2019.E05.1080p", 5040, "1080p", [], [5]),
        ("Tin.Orchard.2019.1of3.720p.HDTV", 5040, "720p HDTV", [], []),
        ("Tin.Tonight.07.03.2026.720p", 5040, "720p", [2026], []),
        ("Tin.Tonight.20260307.720p", 5040, "720p", [2026], []),
        ("[REQ] Tin Orchard - 1x02 - Pilot 720p", 5040, "720p", [1], [2]),
        ("[Wicket] Tidal Kettle 05 [1080p]", 5070, "1080p", [], [5]),
        ("[Wicket].Tidal.Kettle.-.05.[720p]", 5070, "720p", [], [5]),
        ("[Wicket][Tidal Kettle][01-03][720p]", 5070, "720p", [], [1, 2, 3]),
        ("[Wicket] Kettle - 100 Tales - 05 [720p]", 5070, "720p", [], [5]),
        ("[Wicket] Ferry 13 (1995) [720p]", 2040, "720p", [], []),
        ("[Wicket] Quiet Ferry 720p H.264 [AAC]", 2040, "720p", [], []),
        ("Formula.1.2026.Heron.Grand.Prix.720p", 5060, "720p", [], []),
        ("Quiet.Ferry.2024.720p.x264-S78", 2040, "720p", [], []),
        ("Quiet.Ferry.2024.720p.SBS.WEB-DL", 2040, "720p WEB-DL", [], []),
        ("Quiet.Ferry.2024.COMPLETE.BLURAY-MOSSY", 2050, "BluRay", [], []),
        ("Quiet.Ferry.2024.Multilanguage.DVDRip.XviD", 2030, "DVD", [], []),
        ("Ferry.Reloaded.2003", 2020, "", [], []),
        ("Narwhal.Racer-RELOADED", 4050, "", [], []),
        ("xXx.Quiet.Ferry.720p", 2040, "720p", [], []),
        ("Dovecote.26.03.07.Edda.1080p.MP4-MOSSY", 6000, "1080p", [], []),
        ("Edda_Dunnock-XXX-CD-FLAC-2024-MOSSY", 3040, "FLAC", [], []),
        ("Edda Dunnock - Tidal Kettle (2024) [WEB-DL FLAC]", 3040, "FLAC", [], []),
        ("Edda_Dunnock-Tidal_Kettle-DVDRip-x264-2024-MOSSY", 3020, "", [], []),
        ("MP3.Tagger.v2.1.Incl.Keygen", 4010, "", [], []),
        ("Mastering.Wii.2024.EPUB", 7020, "", [], []),
        ("holiday", 8010, "", [], []),
    ],
)
def test_a_name_gives_its_label(name, category, quality, seasons, numbers):
    found = label(name)
    assert (found.category, found.quality, *map(list, found.episodes[:2])) == (category, quality, seasons, numbers)


@pytest.mark.parametrize(
    ("context", "category"),
    [
        ({"extension": "flac"}, 3040),
        ({"extension": "epub", "group": "alt.binaries.sounds.mp3"}, 7020),
        ({"extension": "cbz"}, 7030),
        ({"extension": "mkv"}, 2020),
        ({"extension": "jpg"}, 8010),
        ({"extension": "rar", "group": "alt.binaries.e-book.magazines"}, 7010),
        ({"extension": "mp3", "group": "alt.binaries.sounds.audiobooks"}, 3030),
        ({"extension": "jpg", "group": "alt.binaries.pictures.erotica"}, 6000),
        ({"extension": "jpg", "group": "alt.binaries.pictures.adult"}, 6000),
        ({"extension": "epub", "group": "alt.binaries.e-book.young-adult"}, 7020),
        ({"spotted": 4050}, 4050),
        ({"spotted": 6010}, 6000),
        ({"spotted": 5050}, 5040),
    ],
)
def test_contents_groups_and_spots_decide_what_the_name_does_not(context, category):
    assert label("Tidal Kettle (2024)", **context).category == category


def test_a_year_in_the_title_is_not_the_year():
    assert [label(name).year for name in ("Ferry.2049.2017.720p", "1917.720p", "Ferry.2160p")] == [2017, None, None]


def test_any_name_gets_a_category_that_holds_releases():
    random = Random(1)
    parts = [*marks.MARKS, *["s01", "e02", "1x02", "2024", "03", "-", " - ", "[", "]", "é", "٣", "²", "", "_"] * 9]
    for _ in range(3000):
        name = random.choice(". ").join(random.choices(parts, k=random.randrange(8)))
        context = {"extension": random.choice(["", *marks.BY_EXTENSION]), "spotted": random.choice([0] * 40 + [*NAMES])}
        assert label(name, random.choice(["x", *marks.BY_GROUP]), **context).category in leaves((), adult=True), name


def test_films_and_episodes_agree_with_a_public_indexer(samples):
    feed = (samples / "feeds/newznab/omgwtf-2017.xml").read_text()
    items = re.findall(r"<item>.*?<title>(.*?)<.*?<category[^>]*>(\w+)", feed, re.S)
    expected = {
        unescape(title): {"TV": TV, "Movies": MOVIES}[kind] for title, kind in items if kind in ("TV", "Movies")
    }
    assert len(expected) > 50
    assert {title: parent_of(label(title).category) for title in expected} == expected
