import time

import pytest

from protocol.entry import KEPT_STATES
from protocol.release import DAY
from storage.catalog import Catalog, Query


@pytest.fixture
def start():
    return time.time() - 5 * DAY


@pytest.fixture
def probe(indexer):
    """Sync with probing on, and return the entries by their best name."""

    def probe(**sections):
        indexer.sync(probe={"enabled": True} | sections.pop("probe", {}), **sections)
        return sorted(Catalog(indexer.database).search(Query(states=KEPT_STATES, limit=1000)), key=lambda it: it.label)

    return probe
