"""`status`, `pause`, `resume` and `reset-probes`."""

from ops import terminal
from ops.site import configured, opened
from ops.status import Status, gather_status, states_by_kind
from storage.probes import ProbeQueue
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


def reset_probes() -> None:
    with opened(*configured()) as site:
        ProbeQueue(site.database).reset()
    terminal.say("The probe queue will be built anew. Answers that are cached will not be fetched again.")


def _print(found: Status) -> None:
    for trouble in found.troubles:
        terminal.say(f"! {trouble}")
    terminal.say("Releases: " + ", ".join(f"{count:,} {state}" for state, count in found.releases.items()))
    articles = ", ".join(f"{count:,} {name}" for name, count in found.tally.most_common())
    terminal.say(f"Articles: {articles or 'none read'}")
    probing, size = found.probing, terminal.size
    if probing.budget_bytes:
        waiting = ", ".join(f"{count:,} {tier.replace('_', ' ')}" for tier, count in probing.waiting.items() if count)
        spent = f"{size(probing.spent_bytes)} of {size(probing.budget_bytes)} spent today"
        terminal.say(f"Probes:   {waiting or 'none'} waiting; {spent}")
    for label in probing.verdicts:
        terminal.say(f"          only sampled, since it never gave a name: {label}")
    if disk := found.disk:
        outlook = f"; full in about {disk.days_left:,.0f} days" if disk.days_left is not None else ""
        terminal.say(f"Disk:     {size(disk.free_bytes)} free, floor {size(disk.floor_bytes)}{outlook}")
    _print_sources(found)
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
        terminal.table((f"  {kind}", states) for kind, states in states_by_kind(process).items())


def _print_sources(found: Status) -> None:
    if spots := found.spots:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in spots.tally.items()) or "none read"
        terminal.say(f"Spots:    {outcomes}; {spots.tail_left + spots.history_left:,} left to read in {spots.group}")
        if spots.due:
            terminal.say(f"          {spots.due:,} are due for inspection, the oldest for {spots.lag_seconds:,.0f} s")
    if feeds := found.feeds:
        health = f"{feeds.feeds:,} in all, {feeds.failing:,} failing, {feeds.dead:,} dead"
        terminal.say(f"Feeds:    {health}; entries: {feeds.entries:,}")
        for it in feeds.troubles:
            terminal.say(f"          {it.feed} is {'dead' if it.dead else 'failing'}: {it.cause}")
