import socket
from contextlib import ExitStack, suppress
from urllib.parse import quote, urlsplit

import pytest
from structlog.testing import capture_logs

from ops.web import server
from ops.web.app import BODY_MAX_BYTES, make_app
from storage.shares import Shares
from tests.ops.pages.visitor import KEY, Visitor, serving

FORWARDED = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "example.com", "X-Forwarded-Prefix": "/reel"}


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), 20)


def test_every_page_needs_the_key_and_every_form_its_token(indexer, stranger, user):
    rules = [rule for rule in make_app(indexer.site(), KEY).url_map.iter_rules() if rule.endpoint.startswith("pages.")]
    assert len(rules) >= 8
    for rule in rules:
        path = rule.rule.replace("<name>", "1").replace("<any(pause, resume):action>", "pause")
        if "POST" in rule.methods:
            assert stranger.post(path, token=stranger.token("/login")).location == "/login"
            assert user.post(path).status == user.post(path, token=stranger.token("/login")).status == 403
            assert user.post(path, {"Sec-Fetch-Site": "same-site"}, token=user.token()).status == 403
        else:
            assert stranger.get(path, apikey="wröng").location.startswith("/login")
    assert not Shares(indexer.database).is_paused()


def test_a_login_needs_the_key_and_our_form(stranger):
    assert stranger.post("/login", apikey=KEY).status == 403
    assert stranger.log_in(key="wröng").status == 401
    assert "newsreel" not in stranger.cookies
    assert stranger.log_in(key=f" {KEY}\n").location == "/"
    cookie = stranger.cookies["newsreel"]
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Lax", "")
    stranger.post("/logout", token=stranger.token())
    assert stranger.get("/status").location == "/login?next=/status"


def test_a_link_with_the_key_logs_in_and_drops_it(stranger):
    assert stranger.get("/", q="tin", apikey=KEY).location == "/?q=tin"
    assert stranger.get("/").status == 200


def test_a_new_key_ends_sessions_and_a_restart_does_not(indexer, user):
    for key, status in ((KEY, 200), ("another", 303)):
        with serving(indexer, api_key=key) as user.url:
            assert user.get("/").status == status


def test_a_login_leads_only_to_our_pages(user):
    foreign = [
        "//example.com",
        "/\\example.com",
        "https://example.com",
        "/\t/example.com",
        "/.//example.com",
        "/a\r\nb: c",
    ]
    assert {user.get("/login", next=target).location for target in foreign} == {"/"}
    assert user.get("/login", next="/?q=tin+orchard").location == "/?q=tin+orchard"


def test_answers_carry_the_policy_and_no_cache_may_share_them(user):
    for path in ("/", "/connect", "/nowhere", f"/api?t=search&apikey={KEY}"):
        headers = user.get(path).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert headers["Referrer-Policy"] == "no-referrer"
        assert {"no-store", "private"} & set(headers["Cache-Control"].split(", "))


@pytest.mark.parametrize("prefix", ["", "/reel"], ids=["stripped", "kept"])
@pytest.mark.parametrize("configured", [True, False], ids=["web.url", "headers"])
def test_it_works_under_a_sub_path(indexer, prefix, configured):
    with serving(indexer, url="https://example.com/reel" if configured else "") as url:
        visitor = Visitor(url, {"X-Forwarded-Host": "wrong.example"} if configured else FORWARDED)
        assert visitor.get(f"{prefix}/status").location == "/reel/login?next=/status"
        assert visitor.log_in(f"{prefix}/login?next=/status").location == "/reel/status"
        assert (visitor.cookies["newsreel"]["path"], visitor.cookies["newsreel"]["secure"]) == ("/reel", True)
        page = visitor.get(f"{prefix}/connect").text
        assert 'value="https://example.com/reel"' in page
        assert 'href="/reel/static/style.css"' in page
        assert visitor.get(f"{prefix}/static/style.css").status == visitor.get(prefix or "/").status == 200
        assert "https://example.com/reel" in visitor.get(f"{prefix}/api", t="search", apikey=KEY).text


def test_forwarded_headers_count_only_from_a_near_peer_and_in_their_form(indexer):
    client = make_app(indexer.site(), KEY).test_client()

    def feed(peer, headers):
        return client.get(f"/api?t=search&apikey={KEY}", headers=headers, environ_base={"REMOTE_ADDR": peer}).text

    assert "https://example.com/reel" in feed("172.17.0.1", FORWARDED)
    assert "example.com" not in feed("2001:4860::1", FORWARDED)  # Only a label: the test client opens no socket.
    assert "wrong" not in feed("127.0.0.1", {"X-Forwarded-Host": "wrong.example, example.com"})
    assert "wrong" not in feed("127.0.0.1", {"X-Forwarded-Host": "a@wrong.example", "X-Forwarded-Prefix": "//wrong"})


def test_a_crash_is_logged_without_the_key(indexer):
    app = make_app(indexer.site(), "s3cret/key")

    @app.get("/crash")
    def crash():
        raise ValueError(f"s3cret/key in ?apikey={quote('s3cret/key', safe='')}")

    with capture_logs() as logs:
        answer = app.test_client().get("/crash")
    assert (answer.status_code, "ValueError" in logs[0]["exception"]) == (500, True)
    assert "s3cret" not in f"{logs}{answer.text}"


def test_bad_requests_are_refused_and_not_printed(url, stranger, capfd):
    line = f"GET /api?apikey={KEY}"
    filler = "".join(f"X-{number}: {'a' * 8000}\r\n" for number in range(60))
    for request in (f"{line} x HTTP/1.1\r\n\r\n", f"{line} HTTP/1\r\n\r\n", f"{line} HTTP/1.1\r\n{filler}\r\n"):
        with connect(url) as connection, suppress(ConnectionError):
            connection.sendall(request.encode())
            assert connection.recv(12) == b"HTTP/1.1 400"
    assert stranger.post("/login", apikey="a" * BODY_MAX_BYTES).status == 413
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "start",
    [b"", b"GET / HTTP/1.1\r\nHost", b"POST /login HTTP/1.1\r\nContent-Length: 99\r\n\r\n", b"GET / HTTP/1.1\r\n\r\n"],
)
def test_slow_clients_do_not_lock_others_out(url, stranger, monkeypatch, start):
    monkeypatch.setattr(server, "MOST_CONNECTIONS", 8)
    with ExitStack() as stack:
        slow = [stack.enter_context(connect(url))]
        for _ in range(24):
            slow[-1].sendall(start)
            slow.append(stack.enter_context(connect(url)))
        assert stranger.get("/healthz").status == 200
        slow[0].makefile("rb").read()  # Times out unless it has been closed.


def test_latency_has_bounded_labels(stranger):
    stranger.get("/api", t="caps"), stranger.get("/api", t="invented"), stranger.get("/invented")
    metrics = stranger.get("/metrics").text
    assert 'newsreel_http_request_seconds_count{route="/api?t=caps",status="200"}' in metrics
    assert 'newsreel_http_request_seconds_count{route="unknown",status="404"}' in metrics
    assert "newsreel_build_info{" in metrics
    assert "invented" not in metrics
