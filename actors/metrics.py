"""What the actors count. Their states are exported by supervision."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)

RECEIVED_BYTES = Counter("newsreel_received_bytes", "Bytes read from providers.", ["consumer"])
REFUSALS = Counter("newsreel_refusals", "Failed attempts to connect to a provider.", ["cause"])
BROKEN_REPLIES = Counter("newsreel_broken_replies", "Replies that were cut, damaged or too large.")
SHARES = Gauge("newsreel_share_connections", "Connections wanted, granted and open.", ["provider", "consumer", "kind"])

HEADERS = Counter("newsreel_headers", "Overview lines read.", ["lane"])
ARTICLES = Counter("newsreel_articles", "Articles by what became of them.", ["outcome"])
COMMIT_SECONDS = Histogram("newsreel_commit_seconds", "Time to shelve and commit a batch.", ["lane"], buckets=_SECONDS)
EXPIRED = Counter("newsreel_expired_releases", "Pending releases and garbage that the janitor deleted.")
