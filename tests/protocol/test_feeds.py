from contextlib import suppress
from random import Random

import pytest

from ops.simulator.feeds import News, rss
from protocol.addresses import is_public, locate
from protocol.feeds import FeedFault
from protocol.opml import read_opml, subscriptions
from protocol.syndication import read_feed

FEED = rss([News("Café.Héron.S01E01-MOSSY", 1_700_000_000, "a.rar", summary="Über\nall"), News("R&D")], "?page=2")
OPML = '<?xml version="1.0" encoding="UTF-8"?>\n<opml><outline text="Thé"\nxmlUrl="http://a.example/?a&amp;b"/></opml>'


def saved_forms(text):
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"):
        for declared in ("UTF-8", encoding.removesuffix("-sig")):
            for line_end in ("\n", "\r\n", "\r"):
                yield text.replace("UTF-8", declared).replace("\n", line_end).encode(encoding)


def item(markup):
    return read_feed(f'<rss xmlns:n="urn:n"><channel><item>{markup}</item></channel></rss>'.encode()).items[0]


def test_encodings_and_line_ends_change_nothing():
    expected = read_feed(FEED)
    assert ([it.title for it in expected.items], expected.links) == (["Café.Héron.S01E01-MOSSY", "R&D"], ["?page=2"])
    assert all(read_feed(data) == expected for data in saved_forms(FEED.decode()))
    assert all(read_opml(data) == [("http://a.example/?a&b", "Thé")] for data in saved_forms(OPML))


def test_the_servers_charset_counts():
    assert read_feed(rss([News("Цапля")]).decode().encode("koi8-r"), "koi8-r").items[0].title == "Цапля"


@pytest.mark.parametrize(
    "markup",
    [
        "<filename>mossy-bh.r00</filename>",
        "<n:file_name>mossy-bh.r00</n:file_name>",
        '<n:attr name="filename" value="mossy-bh.r00"/><n:attr name="size" value="1"/>',
        "<description>&lt;b&gt;Filename&lt;/b&gt;: mossy-bh.r00&lt;br&gt;Size: 3</description>",
        "<description>File name: mossy-bh.rar Size: 3</description>",
        '<enclosure url="http://a.example/x/mossy-bh.rar?key=secret"/>',
    ],
)
def test_where_a_file_name_is_found(markup):
    assert item(f"<title>Brass.Heron-MOSSY</title>{markup}").stem == "mossy-bh"


def test_neither_markup_nor_links_are_kept():
    found = item(
        '<title>A talk about \0herons</title><enclosure url="http://a.example/secret.mp3"/><description><![CDATA['
        '<a href="/?secret">Get</a> at http://a.example/?key=secret]]></description>'
    )
    assert (found.title, found.file_name, found.words) == ("A talk about herons", "", "a talk about herons get at")


def test_only_small_plain_entities_are_read(tmp_path):
    def declaring(entity):
        return (
            f"<!DOCTYPE rss [\n<!ENTITY e {entity}>\n]>\n<rss><channel><item><title>a&e;</title></item></channel></rss>"
        )

    assert read_feed(declaring('"&#233;"').encode()).items[0].title == "aé"
    for entity in (f'"{"x" * 5000}"', '"&f;&f;"', f'SYSTEM "{tmp_path.as_uri()}/file"'):
        with pytest.raises(FeedFault, match="entities"):
            read_feed(declaring(entity).encode("utf-16"))


def test_a_document_is_never_taken_for_a_path(tmp_path):
    (tmp_path / "feed.xml").write_bytes(FEED)
    with pytest.raises(FeedFault, match="not an RSS"):
        read_feed(bytes(tmp_path / "feed.xml"))


def test_damaged_documents_give_storable_text_or_a_fault():
    random, read = Random(1), 0
    for _ in range(300):
        data = bytearray(FEED)
        for _ in range(3):
            at = random.randrange(40, len(data))
            data[at : at + random.randrange(4)] = random.choice([b"\0", b"<", b"&", b"&#0;", b"\xff", b"'", b"\\"])
        with suppress(FeedFault):
            for each in read_feed(bytes(data)).items:
                assert b"\0" not in f"{each.title}{each.file_name}{each.words}".encode()
                read += 1
    assert read > 300


def test_public_samples(samples):
    folder = samples / "feeds"
    for path in [*folder.glob("rss/*"), *folder.glob("predb/*"), *folder.glob("newznab/[!c]*")]:
        items = read_feed(path.read_bytes()).items
        assert len({it.key for it in items}) == path.read_bytes().count(b"<item>"), path
    assert all(len(read_feed(path.read_bytes()).links) == 1 for path in folder.glob("paged/*"))
    assert [len(read_opml(path.read_bytes())) for path in sorted(folder.glob("opml/*"))] == [207, 36, 50]


def test_html_or_a_pasted_space_in_an_outline_loses_no_feed():
    odd = '<outline\xa0text="A" description="By <a href="/x">us</a>." xmlUrl="http://a.example/"/>'
    assert read_opml(f"<opml><body>{odd}</body></opml>".encode()) == [("http://a.example/", "A")]


def test_labels_show_no_secret():
    url = "https://me:secret@a.example/secret/rss?key=secret"
    listed = subscriptions([(url, url), (f" feed:{url} ", ""), ("feed://b.example/", "Pre"), ("secret", "")])
    assert [it.label for it in listed] == ["#1 a.example", "#3 b.example (Pre)", "#4"]


def test_a_login_is_never_sent_in_the_clear_or_elsewhere():
    listed = locate("https://me:secret@a.example/")
    links = ["/2", "//A.example:443/", "http://a.example/", "//a.example:8443/", "//b.example/"]
    assert [bool(listed.authorization_for(listed.follow(link))) for link in links] == [True, True, False, False, False]


@pytest.mark.parametrize("url", ["file:///a", "ftp://a.example/", "data:,a", "http://", "http://[::1", "a.example"])
def test_only_http_is_read(url):
    with pytest.raises(FeedFault):
        locate(url)


def test_address_classes():
    private = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100 198.18.0.1
        224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1
        ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1"""
    assert not [address for address in private.split() if is_public(address)]
    assert all(map(is_public, ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34"]))
