import signal
from urllib.parse import urlsplit

from tests.ops.pages.visitor import Visitor


def test_the_demo_opens_onto_named_uploads_and_passes_the_clients_tests(newsreel):
    demo = newsreel.start("demo")
    try:
        demo.wait_until(lambda: "hidden; named by" in demo.text)
        link = urlsplit(next(line.split()[1] for line in demo.out if line.startswith("  Open")))
        [home] = [word.partition("=")[2] for word in demo.text.split() if word.startswith("NEWSREEL_HOME=")]
        visitor = Visitor(link.netloc)
        assert visitor.get(f"/?{link.query}").location == "/"
        demo.wait_until(
            lambda: all(each in visitor.get("/").text for each in ("TV/HD", "Movies/HD", "MP3", "named by"))
        )
        assert "alt.binaries.example.tv" in visitor.get("/status").text
        assert {each["verdict"] for each in newsreel.run("doctor", "--json", NEWSREEL_HOME=home).json()["checks"]} == {
            "ok"
        }
    finally:
        demo.kill(signal.SIGINT)
