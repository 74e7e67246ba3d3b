"""What the header connections measure."""

from prometheus_client import Histogram

FETCH_SECONDS = Histogram(
    "newsreel_fetch_seconds",
    "Time that a request for headers kept a connection.",
    ["lane"],
    buckets=(0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
)
