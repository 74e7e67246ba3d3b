from ops.errors import Problem
from ops.sources import Source, Wiring


def FeedSource(wiring: Wiring) -> Source:
    raise Problem("this version cannot read feeds")
