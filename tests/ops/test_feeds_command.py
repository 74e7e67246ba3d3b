import json

from ops.commands.feeds import feeds
from ops.simulator.feeds import FeedServer, rss
from tests.feeds import news, poll


def test_it_shows_health_and_entries_but_no_url(indexer, newsreel, monkeypatch, capsys):
    def shown(*words, as_json=False):
        feeds(list(words), as_json)
        return capsys.readouterr().out

    monkeypatch.setenv("NEWSREEL_HOME", str(newsreel.home))
    assert "No feed has been polled" in shown()
    with FeedServer() as server:
        poll(indexer, urls := [server.add("/hunter2", rss(news(3))), server.url("/gone?key=hunter2")])
    newsreel.configure(feeds={"urls": urls})
    capsys.readouterr()
    assert all(fact in shown() for fact in ("2 (1 failing, 0 dead)", "3 inserted", "#2 127.0.0.1", "HTTP 404"))
    assert json.loads(shown(as_json=True))["entries"] == 3
    assert [entry["title"] for entry in json.loads(shown("E0002", as_json=True))] == ["Tidal.Kettle.E0002-MOSSY"]
    assert "hunter2" not in shown() + shown("kettle") + shown(as_json=True)

    newsreel.configure()
    assert "0 (0 failing, 0 dead)" in shown()
    assert "127.0.0.1" not in shown() + shown(as_json=True)
    assert "Tidal.Kettle" in shown("kettle")
