import re
from random import Random

import pytest
from msgspec.structs import replace

from ops.simulator import contents
from ops.simulator.posts import head_of, overview_row
from ops.simulator.spots import SpotPoster
from protocol.articles import ArticleCommand, ArticlePipeline
from protocol.replies import Command, OversizedReply
from protocol.spot import MODERATORS, Outcome, Row, Signed, read_row, rows_of, spot_id, verify
from protocol.spot_categories import category_of
from protocol.spot_contents import Oversized, read_bodies, read_head

NOW = 1_790_000_000


@pytest.fixture(scope="module")
def posted():
    return SpotPoster().spot("Café Tern | Live", b"<nzb/>", NOW)[-1]


def row_of(article):
    [row] = rows_of(overview_row(article, 1))
    return row


def test_real_spots_verify_or_fail_as_their_file_says(samples):
    rows = list(rows_of((samples / "spots/free.pt.over.tsv").read_bytes()))
    assert [isinstance(verify(row), Signed) for row in rows] == [True] * 8 + [False]
    spots, disposals = zip(*(read_row(row, NOW) for row in rows), strict=True)
    assert [str(each.outcome) for each in spots] == [
        *("disposal", "malformed", "disposal", "disposal"),  # The second names no spot.
        *["waiting"] * 4,
        "forged",
    ]
    assert [each.signer == MODERATORS for each in disposals if each] == [False, True, True]
    assert disposals[0].spot == spot_id(rows[0].subject.split()[1].decode())
    assert [each.category for each in spots[4:8]] == [2050, 3040, 4010, 6000]
    assert all(title.isprintable() and not title.isascii() for title in (spots[4].title, spots[5].title))
    assert verify(rows[2]._replace(subject=rows[3].subject)) is Outcome.FORGED


def test_real_articles_give_their_description_and_nzb(samples):
    for path in sorted((samples / "spots").glob("*.article")):
        head, _, body = path.read_bytes().replace(b"\r\n", b"\n").partition(b"\n\n")
        fields = dict(re.findall(rb"(?m)^([\w-]+): (.*)", head))
        row = Row(1, 0, fields[b"Message-ID"][1:-1].decode(), fields[b"Subject"], fields[b"From"])
        assert read_row(row, NOW)[0].outcome is Outcome.WAITING
        details = read_head(head.replace(b"\n", b"\r\n"))
        assert details.description.encode("ascii", "replace").split() == body.strip().rstrip(b".").split()
        assert [each.encode() for each in details.nzb_articles] == re.findall(rb"<NZB><Segment>(.*?)<", head)


def test_a_title_is_what_was_signed(posted):
    row = row_of(posted)
    for subject in (row.subject, row.subject + b" | tag", b"=?UTF-8?Q?Caf=C3=A9_Tern?= | Live"):
        assert read_row(row._replace(subject=subject), NOW)[0].title == "Café Tern | Live"


def test_forgeries(posted):
    row, other = row_of(posted), SpotPoster(5)
    disposal = row_of(other.disposal(posted, NOW))
    forged = [
        row._replace(message_id=disposal.message_id),  # Stamped, but not the one that was signed.
        row._replace(poster=row.poster.replace(b"@17", b"@13")),
        row._replace(poster=b"otter <" + disposal.poster.split(b"<")[1][:64] + row.poster[row.poster.index(b".") :]),
        disposal._replace(subject=b"DISPOSE another@spots.example"),
        disposal._replace(message_id="unstamped@spots.example"),
    ]
    assert [verify(each) for each in forged] == [Outcome.FORGED] * len(forged)
    assert verify(row._replace(poster=b"otter <otter@example.com>")) is Outcome.MALFORMED
    assert verify(row._replace(subject=b"x" * 5000)) is Outcome.OVERSIZED


def test_a_signature_counts_only_for_the_whole_message_id(posted):
    for disguise in (f"x<{posted.message_id}", f"{posted.message_id}>x", f"x@y> <{posted.message_id}"):
        assert not list(rows_of(overview_row(replace(posted, message_id=disguise, subject=b"Stolen"), 1)))


def test_an_nzb_comes_back_from_several_articles(uploader):
    articles = uploader.rar_set(NOW, parts=60).articles
    *parts, posted = SpotPoster().spot(
        "A", contents.nzb(articles), NOW, description="[b]é[/b] & <NZB>\n" * 99, part_bytes=999
    )
    assert read_head(head_of(posted)) == (("é & <NZB>\n" * 99).strip(), [part.message_id for part in parts])
    nzb = read_bodies([part.body() for part in parts])
    assert [it.message_id for file in nzb.files for it in file.segments] == [it.message_id for it in articles]
    with pytest.raises(ValueError, match="cut short"):
        read_bodies([part.body() for part in parts[:-2]])
    with pytest.raises(Oversized):
        read_head(b"X-XML: " + b"x" * 60_000)


def test_damage_never_raises_anything_else(posted):
    random = Random(1)
    for _ in range(3000):
        line, head = bytearray(overview_row(posted, 1)), bytearray(head_of(posted))
        for text in (line, head):
            at = random.randrange(len(text))
            text[at : at + random.randrange(4)] = random.choice(
                [b"", b"\t", b".", b"=?x?b?", b"&#0;", b"9" * 30, b"\xff\0"]
            )
        for row in rows_of(bytes(line)):
            found, _ = read_row(row, NOW)
            assert found.title.isprintable()
            assert 0 <= found.time <= NOW
        try:
            assert all(each.isprintable() for each in read_head(bytes(head)).nzb_articles)
        except ValueError:
            continue


@pytest.mark.parametrize(
    ("kind", "subs", "category"),
    [(1, "a09z00", 2040), (1, "a0b4", 5030), (1, "a09z01d29", 5070), (1, "a5d31", 7030), (1, "a9d23z0", 6000),
     (2, "a00z03", 3030), (2, "a0", 3010), (3, "a12", 1000), (3, "a00", 4050), (4, "a01", 4030),
     (1, "a14z00", 2060), (1, "a15z00", 2045), (1, "a15z01", 5045), (1, "a11", 7020), (1, "a12z04", 8010)],
)  # fmt: skip
def test_categories(kind, subs, category):
    assert category_of(kind, subs) == category


@pytest.mark.parametrize("step", [1, 7, 1000])
def test_articles_are_pipelined(step):
    pipeline, replies = ArticlePipeline(), []
    for command in (Command("GROUP a"), *[ArticleCommand("BODY <a>", 20)] * 4):
        pipeline.send(command)
    wire = b"211 a\r\n222 a\r\n..\r\nx\r\n.\r\n430 no\r\n222 a\r\n.\r\n"
    for at in range(0, len(wire), step):
        replies += pipeline.receive(wire[at : at + step])
    assert [(it.code, it.body) for it in replies] == [(211, b""), (222, b"..\r\nx\r\n"), (430, b""), (222, b"")]
    with pytest.raises(OversizedReply):
        pipeline.receive(b"222 a\r\n" + b"x" * 21)
