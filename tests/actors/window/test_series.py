"""A file that follows from the first of its series must read as it would by itself."""

import re
from random import Random

import pytest

from actors.window import sightings
from actors.window.window import Window, WindowSettings
from protocol.nntp import Chunk
from protocol.overview import Priorities

STYLES = [
    'Amber Road [{n}/{m}] - "{name}" yEnc (1/3)',
    '[{n}/{m}] - "{name}" yEnc (2/3) {size}',
    '({n}/{m}) "{name}" - 1,46 GB - yEnc (1/3)',
    '"{name}" [{n}/{m}] yEnc (1/3)',
    '"{name}" yEnc (1/3) {n}/{m}',
    '{name} - [{n}/{m}] "{name}" yEnc (1/3)',
    '{first} [{n}/{m}] - "{name}" yEnc (1/3)',
    '[{n}/{m}] Häfen (2 of 3) - "{name}"(1/3)',
    '[20{n}/20{m}] =?UTF-8?Q?H=C3=A4fen?= "{name}" (1/3)',
    'slogan [1/1] - "{name}"',
    '"Amber {n}" - "{name}" yEnc (1/3)',
]
NAMES = [
    *("amber.road.part{}.rar", "Amber.Road.S01E{}.rar", "amber.r{}", "amber.S{}", "amber.7z.0{}", "amber.x.2{}"),
    *("amber.19{}", "v1.{}", "amber.vol00+{}.par2", "amber_{}.jpg", "IMG{}.JPG", "x.mkv.2{}.jpg", "{}.png"),
    *(
        "Amber - Road - {} - {}.jpg",
        "{} - Road.mp3",
        "xQ7zK9vW2pLqRt4mZ{}.jpg",
        " a{}.jpg",
        "sample-{}.jpg",
        "a/{}.jpg",
    ),
]


def read(subjects):
    row = "{}\t{}\tIlse\t4 Jul 2003 06:21:53 +0100\t<{}@b>\t\t700000\t\r\n"
    text = "".join(row.format(at, subject, at) for at, subject in enumerate(subjects, 1)) + ".\r\n"
    window = Window("g", Priorities(["g"]), WindowSettings())
    window.read(Chunk(1, len(subjects), False, bytearray(text.encode())))
    return window.flush().sightings


def assert_read_as_if_alone(subjects, monkeypatch):
    together = read(subjects)
    monkeypatch.setattr(sightings, "leads_series", lambda *_: False)
    assert together == read(subjects)


@pytest.mark.parametrize("seed", range(5))
def test_invented_series(seed, monkeypatch):
    random, subjects = Random(seed), []
    for style in STYLES:
        for name in NAMES:
            serials = random.sample(["00", "01", "02", "09", "1", "2", "10", "64", "99", "100", "101"], 8)
            total = random.choice([1, 9, 50, 200])
            for serial in serials:
                number = random.choice([serial, f"{random.randrange(12):02}"])
                names = {"name": name.replace("{}", serial), "first": name.replace("{}", serials[0])}
                subjects.append(style.format(n=number, m=total, size=random.randrange(10**6), **names))
    assert_read_as_if_alone(subjects, monkeypatch)


def test_real_subjects_with_other_numbers(samples, monkeypatch):
    random = Random(1)
    texts = (path.read_text(errors="replace") for path in (samples / "nzb").glob("*.nzb"))
    real = [subject.replace("&quot;", '"') for text in texts for subject in re.findall('subject="([^"\t\n]*)"', text)]

    def varied(subject):
        return re.sub(r"\d\b", lambda digit: random.choice([digit[0], *"0" * 3, *"12"]), subject)

    assert_read_as_if_alone([*real, *map(varied, real), *map(varied, real)], monkeypatch)


def test_only_the_first_of_a_series_is_parsed(monkeypatch):
    parsed, parse = [], sightings.parse_subject
    monkeypatch.setattr(sightings, "parse_subject", lambda text: parsed.append(text) or parse(text))
    files = read([f'[{n:02}/30] - "amber.part{n:02}.rar" yEnc (1/3) {n * 999}' for n in range(1, 31)])
    assert ([each.volume for each in files], len(parsed)) == (list(range(1, 31)), 1)
