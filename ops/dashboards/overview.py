"""Whether all is well, and how much is coming in."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from ops.dashboards.panels import Sections, board, figure, graph, rate, slowest


def build() -> Dashboard:
    restarts = "round(sum(increase(newsreel_actor_restarts_total[1h])))"
    sections: Sections = {
        "Now": [
            figure("Listed releases", "short", 'max(newsreel_releases{state="listed"})'),
            figure("Tail lag", "s", "max(newsreel_tail_lag_seconds)", bad_from=600),
            figure("History to read", "short", 'max(newsreel_lane_lag_articles{lane="history"})'),
            figure("Open connections", "none", 'sum(newsreel_share_connections{kind="open"})'),
            figure("Restarts in an hour", "none", restarts, bad_from=5),
            figure("Version", "none", "max by (version) (newsreel_build_info)", legend="{{version}}"),
        ],
        "Headers": [
            graph("Headers read", "cps", {"{{lane}}": rate("headers", "lane")}, stacked=True),
            graph("Articles left to read", "short", {"{{lane}}": "max by (lane) (newsreel_lane_lag_articles)"}),
            graph("What became of the articles", "cps", {"{{outcome}}": rate("articles", "outcome")}, stacked=True),
            graph("Received", "Bps", {"{{consumer}}": rate("received_bytes", "consumer")}, stacked=True),
            graph(
                "Fetch and commit times, 95th percentile",
                "s",
                {"fetch, {{lane}}": slowest("fetch", "lane"), "commit, {{lane}}": slowest("commit", "lane")},
            ),
            graph(
                "Provider trouble", "cps", {"{{cause}}": rate("refusals", "cause"), "broken": rate("broken_replies")}
            ),
        ],
        "Probing": [
            graph("Queue", "short", {"{{tier}}": "max by (tier) (newsreel_probe_queue_candidates)"}, stacked=True),
            graph("Probes", "cps", {"{{outcome}}": rate("probes", "outcome")}, stacked=True),
            graph(
                "Names and merges",
                "cps",
                {"named by {{source}}": rate("names_found", "source"), "merged": f"{rate('merges')} or vector(0)"},
            ),
        ],
        "Spots and feeds": [
            graph("Spots", "cps", {"{{outcome}}": rate("spots", "outcome")}, stacked=True),
            graph("Feeds", "short", {"{{state}}": "max by (state) (newsreel_feeds)"}, stacked=True),
            graph(
                "Feed polls and entries",
                "cps",
                {
                    "polls, {{outcome}}": rate("feed_polls", "outcome"),
                    "entries, {{outcome}}": rate("feed_entries", "outcome"),
                },
            ),
        ],
        "Catalog": [
            graph("Releases", "short", {"{{state}}": "max by (state) (newsreel_releases)"}, stacked=True),
            graph("Deleted", "cps", {"expired": rate("expired_releases"), "by retention": rate("retention_releases")}),
            graph(
                "Disk",
                "decbytes",
                {"database": "max(newsreel_database_bytes)", "{{kind}}": "max by (kind) (newsreel_disk_bytes)"},
            ),
        ],
        "Serving": [
            graph(
                "Requests",
                "reqps",
                {"{{status}}": "sum by (status) (rate(newsreel_http_request_seconds_count[$__rate_interval]))"},
                stacked=True,
            ),
            graph(
                "API latency, 95th percentile", "s", {"{{route}}": slowest("http_request", "route", 'route=~"/api.*"')}
            ),
            graph(
                "Memory",
                "decbytes",
                {"{{instance}}": "process_resident_memory_bytes and on (instance) newsreel_build_info"},
            ),
        ],
    }
    return board("newsreel-overview", "newsreel", sections)
