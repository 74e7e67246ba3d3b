import gzip

import pytest

from protocol.bodies.inspection import inspect, inspect_whole
from protocol.bodies.posted_nzb import read_nzb
from protocol.bodies.values import Content, PostedFile, PostedSegment
from tests.protocol.bodies.builders import articles, nzb, whole

DOCTYPE = '<!DOCTYPE nzb PUBLIC "-//newzBin//DTD NZB 1.1//EN" "nzb-1.1.dtd">'


def test_files_and_meta_are_read():
    found = read_nzb(nzb(1, '<meta type="title">Gull &amp; Tern</meta><meta type="password">pw</meta>').encode())
    segments = (PostedSegment(1, 700, "a0@example"), PostedSegment(2, 90, "b0@example"))
    file = PostedFile("Harbour Lights 0", "ada@example.com", 1700000000, ("alt.binaries.example",), segments)
    assert (found.title, found.password, found.files, found.complete) == ("Gull & Tern", "pw", (file,), True)


@pytest.mark.parametrize(
    ("declared", "actual", "subject"),
    [
        ("utf-8", "utf-8-sig", "Möwe"),
        ("iso-8859-1", "latin-1", "Möwe"),
        ("iso-8859-1", "utf-8", "Möwe"),
        ("utf-16", "utf-16", "Möwe"),
        ("utf-16", "utf-16-be", "Möwe"),
        ("utf-16", "utf-8", "Möwe"),
        ("punycode", "utf-8", "Möwe"),
        ("Shift_JIS", "shift_jis", "かもめ"),
    ],
)
def test_any_encoding_is_read(declared, actual, subject):
    document = nzb(prolog=f'<?xml version="1.0" encoding="{declared}"?>\n{DOCTYPE}\n', subject=subject)
    assert inspect(whole(document.encode(actual))).nzb.files[0].subject == f"{subject} 0"


def test_sloppy_documents_are_read():
    document = nzb(prolog="\n", subject="a\0b\x1f&#31;&#x0;c").replace(" xmlns=", " other=") + "junk<"
    assert read_nzb(document.encode()).files[0].subject == "abc 0"


@pytest.mark.parametrize(
    ("old", "new"), [("b0@example", "b0@x\nQUIT"), ('number="2"', 'number="-2"'), ('number="2"', 'number="1e99"')]
)
def test_an_unusable_segment_is_left_out(old, new):
    document = nzb(1).replace(old, new).replace("a0@example", "&lt;a0@example&gt;")
    assert read_nzb(document.encode()).files[0].segments == (PostedSegment(1, 700, "a0@example"),)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (nzb(prolog='<!DOCTYPE nzb [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>', subject="&b;"), "entities"),
        (nzb(prolog='<!DOCTYPE nzb [<!ATTLIST file a CDATA "aa">]>'), "attributes"),
        (nzb(prolog='<?xml version="1.0" encoding="runes"?>'), "unknown encoding"),
        (nzb(0), "no articles"),
        (nzb(head="<a>" * 100), "nested"),
        (nzb(head="<a/>" * 600_000), "elements"),
        (nzb(subject="a" * 1_000_000), "too long"),
        (nzb(head="</a>"), "malformed"),
        ("<html></html>", "root element"),
        ("", "no <nzb>"),
    ],
    ids=range(10),
)
def test_a_refusal_names_its_cause(document, cause):
    with pytest.raises(ValueError, match=cause):
        read_nzb(document.encode())


def test_a_cut_document_gives_the_whole_files():
    document = nzb(3).encode()
    files = read_nzb(document).files
    for cut in range(document.index(b"<head>"), len(document)):
        found = read_nzb(document[:cut])
        assert (found.files, found.complete) == (files[: document[:cut].count(b"</file>")], False)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_nzb_may_span_articles(pack):
    bodies = articles(pack(nzb(500).encode()), 1000, "Harbour{{s3cret}}.nzb")
    assert inspect(bodies[0]).needs_more
    assert inspect_whole([bodies[0], *bodies[2:]]) == inspect(bodies[0])
    found = inspect_whole(bodies)
    assert (found.content, found.needs_more) == (Content.NZB, False)
    assert (len(found.nzb.files), found.nzb.password) == (500, "s3cret")


def test_a_control_reference_is_dropped_wherever_it_lies():
    for shift in range(5):
        assert read_nzb(nzb(1, subject=" " * shift + "&#31;" * 20_000 + "a").encode()).files[0].subject == "a 0"


def test_a_gzip_bomb_is_damage():
    assert inspect(whole(gzip.compress(b"<nzb>" + b" " * 50_000_000, 1))).damaged
