"""How headers become releases depends on the articles alone."""

import os
from itertools import pairwise
from random import Random

import pytest
from msgspec.structs import replace

from tests.actors.window.harness import GROUPS, Indexer, ids_of
from tests.actors.window.worlds import RULES, World

SEEDS = range(int(os.environ.get("NEWSREEL_TEST_SEEDS", "25")))


def read_erratically(indexer, random):
    """Each block has a new window, as after a restart. History comes newest block first, and groups take turns."""
    blocks = []
    for group in GROUPS:
        rows = len(indexer.rows[group])
        cuts = sorted({0, rows, *(random.randint(0, rows) for _ in range(random.choice((0, 2, 12))))})
        blocks += [(group, start, end) for start, end in pairwise(cuts)]
    random.choice((list.sort, list.reverse, random.shuffle))(blocks)
    most_rows, flushing = random.choice((15, 80, 1500)), random.choice((0.1, 0.5, 1))
    for group, start, end in blocks:
        indexer.read(group, start, end, lambda: random.randint(1, most_rows), lambda: random.random() < flushing)


def without_ids(catalog):
    """Which garbage is kept as a sample depends on what comes first."""
    samples = {rule.name for rule in RULES}
    return [it._replace(release=replace(it.release, id=0)) for it in catalog if it.release.rule not in samples]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_way_of_reading_gives_the_catalog_of_one_batch(seed):
    world = World(seed)
    calm, erratic = (Indexer(world.kept, world.dropped, rules=RULES) for _ in range(2))
    calm.read_all()
    read_erratically(erratic, Random(seed))
    catalog = erratic.catalog()

    assert without_ids(catalog) == without_ids(calm.catalog())
    assert erratic.tally["kept"] == calm.tally["kept"]
    stored = [each for listing in catalog if not listing.release.rule for each in listing.stored]
    assert sorted(stored) == sorted(ids_of(world.kept))
    assert set(map(erratic.resolve, erratic.given_out)) == {listing.release.id for listing in catalog}


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_reading_everything_again_changes_nothing(seed):
    world = World(seed)
    once, twice = (Indexer(world.kept, world.dropped, rules=RULES).read_all() for _ in range(2))

    read_erratically(twice, Random(seed))

    assert twice.catalog() == once.catalog()
