import random
import re
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from protocol.kernel import padded
from protocol.names import Kind, fold
from protocol.randomness import random_token
from protocol.subject import Subject, parse_subject
from protocol.text import decode_header

RELEASE = "Quiet.Harbor.S01E02.720p.HDTV.x264-GRP"
TOKEN = "q7ZkP0xWv3RtB9mYcL2hJd8N"
STYLES = [
    '{title} [{n}/{m}] - "{name}" yEnc  {size}',
    '{title} - "{name}" yEnc {size} Bytes',
    '({title}) [{n}/{m}] - "{name}" - {size},46 kB - yEnc ',
    'Re: [48213]-[FULL]-[#a.b.example@EFNet]-[ {title} ]-[{n}/{m}] - "{name}" yEnc ',
    '[ SITE ]-[ www.example.org ]-[ {title} ]-[ partner of www.example.net ] [{n}/{m}]- "{name}" yEnc',
    '<<{title}>><<sponsored by example-news.com>><<{n}/{m}>> "{name}" yEnc',
    '({n}/{m}) - {title} - {size} KB - "{name}" yEnc',
    '{title} {{{{secret}}}} "{name}" [{n} of {m}] yEnc',
    "REPOST: {title} - File {n} of {m}: {name} yEnc",
    "{title} [{n}/{m}] - {name} yEnc {size}",
]
TITLES = [
    RELEASE,
    "Größe & Mädchen <Oak Rain> café",
    "Otter Band - Low Tide (1998)",
    "静かな港 第2巻",
    "Harbor 9f8e28748a64",
]
NAMES = ["grp-qh.part01.rar", "grp-qh.r00", "other.vol00+07.par2", "x.nfo", "03 - Fern.flac", "folder.jpg", "a.7z.002"]


def without_part_counter(subject):
    subject = re.sub(r"(\(\d+/\d+\)) \1$", r"\1", subject)
    return re.sub(r"(.*)\(\d+/\d+\)", r"\1", subject)


def test_an_ordinary_subject():
    assert parse_subject('Low Tide [03/20] - "tide.part02.rar" yEnc  10485760') == Subject(
        "Low Tide", "", "tide.part02.rar", "tide", Kind.ARCHIVE, 2, True, 3, 20, ""
    )


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("title", TITLES)
def test_all_files_of_an_upload_give_its_title(style, title):
    draw = random.Random(1)
    for number, name in enumerate(NAMES, 1):
        subject = parse_subject(style.format(title=title, n=number, m=9, name=name, size=draw.randrange(10**6)))
        assert (subject.title, subject.name) == (title, name)
        assert (subject.number, subject.files) == ((number, 9) if "{n}" in style else (0, 0))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('(????) [1/9] - "tide.rar" yEnc', ""),
        ('(1/9) - Description - "tide.rar" - 1,46 GB - yEnc', ""),
        ('<SITE> www.example.org > sponsored by www.example.net > (1/5) "tide.rar" yEnc', ""),
        ('Otter post voor u op www.example.org - [1/5] - "tide.rar" yEnc', ""),
        ('[27575]-[#example@EFNet]-[Full]-[CD1]-[01/58] - "tide.rar" yEnc', ""),
        (f'Films - [3/9] - "{RELEASE}.part02.rar" yEnc', ""),
        ('(Weekly Books) [1/1] - "Ada Fern - The Long Shore.epub" yEnc', ""),
        (f'(2/9) "grp-qh.rar" - 816,05 MB - {RELEASE} yEnc', RELEASE),
        (f'example.net - {RELEASE} - [2/9] - "grp-qh.rar" yEnc', RELEASE),
        (f'{RELEASE}.part02.rar [2/9] - "{RELEASE}.part02.rar" yEnc', RELEASE),
        (f'{RELEASE}.r01 [2/9] - "{RELEASE}.r01" yEnc', RELEASE),
        (f'"{RELEASE}"(2/9) "grp-qh.rar" yEnc', RELEASE),
        ('[Quiet Harbor]-[S01E02]-[1/9] "a.rar" yEnc', "Quiet Harbor - S01E02"),
        ('[Grp] Quiet Harbor - 05 [BD][720p] [1/9] "a.rar" yEnc', "[Grp] Quiet Harbor - 05 [BD][720p]"),
        ('Learning ASP.NET Slowly [1/9] "a.rar" yEnc', "Learning ASP.NET Slowly"),
        ('Best Of [1/9] "Otter Band - 05 - Fern Song.mp3.par2" yEnc', "Best Of"),
        ('Low Tide - 03 - Fern - "03 - Fern.mp3" yEnc', "Low Tide"),
        ("Otter Band - Low Tide - 14 - Fern.mp3 yEnc", "Otter Band - Low Tide"),
        ("Otter/Band - Low Tide  14 - Fern.mp3", "Otter/Band - Low Tide"),
        ('"Otter Band - Low Tide - back.jpg" yEnc', "Otter Band - Low Tide"),
        ("Otter Band - Fern.mp3 yEnc", ""),
        ("Low Tide 2014 720p - Low Tide 2014 720p.part01.rar yEnc", "Low Tide 2014 720p"),
        ('Low Tide [2/9] - "03 - A name that the server cut sho', "Low Tide"),
        ("Low Tide - low.tide.part01.rar yEnc", "Low Tide"),
    ],
)
def test_titles(text, title):
    assert parse_subject(text).title == title


def test_a_random_token_in_the_place_of_the_title_is_a_tag():
    subject = parse_subject(f'{TOKEN}[2/5] - "0123abcd0123abcd.par2" yEnc')
    assert (subject.title, subject.tag, subject.readable) == ("", TOKEN, False)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"{TOKEN} yEnc ", TOKEN),
        (f"[1/5] - {RELEASE} yEnc 1234", RELEASE),
        ('Mixes [1/5] "Fern 12" mix.mp3" yEnc', 'Fern 12" mix.mp3'),
        ('Tide [1/5] - ""tide.nzb"" yEnc', "tide.nzb"),
        ('[PRiVATE]-[SomeNzb]-[1/dir/Tide_[Grp].mkv]-[3/15] - "" yEnc 98765', "Tide_[Grp].mkv"),
        ("[01/16] - [Grp] Tide - 02 (1080p) [6E8E8065].mkv yEnc  14433", "[Grp] Tide - 02 (1080p) [6E8E8065].mkv"),
        ("Re: does anyone have Low Tide?", ""),
    ],
)
def test_names(text, name):
    assert parse_subject(text).name == name


def test_an_advert_is_no_part_of_a_stem():
    assert parse_subject(f'"{RELEASE}__www.example.org__.nfo" yEnc').stem == RELEASE


@pytest.mark.parametrize("counter", ["[02/17]", "(2|17)", "[2 of 17]", "[ 2/ 17 ]", "02/17]", "2/17", "File 2 of 17:"])
def test_counter_spellings(counter):
    for text in (f'Tide - {counter} "a.rar" yEnc', f'Tide - "a.rar" {counter} yEnc'):
        subject = parse_subject(text)
        assert (subject.title, subject.number, subject.files) == ("Tide", 2, 17)


@pytest.mark.parametrize(
    ("title", "counter"),
    [("Tide [0/7]", (0, 7)), *((title, (0, 0)) for title in ("[9/7]", "Disc 2 of 5", "(2012/2013)", "Live 3/12/1999"))],
)
def test_counters_at_the_edge(title, counter):
    subject = parse_subject(f'{title} "a.rar" yEnc')
    assert (subject.number, subject.files) == counter


@pytest.mark.parametrize("spelling", ["{{s3cret}}", "password: s3cret", "(PW: s3cret)", "Passwort=s3cret"])
def test_passwords(spelling):
    for text in (f'Low Tide {spelling} [1/2] "a.rar" yEnc', f'Low Tide [1/2] "a.rar" {spelling} yEnc'):
        subject = parse_subject(text)
        assert (subject.title, subject.password) == ("Low Tide", "s3cret")


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("Größe".encode(), "Größe"),
        (b"Gr\xf6\xdfe \x80\x81", "Größe €"),
        (b"a\x00b\x0c\xef\xbf\xbfc", "abc"),
        (b"a =?UTF-8?B?R3LDtg==?= =?iso-8859-1?q?=DFe_1?= b", "a Größe 1 b"),
        (b"=?unknown?q?a?= =?utf-8?q?=00?=", "=?unknown?q?a?= =?utf-8?q?=00?="),
    ],
)
def test_decoding(raw, text):
    assert decode_header(raw) == text


def test_any_bytes_are_read_and_are_legal_in_xml():
    draw = random.Random(1)
    pieces = [piece.encode() for style in STYLES + NAMES for piece in re.findall(r"\w+|\W", style)]
    pieces += [b"=?utf-8?b?", b"=?utf-16?q?", b"=?hex?q?", b"?=", b"=D8", "٣²".encode(), b"9" * 30]
    for _ in range(10_000):
        raw = b"".join(draw.choices([*pieces, draw.randbytes(3)], k=draw.randint(0, 30))) + draw.randbytes(1)
        subject = parse_subject(decode_header(raw))
        ElementTree.fromstring(f"<a>{escape(subject.title + subject.tag + subject.name + subject.password)}</a>")
        assert 0 <= subject.number <= subject.files


def test_each_sample_nzb_has_one_identity(samples):
    for path in sorted((samples / "nzb").glob("*.nzb")):
        files = ElementTree.parse(path).iterfind("{*}file")
        subjects = [parse_subject(without_part_counter(file.attrib["subject"])) for file in files]
        assert len({fold(subject.title or subject.tag or subject.stem) for subject in subjects}) == 1, path.name


def test_no_sample_subject_with_a_random_token_is_readable(samples):
    for path in (samples / "subjects").glob("*.txt"):
        for raw in path.read_bytes().split(b"\n"):
            if random_token(padded(raw), 0, len(raw)) != (0, 0):
                subject = parse_subject(decode_header(raw))
                assert (subject.title, subject.readable) == ("", False), raw
