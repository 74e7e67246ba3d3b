import time

import gevent
import pytest

from actors.feeds import clerk, hosts
from ops.errors import Problem
from ops.simulator.feeds import Answer, News, rss
from storage.feeds import Feeds
from tests.feeds import LONG_AGO, causes, finish, news, outcomes, poll, polling, titles
from tests.harness import wait_until


def paths(server):
    asked = [request.path for request in server.requests]
    server.requests.clear()
    return asked


def test_an_unchanged_feed_is_not_sent_again(indexer, database, server):
    urls = [server.add("/a", rss(news(3)))]
    poll(indexer, urls)
    poll(indexer, urls)
    first, second = (request.headers for request in server.requests)
    assert "if-none-match" not in first
    assert {"if-none-match", "if-modified-since"} <= set(second)
    assert outcomes(database) == {"inserted": 3}
    assert titles(database, "kettle e0002") == ["Tidal.Kettle.E0002-MOSSY"]
    assert not titles(database, "' & !")


def test_each_outcome_is_counted_and_an_unchanged_entry_writes_nothing(indexer, database, server):
    kept, dated = News("Brass.Heron-MOSSY"), news(2)
    urls = [server.add("/a", rss([kept, kept, News("Idle.Walnut", guid="w"), *dated]))]
    poll(indexer, urls)
    version = "SELECT xmin::text, xmax::text FROM feed_entries WHERE title = 'Brass.Heron-MOSSY'"
    before = indexer.sql(version)
    server.add("/a", rss([kept, News("Idle.Walnut.PROPER", guid="w"), *dated]))
    poll(indexer, [*urls, server.add("/mirror", rss(dated))])
    assert outcomes(database) == {"inserted": 4, "updated": 1, "duplicate": 3, "unchanged": 1, "skipped": 2}
    assert indexer.sql(version) == before
    assert titles(database, "walnut") == ["Idle.Walnut.PROPER"]


def test_no_odd_date_hides_later_entries(indexer, database, server):
    early = [News("Undated"), News("Future", time.time() + 86400 * 400), News("Dated", LONG_AGO)]
    poll(indexer, urls := [server.add("/a", rss(early))])
    server.add("/a", rss([News("Later", LONG_AGO + 5), News("Same second", LONG_AGO), News("Undated too"), *early]))
    poll(indexer, urls)
    assert outcomes(database) == {"inserted": 6, "unchanged": 2, "skipped": 1}


@pytest.mark.parametrize(("relation", "newest"), [("next", LONG_AGO), ("prev-archive", None)])
def test_a_first_load_reads_every_page_and_later_polls_stop_at_what_is_known(
    indexer, database, server, relation, newest
):
    entries = news(57, newest=newest)
    poll(indexer, urls := [server.add_paged("/a", entries[12:], 5, relation)])
    assert len(paths(server)) == 9
    server.add_paged("/a", entries, 5, relation)
    poll(indexer, urls)
    assert paths(server) == ["/a", "/a/2", "/a/3"]
    assert titles(database) == sorted(entry.title for entry in entries)
    assert not indexer.sql("SELECT 1 FROM feed_pages")


def test_paging_ends_at_a_loop_at_repeats_and_at_the_limit(indexer, server, monkeypatch):
    monkeypatch.setattr(clerk, "MOST_PAGES", 6)
    server.add("/loop/2", rss(news(1, "Two"), "/loop#again"))
    urls = [
        server.add("/loop", rss(news(1, "One"), "loop/2")),
        server.add("/same", lambda request: rss(news(2), f"?{len(server.requests)}")),
        server.add("/endless", lambda request: rss(news(1, request.path), f"?{len(server.requests)}")),
    ]
    poll(indexer, urls)
    asked = paths(server)
    assert [sum(path.startswith(feed) for path in asked) for feed in ("/loop", "/same", "/endless")] == [2, 4, 7]


def test_a_failing_page_is_tried_again_while_its_feed_goes_on(indexer, database, server):
    urls = [server.add_paged("/a", news(9), 3)]
    page, server.routes["/a/2"] = server.routes["/a/2"], Answer(status=500)
    poll(indexer, urls)
    assert causes(database) == ["an older page: HTTP 500"]
    server.add("/a/2", page)
    server.add("/a", rss([News("Fresh", LONG_AGO + 9), *news(9)[:3]], "/a/2"))
    poll(indexer, urls)
    assert (len(titles(database)), causes(database)) == (10, [])


def test_entries_older_than_keep_are_neither_loaded_nor_kept(indexer, database, server):
    poll(indexer, [server.add("/old", rss(news(2, "Old")))])
    poll(indexer, [server.add_paged("/a", news(40, newest=time.time()), 5)], keep="450s")
    assert (len(titles(database)), paths(server)) == (8, ["/old", "/a", "/a/2"])


def test_retry_after_is_honoured_and_costs_only_its_feed(indexer, database, server):
    answers = [rss(news(1, "Patient")), Answer(status=429, headers={"Retry-After": "1"})]
    urls = [
        server.add("/long", Answer(status=503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})),
        server.add("/short", lambda _: answers.pop() if len(answers) > 1 else answers[0]),
        server.add("/fine", rss(news(1))),
    ]
    poll(indexer, urls)
    first, second = (request.time for request in server.requests if request.path == "/short")
    assert second - first >= 1
    assert len(titles(database)) == 2
    paths(server)
    poll(indexer, urls)
    assert sorted(paths(server)) == ["/fine", "/short"]


def test_a_host_that_tells_all_feeds_to_wait_is_left_alone(indexer, database, server):
    busy = Answer(status=429, headers={"Retry-After": "3600"})
    poll(indexer, [server.add(f"/{number}", busy) for number in range(40)])
    assert len(server.requests) <= hosts.REFUSALS + hosts.AT_ONCE_WHEN_SLOW
    assert Feeds(database).health().failing == 40


def test_a_failing_feed_is_asked_ever_more_rarely_until_it_answers(indexer, database, server):
    urls, delays = [server.url("/a?key=hunter2").replace("//", "//me:hunter2@")], []
    for _ in range(5):
        poll(indexer, urls, interval="1h")
        delays += indexer.sql("SELECT extract(epoch FROM due_at - polled_at)::integer / 3600 FROM feeds")[0]
    health = Feeds(database).health()
    assert (delays, health.dead, causes(database)) == ([1, 2, 4, 8, 16], 1, ["HTTP 404"])
    assert "hunter2" not in repr(health)
    server.add("/a", rss(news(1)))
    poll(indexer, urls)
    assert not causes(database)


def test_the_daemon_polls_again_after_the_interval(indexer, database, server):
    with polling(indexer, [server.add("/a", rss(news(1)))], interval="1s"):
        wait_until(lambda: titles(database))
        server.add("/a", rss(news(2, newest=LONG_AGO + 60)))
        wait_until(lambda: len(titles(database)) == 2)


def test_two_processes_poll_each_feed_once_and_are_polite_together(indexer, database, server, monkeypatch):
    monkeypatch.setattr(hosts, "SLOW_SECONDS", 60)
    open_now, peaks = set(), []

    def slowly(request):
        open_now.add(request.path)
        peaks.append(len(open_now))
        gevent.sleep(0.002)
        open_now.remove(request.path)
        return rss(news(2, request.path))

    urls, began = [server.add(f"/{number}", slowly) for number in range(300)], time.monotonic()
    with polling(indexer, urls) as tree, polling(indexer, urls):
        finish(tree, began)
    assert (len(server.requests), max(peaks), outcomes(database)) == (300, hosts.AT_ONCE, {"inserted": 600})


def test_requests_to_a_public_host_are_spaced(indexer, server):
    began = time.time()
    poll(indexer, [server.add(f"/{number}", rss([])) for number in range(6)], public={"127.0.0.1"})
    assert server.requests[-1].time - began >= 5 * hosts.GAP_SECONDS


def test_an_opml_file_lists_feeds_and_a_bad_line_costs_only_itself(indexer, database, server):
    outlines = [("Thé", server.add("/a", rss(news(2)))), ("Local", "file:///nowhere.xml"), ("Twice", server.url("/a"))]
    body = "\r\n".join(f'<outline text="{title}" xmlUrl="{url}"/>' for title, url in outlines)
    (indexer.home / "my feeds.opml").write_text(f'<opml version="2.0"><body>{body}</body></opml>', "utf-16")
    poll(indexer, [], opml="my feeds.opml")
    assert (len(titles(database)), causes(database)) == (2, ["only http and https URLs are read"])
    assert Feeds(database).search("")[0].feed.endswith("(Thé)")
    with pytest.raises(Problem, match=r"absent\.opml: No such file"):
        poll(indexer, [], opml="absent.opml")
