"""Each fault by itself: nothing is lost or counted twice, and work resumes. They mostly wait, so they run at once."""

import math
from functools import partial

import gevent
import pytest
from gevent.lock import Semaphore

from ops.simulator.server import OVERVIEW
from tests.drills import faults
from tests.drills.stage import Stage

AT_ONCE = Semaphore(6)
REQUESTS = {"headers": OVERVIEW, "bodies": "BODY"}
AT_THE_PROVIDER = [faults.provider_gone, faults.provider_refusing, faults.provider_stalling, faults.provider_cutting]

DRILLS = {
    **{it.__name__: it for it in faults.OUTSIDE + faults.OTHERS if it not in AT_THE_PROVIDER},
    **{f"{it.__name__}-{name}": partial(it, verbs=REQUESTS[name]) for it in AT_THE_PROVIDER for name in REQUESTS},
    **{f"{it.__name__}-{name}": partial(it, commit=name) for it in faults.AT_COMMITS for name in faults.COMMITS},
    "disk_full-log": partial(faults.disk_full, log=True),
    "disk_full": partial(faults.disk_full, log=False),
}
PAUSE = {"daemon_paused": partial(faults.daemon_paused, verbs=OVERVIEW)}


def drill(company, fault, **options):
    """Returns the stage, or what went wrong."""
    try:
        with AT_ONCE, Stage(company, **options) as stage:
            stage.struck = fault(stage)
            stage.assert_ends_calmly()
    except Exception as error:
        error.add_note(f"in the drill {fault}")
        return error
    return stage


def ended(job):
    if isinstance(result := job.get(), Exception):
        raise result
    return result


@pytest.fixture(scope="module")
def under_way(request, company):
    """The drills of all selected tests, by name. The pause begins first, and its test comes last."""
    selected = {it.callspec.params.get("fault") for it in request.session.items if hasattr(it, "callspec")}
    jobs = {name: gevent.spawn(drill, company, fault) for name, fault in (PAUSE | DRILLS).items() if name in selected}
    yield jobs
    gevent.killall(jobs.values())


def test_the_calm_run_names_what_is_hidden(company):
    catalog, headers = company.calm
    assert headers == sum(map(len, company.waves))
    assert {release.title for release in catalog if release.state == "listed"} >= company.titles
    assert {"WindowActor", "ProbeLane", "Merger", "Keeper", "WebServer", "seats"} <= company.kinds[False].keys()
    assert {"Spotter", "Poller"} <= company.kinds[True].keys()


@pytest.mark.timeout(600)
@pytest.mark.usefixtures("under_way")
def test_every_kind_of_actor_is_replaced_after_a_crash_and_after_a_hang(company):
    def crash_and_hang(stage, kind):
        def causes():
            return [(it["actor"], it["cause"].partition("(")[0]) for it in daemon.events("actor_restarting")]

        [daemon] = stage.daemons
        assert faults.trap(stage, kind, "crash", "hang"), "it did no work"
        crash, hang = daemon.events("sprung")
        assert math.isfinite(hang["patience"])
        daemon.wait_until(lambda: len(causes()) > 1)
        assert causes() == [(crash["actor"], "Drill"), (hang["actor"], "Hung")]

    plain, kinds = company.kinds[False], company.kinds[True]
    jobs = [gevent.spawn(drill, company, partial(crash_and_hang, kind=it), sources=it not in plain) for it in kinds]
    gevent.joinall(jobs)
    for job in jobs:
        ended(job)


@pytest.mark.parametrize("fault", [*DRILLS, *(pytest.param(name, marks=pytest.mark.lease) for name in PAUSE)])
def test_a_fault_leaves_no_trace(under_way, fault):
    stage = ended(under_way[fault])
    if fault.startswith("disk_full") and not stage.has_own_disk:
        pytest.skip("mounting a small file system takes root")
    assert stage.struck
