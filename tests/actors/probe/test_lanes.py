"""The lanes, their dispatcher, and what makes them stand still."""

import pytest
from msgspec.structs import replace
from prometheus_client import REGISTRY

from actors.probe import dispatcher, lane, signatures
from actors.probe.budget import DRAWS, affordable
from actors.provider import seat
from ops.commands import daemon
from ops.commands.daemon import catch_up
from ops.errors import Problem
from ops.simulator import hidden
from ops.simulator.commands import Conversation
from ops.simulator.posts import Style, Tool
from ops.simulator.replies import Reply
from ops.simulator.server import Fault, Provider
from protocol.probes import Signature, Tier
from protocol.release import DAY
from storage.disk import GB, Disk
from storage.probes import ProbeQueue
from storage.shares import Shares
from supervision.states import current_states
from tests.harness import configuration, post

PROBING = {"enabled": True}


def hidden_uploads(uploader, start, count):
    return [hidden.by_yenc_name(uploader, uploader.titles.episode(), start + at) for at in range(count)]


def test_cut_replies_put_candidates_back(provider, uploader, probe, start):
    uploads = hidden_uploads(uploader, start, 30)
    post(provider, uploads)
    provider.inject(Fault.CLOSE, "BODY", times=3, after=2)
    assert {entry.label for entry in probe()} == {upload.title for upload in uploads}


def test_a_lane_that_dies_in_an_inspection_leaves_its_job_whole(provider, uploader, probe, start, monkeypatch):
    inspect, crashes = lane.inspect_whole, [RuntimeError("drill")]

    def crash_once(bodies):
        if crashes:
            raise crashes.pop()
        return inspect(bodies)

    monkeypatch.setattr(lane, "inspect_whole", crash_once)
    upload = hidden.by_par2_names(uploader, uploader.titles.episode(), start)
    post(provider, [upload])
    assert [entry.label for entry in probe()] == [upload.title]
    assert sorted(provider.bodies_fetched.values())[-1] == 2


@pytest.fixture
def refuse_bodies(monkeypatch):
    """Have the simulator answer BODY with a line whenever `when(connection, message_id)` holds."""

    def refuse(line, when):
        usual = Conversation.answer

        def answer(self, verb, argument):
            return Reply(line) if verb == "BODY" and when(self, argument[1:-1]) else usual(self, verb, argument)

        monkeypatch.setattr(Conversation, "answer", answer)

    return refuse


@pytest.mark.parametrize("line", ["451 Removed", "500 What?", "503 Spool fault"])
def test_one_refused_article_is_given_up(provider, uploader, probe, start, refuse_bodies, monkeypatch, line):
    monkeypatch.setattr(dispatcher, "LATER_SECONDS", 1)
    bad, *others = hidden_uploads(uploader, start, 5)
    post(provider, [bad, *others])
    refuse_bodies(line, lambda _, message_id: message_id == bad.articles[0].message_id)
    assert {entry.label for entry in probe() if entry.name} == {upload.title for upload in others}


def test_a_group_is_selected_for_a_server_that_wants_one(provider, uploader, probe, start, refuse_bodies):
    uploads = hidden_uploads(uploader, start, 5)
    post(provider, uploads)
    refuse_bodies("412 No group selected", lambda connection, _: not connection._group)
    assert {entry.label for entry in probe(provider={"connections": 2})} == {upload.title for upload in uploads}


def test_a_forgotten_login_is_renewed(provider, uploader, probe, start, refuse_bodies):
    uploads, refusals = hidden_uploads(uploader, start, 5), iter([False, True])
    post(provider, uploads)
    refuse_bodies("480 Authentication required", lambda *_: next(refusals, False))
    assert {entry.label for entry in probe()} == {upload.title for upload in uploads}


def test_one_connection_serves_history_and_probing(provider, uploader, probe, start):
    uploads = hidden_uploads(uploader, start, 200)
    post(provider, uploads)
    assert {entry.label for entry in probe(provider={"connections": 1})} == {upload.title for upload in uploads}


def test_a_pause_in_mid_work_loses_nothing(indexer, provider, uploader, start):
    uploads = hidden_uploads(uploader, start, 60)
    post(provider, uploads)
    gate = provider.pause_at("BODY", after=5)
    with indexer.running(probe=PROBING):
        assert gate.reached.wait(30)
        Shares(indexer.database).set_paused(True)
        gate.release.set()
        indexer.wait_until(lambda: not any(stake.open for stake in Shares(indexer.database).stakes()))
        Shares(indexer.database).set_paused(False)
        indexer.wait_for(*uploads)


def test_a_provider_that_serves_no_body_is_blamed_and_no_article(
    indexer, provider, uploader, probe, start, monkeypatch
):
    monkeypatch.setattr(daemon, "OUTAGE_SECONDS", 3)
    monkeypatch.setattr(dispatcher, "LATER_SECONDS", 1)
    monkeypatch.setattr(seat, "TOLERATED_FAILURES", 10**6)
    uploads = hidden_uploads(uploader, start, 12)
    post(provider, uploads)
    provider.inject(Fault.CLOSE, "BODY", times=10**6)
    with pytest.raises(Problem, match="does not serve bodies"):
        probe()
    assert not indexer.sql("SELECT * FROM inspections")


@pytest.mark.parametrize("victim", ["probe-0", "dispatcher-0", "ladder", "merger", "broker-0"])
def test_a_kill_in_mid_work_loses_nothing(indexer, provider, uploader, start, victim):
    uploads = [hidden.by_par2_merge(uploader, uploader.titles.episode(), start + at) for at in range(8)]
    post(provider, uploads)
    gate = provider.pause_at("BODY", after=5)
    with indexer.running(probe=PROBING) as tree:
        assert gate.reached.wait(30)
        tree.root.find(victim).greenlet.kill()
        gate.release.set()
        indexer.wait_for(*uploads)


@pytest.mark.parametrize(("budget", "state"), [({}, "pending"), ({"daily_probe_gb": 1}, "listed")])
def test_a_later_provider_is_asked_only_if_it_has_a_budget(provider, uploader, probe, start, budget, state):
    [upload] = hidden_uploads(uploader, start, 1)
    provider.post([replace(article, body=None) for article in upload.articles])
    with Provider() as second:
        post(second, [upload])
        providers = configuration(provider)["providers"] + configuration(second, provider=budget)["providers"]
        assert [entry.state for entry in probe(providers=providers)] == [state]
        assert second.bodies_fetched.total() == len(budget)
        assert not second.commands["XOVER"]


def test_a_claim_is_given_back_even_if_its_candidate_was_withdrawn(indexer, provider, uploader, probe, start):
    post(provider, hidden_uploads(uploader, start, 3))
    probe(probe={"daily_gb": 1e-9})
    queue = ProbeQueue(indexer.database)
    assert queue.claim(1, 0, Tier.LONE_FILE, 10, None)
    indexer.sql("DELETE FROM candidates")
    queue.give_back(1, 0)
    assert not indexer.sql("SELECT * FROM claims")


def test_sync_leaves_a_later_provider_that_is_down_for_the_next_run(provider, uploader, probe, start, monkeypatch):
    monkeypatch.setattr(daemon, "FIRST_CONTACT_SECONDS", 1)
    [upload] = hidden_uploads(uploader, start, 1)
    provider.post([replace(article, body=None) for article in upload.articles])
    with Provider() as second:
        post(second, [upload])
        later = configuration(second, provider={"daily_probe_gb": 1})["providers"]
        providers = configuration(provider)["providers"] + later
        second.go_down()
        assert [entry.state for entry in probe(providers=providers)] == ["pending"]
        second.come_back()
        assert [entry.state for entry in probe(providers=providers)] == ["listed"]


@pytest.mark.parametrize("apart", [False, True])
def test_an_article_that_is_queued_twice_is_fetched_once(indexer, provider, uploader, probe, start, apart):
    """A release whose first article changes leaves its candidate behind under the old time."""
    post(provider, hidden_uploads(uploader, start, 6))
    probe(probe={"daily_gb": 1e-9})  # The first probe spends it.
    indexer.sql("CREATE TABLE stale AS SELECT * FROM candidates; UPDATE stale SET posted = posted + 1")
    if apart:
        probe()
    assert len(indexer.sql("INSERT INTO candidates SELECT * FROM stale RETURNING 1")) == 5
    assert all(entry.name for entry in probe())
    assert list(provider.bodies_fetched.values()) == [1] * 6
    assert not indexer.sql("SELECT 1 FROM candidates")


def test_probing_stops_at_the_budget(indexer, provider, uploader, probe, start):
    post(provider, hidden_uploads(uploader, start, 60))
    probe(probe={"daily_gb": 0.001})
    queue = ProbeQueue(indexer.database)
    assert 0 < sum(queue.spent_today().values()) < 1_050_000
    assert queue.waiting()["lone_file"] == 60 - provider.bodies_fetched.total()


def test_the_backlog_leaves_a_reserve_for_fresh_posts():
    morning, night = 100 * DAY + 60, 101 * DAY - 60
    assert [bool(affordable(draw, 10e9, 6e9, morning)) for draw in DRAWS] == [True, True] + [False] * 5
    assert all(affordable(draw, 10e9, 6e9, night) for draw in DRAWS)
    assert not any(affordable(draw, 10e9, 10e9, night) for draw in DRAWS)


@pytest.mark.parametrize(
    ("probes", "hits", "age", "tiers"),
    [
        (199, 0, 9 * DAY, {Tier.LONE_FILE}),
        (999, 0, 9 * DAY, {Tier.UNPROMISING}),
        (1000, 0, DAY, {Tier.UNPROMISING}),
        (1000, 0, 3 * DAY, {Tier.LONE_FILE, None}),
        (1000, 1, 3 * DAY, {Tier.UNPROMISING}),
        (1000, 100, 3 * DAY, {Tier.LONE_FILE}),
    ],
)
def test_a_signature_is_judged_by_what_it_has_named(probes, hits, age, tiers):
    signature = Signature(1, "", probes, probes * 740_000, hits, age)
    assert {signatures.tier_for(Tier.LONE_FILE, release, signature) for release in range(200)} == tiers


def test_a_verdict_withdraws_the_candidates_that_were_already_queued(indexer, provider, uploader, probe, start):
    def nameless(at):
        files = {"".join(uploader.random.choices("0123456789abcdef", k=32)): uploader.random.randbytes(20_000)}
        return hidden.upload_of(uploader, files, start + at, style=Style.BARE, tool=Tool.NYUU)

    post(provider, map(nameless, range(300)))
    probe(probe={"daily_gb": 0.0005})
    fetched = provider.bodies_fetched.total()
    assert indexer.sql("SELECT probes, hits FROM signatures") == [(fetched, 0)]
    indexer.sql("UPDATE signatures SET probes = 1000, since = now() - interval '3 days'")
    probe()
    assert provider.bodies_fetched.total() - fetched < 20
    assert not any(ProbeQueue(indexer.database).waiting().values())


def test_the_metrics_tell_what_probing_did(provider, uploader, probe, start):
    def values():
        series = {
            "newsreel_probes_total": {"outcome": "inspected"},
            "newsreel_probe_claims_total": {"tier": "lone_file"},
            "newsreel_names_found_total": {"source": "par2"},
            "newsreel_merges_total": {"evidence": "par2"},
        }
        return [REGISTRY.get_sample_value(name, labels) or 0 for name, labels in series.items()]

    before = values()
    post(provider, [hidden.by_par2_merge(uploader, uploader.titles.film(), start)])
    probe()
    assert [after - earlier for after, earlier in zip(values(), before, strict=True)] == [4, 3, 1, 3]


def test_the_floor_has_a_margin_for_resuming():
    disk, seen = Disk(None), []
    for free in (13, 11.9, 12.5, 5.9, 6.5, 7.1, 13.1):
        disk.note(free * GB, 1000 * GB)
        seen.append(disk.is_low + disk.is_full)
    assert seen == [0, 1, 1, 2, 2, 1, 0]
    disk.note(6 * GB, 100 * GB)
    assert not disk.is_low


def test_below_the_floor_only_the_tail_goes_on_and_pending_releases_make_room(indexer, provider, uploader, start):
    listed, old = uploader.rar_set(start), uploader.random_set(start)
    post(provider, [listed, old])
    indexer.sync()
    tree = indexer.tree(probe=PROBING)
    tree.disk.set_floor_bytes = 10 * GB
    tree.disk.note(8 * GB, 1000 * GB)
    with tree.running():
        indexer.wait_until(lambda: [release.state for release in indexer.catalog()] == ["listed"])
        post(provider, [new := uploader.rar_set(start + 60)])
        indexer.wait_for(listed, new)
        assert current_states()["dispatcher-0"] == current_states()["window-history-0"] == "disk low"
        assert not provider.commands["BODY"]
        tree.disk.note(20 * GB, 1000 * GB)
        provider.wait_for(lambda: provider.commands["BODY"], 30)


def test_sync_names_the_floor(indexer, provider, uploader, start):
    post(provider, [uploader.rar_set(start)])
    tree = indexer.tree()
    tree.disk.set_floor_bytes = 10 * GB
    tree.disk.note(8 * GB, 1000 * GB)
    with pytest.raises(Problem, match="below its floor"):
        catch_up(tree)
