"""`doctor`: tries everything that newsreel depends on, and says what to do about each fault."""

from collections.abc import Iterator
from contextlib import ExitStack

from ops import terminal
from ops.errors import Problem
from ops.setup.checks import Check, Verdict, check_clients, check_configuration, check_disk, check_port
from ops.setup.provider_checks import check_providers
from ops.site import configured, opened
from ops.status import gather_status


def doctor(as_json: bool) -> None:
    checks = []
    for check in _checks():
        checks.append(check)
        if not as_json:
            terminal.say(f"{check.verdict:8} {check.name:14} {check.detail}")
            if check.remedy:
                terminal.say(f"{'':23} {check.remedy}")
    faults = [check for check in checks if check.verdict is Verdict.FAULT]
    if as_json:
        terminal.say_json({"ok": not faults, "checks": checks})
    if faults:
        raise Problem("; ".join(f"{check.name}: {check.detail}" for check in faults))


def _checks() -> Iterator[Check]:
    try:
        home, config = configured()
    except (Problem, OSError) as problem:
        yield Check("configuration", Verdict.FAULT, str(problem), "correct it, or run `newsreel init --force`")
        return
    yield from check_configuration(home, config)
    if not config.providers:
        return
    with ExitStack() as stack:
        try:
            with ExitStack() as attempt:
                site = attempt.enter_context(opened(home, config))
                status = gather_status(site)
                stack.push(attempt.pop_all())
        except (Problem, OSError) as problem:
            remedy = "check database.url and its server" if config.database.url else f"see {home}/postgres/server.log"
            yield Check("database", Verdict.FAULT, str(problem), remedy)
            yield from check_providers(home, config, None)
            yield check_port(config.web, is_running=True)
            return
        listed = terminal.counted(status.releases["listed"], "listed release")
        yield Check("database", Verdict.OK, f"{'embedded' if site.server else 'external'}, with {listed}")
        yield check_disk(site, status)
        yield from check_providers(home, config, site)
        yield check_port(config.web, is_running=bool(status.processes))
        yield from check_clients(site, status)
