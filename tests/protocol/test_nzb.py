from xml.etree import ElementTree

import pytest

from ops.simulator.posts import GROUP, Article
from protocol.nzb import file_name, write_nzb
from protocol.release import files_of
from tests.actors.window.harness import START, Indexer

HOSTILE = "<a href='x'>&amp; ]]> 100%d é"


def test_hostile_text_comes_back_from_an_nzb_as_it_went_in():
    subject = HOSTILE + '\x00\x0c\ufffe - "a.rar" yEnc ({}/3)'
    articles = [
        Article(subject.format(part).encode(), f"{HOSTILE}\x01", f'{n}"<&%s@b', START + n, 700 + part, (GROUP,))
        for n, part in enumerate([3, 1, 3])
    ]
    indexer = Indexer(articles).read_all()
    files = files_of(indexer.shelf.sightings(*indexer.given_out))

    nzb = ElementTree.fromstring(b"".join(write_nzb(HOSTILE, 'p"&w', files)))

    assert {meta.get("type"): meta.text for meta in nzb.iterfind(".//{*}meta")} == {
        "title": HOSTILE,
        "password": 'p"&w',
    }
    [file] = nzb.iterfind("{*}file")
    assert file.attrib == {"poster": HOSTILE, "date": str(START), "subject": f'{HOSTILE} - "a.rar" yEnc (1/3)'}
    segments = [(each.get("number"), each.get("bytes"), each.text) for each in file.iterfind(".//{*}segment")]
    assert segments == [("1", "701", '1"<&%s@b'), ("3", "703", '0"<&%s@b')]


def test_a_title_from_elsewhere_cannot_make_the_xml_illegal():
    nzb = ElementTree.fromstring(b"".join(write_nzb("a\x00\x1b\udc80\uffffb", "", [])))
    assert nzb.findtext(".//{*}meta") == "ab"


@pytest.mark.parametrize(
    ("title", "name"),
    [("../a/b", "_a_b"), ('a"\r\nb', "a___b"), ("..", "release"), ("a\u202eb", "a_b"), ("é" * 300, "é" * 100)],
)
def test_file_names_are_safe(title, name):
    assert file_name(title) == f"{name}.nzb"
