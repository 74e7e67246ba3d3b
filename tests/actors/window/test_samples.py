"""Real posts, turned back into the overview that their NZBs came from."""

import re
from xml.etree import ElementTree

from ops.simulator.posts import GROUP, Article
from tests.actors.window.harness import ids_of, index


def articles_in(nzb):
    articles = []
    for file in ElementTree.parse(nzb).iterfind("{*}file"):
        subject, poster = re.sub(r"(\(\d+/\d+\)) \1$", r"\1", file.attrib["subject"]), file.attrib["poster"]
        before, after = re.fullmatch(r"(.*\()\d+(/\d+\).*)", subject).groups()
        for segment in file.iterfind(".//{*}segment"):
            part, size = int(segment.attrib["number"]), int(segment.attrib["bytes"])
            line, posted = f"{before}{part}{after}".encode(), int(file.attrib["date"]) + part / 100
            articles.append(Article(line, poster, segment.text.strip(), posted, size, (GROUP,)))
    return articles


def test_no_article_of_a_real_post_is_lost_and_nearly_every_post_is_one_release(samples):
    nzbs, divided = sorted((samples / "nzb").glob("*.nzb")), []
    for nzb in nzbs:
        articles = articles_in(nzb)
        catalog = index(articles)

        assert {each for listing in catalog for each in listing.stored} == ids_of(articles), nzb.name
        divided += [nzb.name] if len(catalog) > 1 else []
    assert len(divided) < len(nzbs) / 10, divided
