from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)

FEEDS = Gauge("newsreel_feeds", "Listed feeds by their health.", ["state"])
POLLS = Counter("newsreel_feed_polls", "Documents asked for, by what came of it.", ["outcome"])
ENTRIES = Counter("newsreel_feed_entries", "Entries read, by what became of them.", ["outcome"])
RECEIVED_BYTES = Counter("newsreel_feed_received_bytes", "Bytes read from feeds' servers.")
POLL_SECONDS = Histogram("newsreel_feed_poll_seconds", "Time to fetch and parse a document.", buckets=_SECONDS)
RECORD_SECONDS = Histogram("newsreel_feed_record_seconds", "Time to store a set of polls.", buckets=_SECONDS)
NAMES = Counter("newsreel_feed_names", "Releases that entries named, by the evidence, or withdrawn.", ["evidence"])
