"""A large catalog in little time: a pool of releases is labelled by the real rules, and PostgreSQL multiplies it."""

import time
from itertools import accumulate
from random import Random

import msgspec

from actors.cataloguer.announcing import Announcer
from actors.cataloguer.labelling import label_all
from actors.cataloguer.listing import listing_of, name_of
from ops.simulator.titles import Titles
from ops.site import Site
from protocol.entry import State
from protocol.release import DAY
from protocol.terms import ERA_BITS, era_tags
from protocol.words import words_of
from storage.listings import Place, Unlabelled

POOL, VOCABULARY, POSTERS, GROUPS, DAYS = 50_000, 5000, 2000, 200, 365
RARE_MATCHES = 50  # Of each of the words rare0, rare1 and so on, whatever the size.

_INDEXES = """SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
               WHERE indrelid IN ('releases'::regclass, 'listings'::regclass) AND NOT indisprimary"""
_ERAS = ", ".join(f"' t{bits}=', time >> {bits}" for bits in ERA_BITS)
_FILL = f"""
WITH pool AS MATERIALIZED (
    SELECT * FROM json_populate_recordset(NULL::listings, %(listings)s::json)
      JOIN json_to_recordset(%(releases)s::json) AS _ (id bigint, title text, poster text, groups text[])
        ON id = release),
drawn AS (
    SELECT n, time, pool.*, 'rare' || abs(hashint8(-n)) %% %(rare_words)s AS rare
      FROM generate_series(1::int8, %(size)s) AS n
     CROSS JOIN CAST(%(start)s + n * {DAYS * DAY} / %(size)s AS int8) AS time
      JOIN pool ON id = abs(hashint8(n)) %% {POOL}),
held AS (
    INSERT INTO releases (id, first, last, size, files, file_total, segments, segment_total, context, readable,
                          complete, repairable, settled, title, poster, groups, tool, password, rule, words)
    SELECT n, time, time, size, 9, 9, 99, 99, 0, state = 'listed', true, true, true, title || '.' || rare, poster,
           groups, '', '', '', '' FROM drawn)
INSERT INTO listings
SELECT n, time, CASE WHEN state = 'listed' THEN time END, size, name_key, category, season, episode, year, locked,
       awaited, state, quality, terms || concat(rare, {_ERAS})::tsvector FROM drawn"""


def fill(site: Site, size: int) -> None:
    """One release in five is pending, and one in a thousand a comic. `word0` is the most frequent word of its kind."""
    label_all(site.database)
    releases, announcer = _pool(), Announcer(Place(0, 0, 0, 0), {}, 0)
    listings = [listing_of(release, name_of(release), None, announcer) for release in releases]
    values = {
        "releases": msgspec.json.encode(list(map(msgspec.structs.asdict, releases))).decode(),
        "listings": msgspec.json.encode(listings).decode().replace(era_tags(0), ""),
        "size": size,
        "rare_words": max(size // RARE_MATCHES, 1),
        "start": int(time.time()) - DAYS * DAY,
    }
    with site.database.connect().connection as connection:
        connection.execute("SET session_replication_role = replica")  # No triggers.
        connection.execute("SET work_mem = '256MB'; SET maintenance_work_mem = '512MB'; SET enable_mergejoin = off")
        indexes = connection.execute(_INDEXES).fetchall()
        connection.execute(f"DROP INDEX {', '.join(index.name for index in indexes)}".encode())
        connection.execute(_FILL.encode(), values)
        for statement in (*(index.definition for index in indexes), "VACUUM ANALYZE", "CHECKPOINT"):
            connection.execute(statement)


def _pool() -> list[Unlabelled]:
    random = Random(1)
    titles, weights = Titles(random), list(accumulate(1 / (rank + 10) for rank in range(VOCABULARY)))
    posters = [titles.poster() for _ in range(POSTERS)]
    kinds = (titles.episode, titles.film, titles.album, lambda: f"{titles.book()} EPUB")

    def release(number: int) -> Unlabelled:
        [kind], words = random.choices(kinds, (5, 2, 2, 1)), random.choices(range(VOCABULARY), cum_weights=weights, k=2)
        title = ".".join(
            [*(f"word{rank}" for rank in words), kind() if number % 1000 else f"{titles.book()} CBR EBOOK"]
        )
        is_pending, group = number % 5 == 1, f"alt.binaries.example.{int(GROUPS * random.random() ** 3)}"
        title, state = (random.randbytes(12).hex(), State.PENDING) if is_pending else (title, State.LISTED)
        size, poster, text = int(random.lognormvariate(20.5, 1.5)), random.choice(posters), " ".join(words_of(title))
        return Unlabelled(
            number, False, state, title, True, None, None, poster, [group], False, 0, 0, size, None, text, None
        )

    return list(map(release, range(POOL)))
