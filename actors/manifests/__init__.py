"""Releases that come from NZBs: imported, spotted or posted.

Each NZB first becomes a release of its own, without links, so that no window sees it and headers are assembled as if
it were not there. It is then joined with the releases that hold its articles, whichever came first.
"""
