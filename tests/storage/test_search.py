import time
from contextlib import closing
from random import Random

import pytest

from actors.cataloguer.labelling import label_all
from protocol.entry import KEPT_STATES, State
from protocol.release import DAY
from storage import search
from storage.catalog import Catalog, Query
from storage.database import Database
from tests.releases import add_releases

SHED = "Ilses.Agents.of.S.H.E.D.S01E02.720p"
DOUBLE, PACK = "Salt.&.Tin.S02E03E04.720p", "Salt.and.Tin.2024.S02.1080p"
POSSESSIVE, ACCENTED, SPELLED = "Greta.s.O.Hara.4.50.720p", "Smørrebrød.Straße.Æon.Café.720p", "Gruene.Moewe.720p"
ANIME, HIDDEN, LOCKED = "[Wicket] Tidal Kettle - 005 [720p]", "a8Kq2ZxLm0PwT7vB", "Locked.Dovecote.720p"
ELIDED, SEALED, ADULT = "L'Heure.Bleue.com.S03E24", "b7Jp1YwKn9QvS6uC", "c6Ho0XvJm8RuR5tD"


@pytest.fixture(scope="module")
def find(new_database):
    url = new_database()
    with closing(Database(lambda: url)) as database:
        add_releases(database, [SHED, DOUBLE, PACK, POSSESSIVE, SPELLED, ANIME, "Ferry.XXX.720p", ELIDED])
        add_releases(
            database,
            [
                {"title": ACCENTED, "words": "smørrebrød strasse æon cafe 720p"},  # As they used to be stored.
                {"title": HIDDEN, "readable": False},
                {"title": SEALED, "readable": False, "findings": {"passworded": True}},
                {"title": ADULT, "readable": False, "groups": ["alt.binaries.erotica"]},
                {"title": LOCKED, "findings": {"passworded": True}},
                {"title": "Opened.Dovecote", "findings": {"passworded": True}, "password": "sesame"},
                {"title": "Broken.Dovecote", "repairable": False},
                {"title": "Spam.Dovecote", "rule": "spam"},
            ],
        )
        label_all(database)
        yield lambda *words, **more: {it.label for it in Catalog(database).search(Query(*words, **more))}


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Ilse's Agents of SHED", {SHED}),
        ("The Agents of S.H.E.D.", {SHED}),
        ("agents s h e d", {SHED}),
        ("Salt and Tin", {DOUBLE, PACK}),
        ("Salt & Tin 2024", {PACK}),
        ("Salt Tin s02e04", {DOUBLE}),
        ("Salt Tin 2x03", {DOUBLE}),
        ("Salt Tin S02", {DOUBLE, PACK}),
        ("Salt Tin s02e05", set()),
        ("salt --1080p", {DOUBLE}),
        ("salt !720p", {PACK}),
        ("salt -1080p -720p", set()),
        ("salt-tin - 720p", {DOUBLE}),
        ("Gretas OHara 450", {POSSESSIVE}),
        ("Smorrebrod Strasse Aeon Cafe", {ACCENTED}),
        ("SMØRREBRØD café", {ACCENTED}),
        ("Grüne Möwe", {SPELLED}),
        ("Tidal Kettle 05", {ANIME}),
        ("Tidal Kettle 06", set()),
        (HIDDEN.lower(), {HIDDEN}),
        (f"{HIDDEN}.part01.rar", {HIDDEN}),
        (HIDDEN[:-1], set()),
        ("c=5040", set()),
        ("24", set()),
        ("Heure 24", set()),
        ("Heure Bleue S03 E24", {ELIDED}),
        ("LHeure Bleuecom", {ELIDED}),
    ],
)
def test_titles_are_found_as_clients_write_them(find, text, titles):
    assert find(text) == titles


def test_what_is_withheld_is_found_only_on_request(find):
    assert find("dovecote") == {"Opened.Dovecote"}
    assert find("dovecote", locked=True) == {"Opened.Dovecote", LOCKED}
    assert find("dovecote", KEPT_STATES) == {"Opened.Dovecote", LOCKED, "Broken.Dovecote"}
    assert find("dovecote", [State.GARBAGE]) == {"Spam.Dovecote"}
    assert (find("ferry"), find(categories=[6000]), find("ferry", adult=True)) == (set(), set(), {"Ferry.XXX.720p"})
    assert HIDDEN not in find() | find(HIDDEN, categories=[5000])


def test_an_exact_name_is_no_way_round_what_is_withheld(find):
    assert find(SEALED) | find(ADULT) | find(ADULT, KEPT_STATES) == set()
    assert find(SEALED, locked=True) | find(ADULT, adult=True) == {SEALED, ADULT}


def test_no_text_is_syntax(find):
    random = Random(1)
    for _ in range(100):
        text = "".join(random.choices("'\"\\&|!-()<>:*,=. \0\ud800ßİ²٣語as1", k=random.randrange(1, 9)))
        assert find(f"qqq {text}") | find("qqq", poster=text, group=text) == set()


def test_every_walk_through_the_eras_gives_what_a_scan_would(database, monkeypatch):
    monkeypatch.setattr(search, "FIRST_READ", 3)
    monkeypatch.setattr(search, "SPARE_MATCHES", 3)
    random, now = Random(2), int(time.time())

    def release(number):  # In bursts, some within one second, and each with a word of its own.
        burst = random.randrange(8)
        first = now - 3**burst * DAY - DAY // 2 - random.randrange(10 ** (burst % 7))
        words = [
            f"burst{burst}",
            *(word for word, share in (("often", 0.5), ("seldom", 0.02)) if random.random() < share),
        ]
        title = ".".join([*words, f"n{number}", random.choice(["S01E01.720p", "MP3"])])
        return {
            "id": number,
            "title": title,
            "first": first,
            "size": 2 ** random.randrange(20, 30),
            "groups": [f"g{number % 9}"],
        }

    releases = sorted(map(release, range(1, 1500)), key=lambda it: (it["first"], it["id"]), reverse=True)
    add_releases(database, releases)
    label_all(database)
    conditions = [
        *(
            ({"text": word}, lambda it, word=word: word in it["title"])
            for word in ("often", "seldom", "burst4", "burst7")
        ),
        ({"text": "!often"}, lambda it: "often" not in it["title"]),
        ({"categories": [3000]}, lambda it: "MP3" in it["title"]),
        ({"group": "g1,g2"}, lambda it: it["groups"][0] in ("g1", "g2")),
        ({"min_size": 2**28 + 1}, lambda it: it["size"] > 2**28),
        ({"max_size": 2**21}, lambda it: it["size"] <= 2**21),
        ({"min_age": 20 * DAY}, lambda it: it["first"] < now - 20 * DAY),
        ({"max_age": 200 * DAY}, lambda it: it["first"] > now - 200 * DAY),
        ({"feed": True}, lambda it: True),
    ]
    for _ in range(150):
        (one, passes), (other, also) = random.sample(conditions, 2)
        if one.keys() != other.keys():
            query = Query(**one, **other, limit=random.choice([1, 20]), offset=random.choice([0, 0, 30, 200]))
            expected = [it["id"] for it in releases if passes(it) and also(it)]
            entries, total = Catalog(database).page(query, counted=25)
            assert [it.id for it in entries] == expected[query.offset :][: query.limit], query
            assert total == min(len(expected), query.offset + 25), query
