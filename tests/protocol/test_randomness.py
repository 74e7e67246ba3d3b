import random
import string

import pytest

from protocol.kernel import padded
from protocol.randomness import is_random, is_readable, random_token
from protocol.subject import parse_subject
from protocol.text import decode_header

BASE62 = string.ascii_letters + string.digits
TOKEN = "q7ZkP0xWv3RtB9mYcL2hJd8N"


def token_of(raw):
    start, end = random_token(padded(raw), 0, len(raw))
    return raw[start:end].decode()


@pytest.mark.parametrize(
    "name",
    [
        *("Up", "Heat", "Face", "1917.2019.1080p", "24.S01E01.720p.x264-QZX", "TheQuietHarborAtNight", "IMG_0102"),
        *(
            "grp-tqhbrxvd720",
            "thequietharboratnight",
            "Тихий берег",
            "静かな港",
            "Größe",
            "Kaze no Minato",
            "My HQ DVDRips",
        ),
        *("Quiet Harbor 9f8e28748a64", f"Quiet.Harbor.{TOKEN}", "Heat.0123abcd0123abcd"),
    ],
)
def test_readable_names(name):
    assert is_readable(name)


@pytest.mark.parametrize(
    "name",
    [
        *("", "---", "20130503", "5512-0", TOKEN, "0123abcd0123abcd", "7d1e52aa-face-4c1b-9e02-55ab0c3d9f10"),
        *("sdfkjghsdfkjghsdf", "QZXKWPVJHGTRMNBD", "Zk3P0xWv-Rt-9mYcL2hJd8Nq7.xQ4", "aK3f-9QxZ-p0Wv-B7mY-c2hJ"),
    ],
)
def test_random_names(name):
    assert not is_readable(name)


@pytest.mark.parametrize("alphabet", [BASE62, "0123456789abcdef"])
def test_drawn_tokens_are_not_readable(alphabet):
    draw = random.Random(1)
    assert not any(is_readable("".join(draw.choices(alphabet, k=draw.randint(18, 140)))) for _ in range(10_000))


def test_only_the_span_counts():
    text = padded(f"harbor{TOKEN}lantern".encode())
    assert is_random(text, 6, 6 + len(TOKEN))
    assert not is_random(text, 0, 6)


@pytest.mark.parametrize(
    "ending", ["", ".part02.rar", ".r00", ".7z.001", ".10", ".mkv", "-sample.mkv", ".par2", ".vol03+04.PAR2", ".nfo"]
)
@pytest.mark.parametrize(
    "style",
    [
        '[03/16] - "{}" yEnc ',
        "{} yEnc ",
        "[3/16] - {} - 47,68MB yEnc  10485760",
        '0123abcd0123abcd - File 1 of 9: "{}" - 1,46 GB - yEnc',
    ],
)
def test_all_files_of_a_set_give_one_token(style, ending):
    assert token_of(style.format(TOKEN + ending).encode()) == TOKEN


@pytest.mark.parametrize(
    "subject",
    [
        f'Up [1/2] - "{TOKEN}.rar" yEnc',
        f'{TOKEN} "harbor.rar" yEnc',
        f'港 "{TOKEN}"',
        f"{TOKEN} harbor",
        "[1/2] yEnc",
        "",
    ],
)
def test_a_word_or_no_name_gives_no_token(subject):
    assert token_of(subject.encode()) == ""


@pytest.mark.parametrize("length", [8, 16, 32, 40])
def test_a_hash_is_a_token_however_few_letters_it_has(length):
    draw = random.Random(length)
    for _ in range(500):
        name = "".join(draw.choices(string.digits + draw.choice(("", "b", "abcdef")), k=length))
        assert {token_of(form.format(name).encode()) for form in ("{} yEnc ", "[1/9] - {} yEnc", '"{}" yEnc')} == {name}


def test_a_subject_with_a_token_has_nothing_readable():
    draw, found = random.Random(2), 0
    between = [*' ._-/"[]()', " - ", "[1/5]", " yEnc ", " File 1 of 9 ", " 4,5 MB ", ".rar", ".part1.rar", ".001", "12"]
    for _ in range(20_000):
        words = ["".join(draw.choices(BASE62, k=draw.choice((3, 8, 20, 20, 32)))) for _ in range(draw.randint(1, 3))]
        pieces = words + draw.choices(between, k=draw.randint(0, 6))
        draw.shuffle(pieces)
        raw = draw.choice(("{}", '"{}" yEnc', "[1/5] - {} yEnc")).format("".join(pieces)).encode()
        if token_of(raw):
            subject, found = parse_subject(decode_header(raw)), found + 1
            assert (subject.title, subject.readable) == ("", False), raw
    assert found > 5_000


def test_any_bytes_give_a_span_within_the_subject():
    draw = random.Random(3)
    for _ in range(5_000):
        raw = bytes(draw.choices(draw.choice((range(256), b'aZ09."+- /')), k=draw.randint(0, 200)))
        start, end = random_token(padded(raw), 0, len(raw))
        assert 0 <= start <= end <= len(raw)
