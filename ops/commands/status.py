"""`status`, `pause` and `resume`."""

from collections import Counter

from ops import terminal
from ops.site import configured, opened
from ops.status import Status, gather_status
from storage.shares import Shares


def status(as_json: bool) -> None:
    with opened(*configured()) as site:
        found = gather_status(site)
    if as_json:
        terminal.say_json(found)
    else:
        _print(found)


def pause() -> None:
    with opened(*configured()) as site:
        Shares(site.database).set_paused(True)
    terminal.say("The provider connections close within seconds, and stay closed until `newsreel resume`.")


def resume() -> None:
    with opened(*configured()) as site:
        Shares(site.database).set_paused(False)
    terminal.say("The provider connections may open again.")


def _print(found: Status) -> None:
    for trouble in found.troubles:
        terminal.say(f"! {trouble}")
    terminal.say("Releases: " + ", ".join(f"{count:,} {state}" for state, count in found.releases.items()))
    tally: Counter[str] = Counter()
    for group in found.groups:
        tally.update(group.tally)
    terminal.say(
        "Articles: " + (", ".join(f"{count:,} {name}" for name, count in (+tally).most_common()) or "none read")
    )
    if found.groups:
        terminal.say()
        rows = [
            (
                it.name,
                it.tally.get("headers", 0),
                it.tail_left,
                it.history_left,
                "missing" if it.missing else "not polled" if it.poll_age is None else f"polled {it.poll_age:.0f} s ago",
            )
            for it in found.groups
        ]
        terminal.table([("Group", "Headers read", "Tail left", "History left", ""), *rows])
    if found.shares:
        terminal.say()
        shares = [(it.account, it.consumer, it.want, it.granted, it.open, "") for it in found.shares]
        terminal.table([("Account", "Consumer", "Wanted", "Granted", "Open", ""), *shares])
    for process in found.processes:
        terminal.say()
        terminal.say(f"Process {process.label}")
        kinds: dict[str, Counter[str]] = {}
        for actor, state in sorted(process.states.items()):
            if state != "supervising":
                kinds.setdefault(actor.rstrip("0123456789").rstrip("-"), Counter())[state] += 1
        terminal.table(
            (
                f"  {kind}",
                ", ".join(f"{count} {state}" if states.total() > 1 else state for state, count in states.items()),
            )
            for kind, states in kinds.items()
        )
