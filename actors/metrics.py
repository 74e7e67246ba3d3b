"""What the actors count. Their states are exported by supervision."""

from prometheus_client import Counter, Gauge, Histogram

from protocol.refusals import Cause

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)

RECEIVED_BYTES = Counter("newsreel_received_bytes", "Bytes read from providers.", ["consumer"])
REFUSALS = Counter("newsreel_refusals", "Failed attempts to connect to a provider.", ["cause"])
BROKEN_REPLIES = Counter("newsreel_broken_replies", "Replies that were cut, damaged or too large.")
SHARES = Gauge("newsreel_share_connections", "Connections wanted, granted and open.", ["provider", "consumer", "kind"])

HEADERS = Counter("newsreel_headers", "Overview lines read.", ["lane"])
ARTICLES = Counter("newsreel_articles", "Articles by what became of them.", ["outcome"])
COMMIT_SECONDS = Histogram("newsreel_commit_seconds", "Time to shelve and commit a batch.", ["lane"], buckets=_SECONDS)
EXPIRED = Counter("newsreel_expired_releases", "Pending releases and garbage that the janitor deleted.")
RETIRED = Counter("newsreel_retention_releases", "Releases that were deleted to keep within the retention.")
DISK_BYTES = Gauge("newsreel_disk_bytes", "Free space on the disk that is nearest its floor, and that floor.", ["kind"])

WAITING = Gauge("newsreel_probe_queue_candidates", "Candidates in the queue.", ["tier"])
CLAIMED = Counter("newsreel_probe_claims", "Candidates claimed.", ["tier"])
CLAIM_SECONDS = Histogram("newsreel_probe_claim_seconds", "Time for a round of claims.", buckets=_SECONDS)
FLUSH_SECONDS = Histogram("newsreel_probe_flush_seconds", "Time to store answers.", buckets=_SECONDS)
PROBES = Counter("newsreel_probes", "Probes by their outcome.", ["outcome"])
NAMES = Counter("newsreel_names_found", "Pending releases named, by where the name was found.", ["source"])
MERGES = Counter("newsreel_merges", "Releases merged into another, by the evidence.", ["evidence"])

# Prometheus sees no increase in a series that begins at 1, so those that rarely grow begin at 0.
for _cause in Cause:
    REFUSALS.labels(_cause.name.lower())
