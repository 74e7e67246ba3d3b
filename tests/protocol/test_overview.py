import re
from email.utils import mktime_tz, parsedate_tz
from random import Random

import pytest

from actors.window.window import Window, WindowSettings
from protocol.nntp import Chunk
from protocol.overview import LINE_MAX_BYTES, Fate, Priorities, scan
from protocol.tools import tool_of

GROUPS = Priorities(["alt.first", "alt.second", "alt.third"])
FIRST = 160_950_000_000


def row(offset=0, subject='"a.rar" yEnc (2/9)', message_id="<a@b>", size="700000", xref="", references=""):
    fields = (FIRST + offset, subject, "Ilse", "4 Jul 2003 06:21:53 +0100", message_id, references, size, "", xref)
    return "\t".join(map(str, fields)).encode("latin-1") + b"\r\n"


def scanned(text, count=1, first=FIRST):
    return scan(bytearray(text), first, first + count - 1, GROUPS, 2)


def test_a_row_gives_its_fields():
    lines, unnumbered = scanned(row() + b".\r\n")
    assert lines.rows[["number", "time", "size", "part", "total", "owner", "fate"]].tolist() == [
        (FIRST, 1057296113, 700000, 2, 9, 2, Fate.KEPT)
    ]
    assert (lines.field(0, "id", "id_end"), lines.field(0, "counter", "counter_end")) == (b"a@b", b"(2/9)")
    assert unnumbered == 0


def test_rows_are_sorted_and_repeats_and_strangers_are_dropped():
    order = [3, 0, -1, 3, 4, 1]
    lines, _ = scanned(b"".join(row(offset, message_id=f"<{n}@b>") for n, offset in enumerate(order)), 4)
    assert lines.rows["fate"].tolist() == [Fate.KEPT, Fate.KEPT, Fate.MISSING, Fate.KEPT]
    assert [lines.field(at, "id", "id_end") for at in (0, 1, 3)] == [b"1@b", b"5@b", b"0@b"]


@pytest.mark.parametrize(
    ("line", "fate"),
    [
        (row(subject='"a\x85\x0c\0.rar" yEnc (2/9)'), Fate.KEPT),
        (row(xref="\t" * 200), Fate.KEPT),
        (row(subject="a.jpg"), Fate.KEPT),
        (row(subject="Any news?", size=900), Fate.TEXT),
        (row(subject='Re: "a.rar" yEnc (2/9)', size=900, references="<c@d>"), Fate.TEXT),
        (row(subject='"a.rar" yEnc (0/9)'), Fate.TEXT),
        (row(subject='"a.rar" yEnc (10/9)'), Fate.IMPOSSIBLE),
        (row(size="many"), Fate.IMPOSSIBLE),
        (row(message_id="a@b"), Fate.MALFORMED),
        (row(message_id="<a b@c>"), Fate.MALFORMED),
        (row(message_id=f"<{'a' * 300}@b>"), Fate.MALFORMED),
        (row(subject="a" * 3000), Fate.MALFORMED),
        (row(xref="a" * LINE_MAX_BYTES), Fate.MALFORMED),
        (b"%d\tcut short\r\n" % FIRST, Fate.MALFORMED),
    ],
    ids=range(14),
)
def test_a_rows_fate_does_not_touch_the_next(line, fate):
    assert scanned(line + row(1), 2)[0].rows["fate"].tolist() == [fate, Fate.KEPT]


@pytest.mark.parametrize(
    ("xref", "owner"),
    [
        ("Xref: host alt.third:1 alt.second:2", 1),
        (f"Xref: host {'alt.unread:1 ' * 20}alt.first:7", 0),
        ("Xref: alt.first alt.first.d:1 x.alt.first:2", 2),
    ],
)
def test_the_owner_is_the_first_indexed_group_in_xref(xref, owner):
    assert scanned(row(xref=xref))[0].rows["owner"][0] == owner


def test_real_overview_is_read_as_a_plain_split_reads_it(samples):
    paths = sorted((samples / "overview").glob("*.over"))
    real = [line for path in paths for line in path.read_bytes().splitlines()]
    for line in real:
        number, subject, _, date, message_id, _, size, *_ = line.split(b"\t")
        lines, _ = scanned(line + b"\r\n", first=int(number))
        part, total = map(int, re.findall(rb"\((\d+)/(\d+)\)", subject)[-1])
        expected = mktime_tz(parsedate_tz(date.decode())), int(size), part, total
        assert lines.rows[["time", "size", "part", "total"]].tolist() == [expected]
        assert lines.field(0, "id", "id_end") == message_id[1:-1]
    assert real


@pytest.mark.parametrize("seed", range(20))
def test_mutated_and_random_lines_never_cost_a_sound_one(seed):
    random = Random(seed)
    subjects = ['[1/2] - "xQ7zK9vW2pLqRt4mZ.rar" yEnc (2/200)', "=?UTF-8?Q?a.rar_=282/9=29?=", "A title - a.rar [2/9]"]
    snippets = [b"\t", b"\n", b"\r", b"\0", b'"', b"(", b"=?", b"?=", b"9" * 25, b" " * 70, b"\xff", b""]
    text = bytearray()
    for offset in range(300):
        line = bytearray(row(offset, random.choice(subjects), f"<{offset}@b>", xref="Xref: host alt.first:1"))
        for _ in range(random.randint(1, 4)):
            at = random.randrange(13, len(line) + 13)
            line[at : at + random.randrange(4)] = random.choice([*snippets, random.randbytes(40)])
        text += line + b"\r\n"
    window = Window("alt.third", GROUPS, WindowSettings())
    window.read(Chunk(FIRST, FIRST + 300, False, text + row(300, '"sound.rar" yEnc (1/1)') + b".\r\n"))
    batch = window.flush()

    assert "sound.rar" in [sighting.name for sighting in batch.sightings]
    assert sum(each.articles for each in batch.sightings) + batch.tally.total() == 2 * batch.tally["headers"]


@pytest.mark.parametrize(
    ("message_id", "tool"),
    [
        (b"PeOtUwWkGeIbPpEuJpCwZsXw-1587103045989@nyuu", "*-*@nyuu"),
        (b"part1of201.gdBsOLiW6ktktveIiYr0@powerpost2000AA.local", "*.*@powerpost2000AA.local"),
        (b"0f3a9c1b@xQ7zK9vW2pLq.com", "*@*.com"),
    ],
)
def test_the_tool_is_the_shape_of_the_message_id(message_id, tool):
    assert tool_of(message_id) == tool
