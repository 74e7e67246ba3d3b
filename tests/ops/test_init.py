import io
import os
import pty
import subprocess
import sys
import time

import pytest
from gevent.os import tp_read

from ops import config
from ops.commands.init import init
from ops.errors import Problem
from ops.setup.estimate import WEEK, estimate
from ops.setup.questions import confirm
from ops.setup.suggestions import suggest
from ops.simulator.posts import GROUP, overview_row
from protocol.nntp import Chunk, Marks
from protocol.release import DAY
from tests.command import ROOT
from tests.harness import post

TV = "alt.binaries.example.tv"


@pytest.fixture
def home(tmp_path, monkeypatch, provider, uploader):
    post(provider, [uploader.rar_set(time.time() - 3600), uploader.rar_set(time.time() - 3600, groups=(TV,))])
    monkeypatch.setenv("NEWSREEL_HOME", str(tmp_path / "my hôme"))
    return tmp_path / "my hôme"


@pytest.fixture
def run(home, provider):
    def run(**flags):
        login = {"host": provider.host, "port": provider.port, "tls": False, "username": "reader", "password": "secret"}
        init(**login | {"password_file": None, "groups": [GROUP], "history": None, "force": False} | flags)
        return config.load(home, {})

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_password_is_written_right_and_in_private(run, home, provider, tmp_path, capsys, encoding):
    provider.password = "pä\"ss' \\u0041 #[x]=語"
    (tmp_path / "password").write_text(provider.password + "\r\n", encoding)

    written = run(password_file=tmp_path / "password", groups=["alt.binaries.ex*"], connections=3, history="2d")

    assert (written.providers[0].password, written.providers[0].connections) == (provider.password, 3)
    assert (written.index.groups, written.index.history) == (["alt.binaries.ex*"], "2d")
    assert [(file.name, file.stat().st_mode & 0o777) for file in home.iterdir()] == [("config.toml", 0o600)]
    out = capsys.readouterr().out
    assert TV in out and "newsreel run" in out and provider.password not in out
    provider.wait_for(lambda: not provider.open)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"password": "wrong"}, "refused the username or password"),
        ({"password": "two\nlines"}, "one line"),
        ({"password": "\udcff"}, "must be UTF-8"),
        ({"tls": True}, "TLS"),
        ({"groups": ["alt.binaries.nothing", "no.*"]}, r"no group alt.binaries.nothing, no.\*"),
        ({"groups": None}, f"--groups is missing.*{TV}"),
        ({"history": "soon"}, "not an age"),
        ({"connections": 0}, "--connections"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(run, home, flags, cause):
    with pytest.raises(Problem, match=cause):
        run(**flags)
    assert not home.exists()


def test_only_force_replaces_and_it_keeps_a_copy(run, home):
    run()
    before = (home / "config.toml").read_bytes()
    with pytest.raises(Problem, match="--force"):
        run(groups=[TV])
    assert run(groups=[TV], force=True).index.groups == [TV]
    assert [(copy.read_bytes(), copy.stat().st_mode & 0o777) for copy in home.glob("*.bak")] == [(before, 0o600)]


def test_a_file_of_answers_may_begin_with_a_byte_order_mark(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\ufeffyes\r\n"))
    assert confirm("Go on")


def test_another_try_keeps_the_port(run, provider, monkeypatch):
    answers = [provider.host, str(provider.port), "reader", "wrong", "yes", "", "", "", "secret", "", "", "", ""]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(answers) + "\n"))
    assert run(host=None, port=None, username=None, password=None).providers[0].port == provider.port


def test_it_asks_again_until_the_answers_work(run, provider, monkeypatch, capsys):
    answers = ["nntp://x", provider.host, "", "reader", "wrong", "yes", "", "", "", "secret"]
    answers += ["30", "30", "25", "/tv", "alt.binaries.nothing", f"1, {GROUP}", "soon", "3d", ""]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(answers) + "\n"))

    written = run(host=None, username=None, password=None, groups=None)

    assert (written.providers[0].connections, written.index.groups, written.index.history) == (5, [TV, GROUP], "3d")
    assert "refused the username or password" in capsys.readouterr().out


def test_a_terminal_does_not_show_the_password(home, provider):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "ops", "init", "--no-tls", "--connections", "2"]
    answers = {"host": provider.host, "Port": provider.port, "Username": "reader", "Password": "secret"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=ROOT, start_new_session=True, **streams) as process:
        os.close(theirs)
        screen = ""
        for prompt, answer in (answers | {"Groups [": "", "How far": "", "Write": ""}).items():
            while prompt not in screen:
                screen += tp_read(ours, 4096).decode(errors="replace")
            os.write(ours, f"{answer}\n".encode())
        assert process.wait(60) == 0
    os.close(ours)
    assert "reader" in screen and "secret" not in screen
    assert config.load(home, {}).index.groups == [TV]


@pytest.mark.parametrize("days", [2, 30])
def test_the_estimate_follows_the_groups_pace(uploader, days):
    now = time.time()
    articles = uploader.files(
        [('"a.bin" yEnc ({part}/{parts})', 500 * days)], now - days * DAY, pace=500 / DAY
    ).articles
    rows = [overview_row(article, number) for number, article in enumerate(articles, 1)]

    def read(first, last):
        return Chunk(first, last, False, bytearray(b"".join(rows[first - 1 : last]) + b".\r\n"))

    found = estimate(read, Marks(1, len(rows)), 2 * WEEK, now)

    assert found.daily_articles == pytest.approx(500, rel=0.1)
    assert found.history_articles == pytest.approx(500 * min(days, 14), rel=0.1)
    assert found.wire_bytes == pytest.approx(len(rows[-1]), rel=0.1)


def test_suggestions_are_the_largest_decent_binary_groups_by_topic():
    sizes = {"movies": 5, "movies.erotica": 900, "tv.small": 1, "tv": 70, "e-books": 3, "misc": 80, "tv.empty": 0}
    active = {f"alt.binaries.{name}": Marks(1, size) for name, size in sizes.items()} | {"rec.arts.tv": Marks(1, 999)}
    names = [each.group.removeprefix("alt.binaries.") for each in suggest(active)]
    assert names == ["tv", "tv.small", "movies", "e-books", "misc"]
