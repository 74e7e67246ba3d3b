"""Whatever keeps a command from working, it ends with one line that names the cause."""

import socket

import pytest

from ops.commands import daemon
from ops.errors import Problem


def test_a_wrong_password_is_tried_once(newsreel, provider):
    newsreel.configure(provider={"password": "hunter2", "connections": 8})
    line = newsreel.fail("sync")
    assert "refused the username or password" in line and "hunter2" not in line
    assert provider.commands["AUTHINFO"] == 2


@pytest.mark.parametrize(("tls", "cause"), [(False, "Connection refused"), (True, "is this a TLS port")])
def test_an_unreachable_server(indexer, provider, monkeypatch, tls, cause):
    monkeypatch.setattr(daemon, "FIRST_CONTACT_SECONDS", 0.2)
    if not tls:
        provider.go_down()
    with pytest.raises(Problem, match=f"127.0.0.1:{provider.port} cannot be reached.*{cause}"):
        indexer.sync(provider={"tls": tls})


def test_an_account_out_of_quota(indexer, provider):
    provider.refuse("502 Download quota exceeded")
    with pytest.raises(Problem, match="unpaid or out of quota"):
        indexer.sync()


@pytest.mark.parametrize("group", ["alt.binaries.exmaple", "no.such.*"])
def test_an_unknown_group(newsreel, group):
    newsreel.configure(index={"groups": [group]})
    assert f"the provider has no group {group}" in newsreel.fail("sync")


def test_a_mistyped_key(newsreel):
    newsreel.configure(index={"histroy": "1d"})
    assert "unknown key index.histroy (did you mean history?)" in newsreel.fail("sync")


def test_no_configuration(newsreel):
    (newsreel.home / "config.toml").unlink()
    assert "names no provider" in newsreel.fail("run")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mysql://me:hunter2@127.0.0.1/news", "database.url is not like"),
        ("postgresql://me:hunter2@/news?host={home}", "the database is unavailable"),
        ("postgresql://me:hunter2@/news?host={home}&port=none", "port"),
        ("{url} dbname=absent", 'database "absent" does not exist'),
    ],
)
def test_a_bad_database_url(newsreel, database_url, url, cause):
    line = newsreel.fail("status", NEWSREEL_DATABASE_URL=url.format(home=newsreel.home, url=database_url))
    assert cause in line and "hunter2" not in line


def test_a_catalog_from_a_newer_version(newsreel, database):
    database.run("database/note_migration", number=999)
    assert "from a newer newsreel" in newsreel.fail("run")


def test_a_port_in_use(newsreel):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = newsreel.fail("run", NEWSREEL_WEB_LISTEN=f"127.0.0.1:{taken.getsockname()[1]}")
    assert "cannot listen on 127.0.0.1" in line and "in use" in line


def test_a_certificate_file_that_is_damaged(newsreel):
    (newsreel.home / "ca.pem").write_text("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n")
    newsreel.configure(provider={"tls": True, "ca_file": "ca.pem"})
    assert "ca.pem" in newsreel.fail("groups")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "a title"], "not a release's id"),
        (["nzb", "00ff"], "no release has the id"),
        (["regroup", "alt.other"], "not being indexed"),
        (["capture", "alt.other", "{home}/captures"], "no group alt.other"),
        (["replay", "{home}"], "holds no captures"),
        (["export", "{home}/config.toml"], "File exists"),
    ],
    ids=lambda value: value[0],
)
def test_a_bad_argument(newsreel, arguments, cause):
    assert cause in newsreel.fail(*(each.format(home=newsreel.home) for each in arguments))
