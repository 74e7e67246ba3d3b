"""What every lane and window is doing, and why the prober stands still if it does."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from ops.dashboards.panels import Sections, bands, board, graph, rate, slowest

# Green is the work itself, blue and purple are the database, yellow waits for another actor, red needs a look.
COLOURS = {
    "fetching": "green",
    "reading": "dark-green",
    "inspecting": "light-green",
    "connecting": "super-light-green",
    "claiming": "blue",
    "flushing": "purple",
    "committing": "dark-purple",
    "reviewing": "light-blue",
    "merging": "dark-blue",
    "waiting for candidates": "yellow",
    "waiting for the ladder": "dark-yellow",
    "budget spent": "orange",
    "disk low": "dark-red",
    "waiting for the provider": "red",
    "waiting out an outage": "light-red",
    "restarting": "semi-dark-red",
    "idle": "#808080",
    "starting": "#b0b0b0",
    "stopping": "#b0b0b0",
    "stopped": "transparent",
}

PROBE_LANES = "probe[0-9]*-[0-9]+"
FEEDERS = "dispatcher-[0-9]+|ladder|merger"
WINDOWS = "window-.*"
CONNECTIONS = "(tail|history)-[0-9]+"

_QUEUE = "sum(max by (tier) (newsreel_probe_queue_candidates))"


def build() -> Dashboard:
    shares = "sum by (consumer) (newsreel_share_connections{kind=%r})"
    restarts = "sum by (actor) (increase(newsreel_actor_restarts_total[$__rate_interval]))"
    sections: Sections = {
        "The prober": [
            graph("Why it stands still", "bool", _reasons(), stacked=True)
            .span(24)
            .height(5)
            .description("Empty while nothing holds the prober back."),
            bands("Probe lanes", PROBE_LANES, COLOURS).height(9),
            bands("What feeds them", FEEDERS, COLOURS).height(5),
            graph("Probe lanes' time", "none", _time_by_state(PROBE_LANES), stacked=True),
            graph(
                "Claims and queue",
                "short",
                {"claims a second, {{tier}}": rate("probe_claims", "tier"), "queue": _QUEUE},
            ),
            graph(
                "Claim and flush times, 95th percentile",
                "s",
                {"claim": slowest("probe_claim"), "flush": slowest("probe_flush")},
            ),
        ],
        "Headers": [
            bands("Windows", WINDOWS, COLOURS).height(6),
            bands("Header connections", CONNECTIONS, COLOURS).height(8),
            graph("Windows' time", "none", _time_by_state(WINDOWS), stacked=True).span(12),
            graph("Header connections' time", "none", _time_by_state(CONNECTIONS), stacked=True).span(12),
        ],
        "Shares and supervision": [
            graph(
                "Shares", "none", {f"{{{{consumer}}}} {kind}": shares % kind for kind in ("wanted", "granted", "open")}
            ),
            graph("Restarts", "none", {"{{actor}}": f"{restarts} > 0 or vector(0)"}),
            graph("Mailboxes", "none", {"deepest": "max(newsreel_actor_mailbox_messages)"}),
        ],
    }
    return board("newsreel-lane-states", "newsreel: lane states", sections)


def _time_by_state(actors: str) -> dict[str, str]:
    return {"{{state}}": rate("actor_state_seconds", "state", f'actor=~"{actors}", state!="stopped"')}


def _reasons() -> dict[str, str]:
    """Each is 1 while it holds."""

    def mostly(actors: str, states: str) -> str:
        spent = f'rate(newsreel_actor_state_seconds_total{{actor=~"{actors}", state=~"{states}"}}[$__rate_interval])'
        return f"(max(sum by (instance, actor) ({spent})) or vector(0)) > bool 0.5"

    def connections(kind: str) -> str:
        return f'sum(newsreel_share_connections{{consumer=~"probe.*", kind="{kind}"}})'

    dispatchers = "dispatcher-[0-9]+"
    return {
        "paused": "max(newsreel_paused)",
        "nothing to probe": f"{_QUEUE} == bool 0",
        "budget spent": mostly(dispatchers, "budget spent"),
        "disk low": mostly(dispatchers, "disk low"),
        "no connection granted": f"({connections('wanted')} > bool 0) * ({connections('granted')} == bool 0)",
        "the provider refuses": mostly(PROBE_LANES, "waiting for the provider"),
        "the ladder is behind": mostly(dispatchers, "waiting for the ladder"),
        "the database is slow": mostly(dispatchers, "claiming|flushing"),
        "restarting": mostly(dispatchers, "restarting|waiting out an outage"),
    }
