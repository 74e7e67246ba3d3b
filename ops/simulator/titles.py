"""Invented titles and people."""

from random import Random

_QUALITIES = (
    "Amber", "Borrowed", "Brass", "Careful", "Crooked", "Distant", "Drowsy", "Eleventh", "Faithful", "Frosted",
    "Gentle", "Humble", "Idle", "Jealous", "Knitted", "Leeward", "Marble", "Nimble", "Orphaned", "Patient",
    "Quilted", "Restless", "Salted", "Tidal", "Unlikely", "Vacant", "Wayward", "Woollen", "Youngest", "Zealous",
)  # fmt: skip
_THINGS = (
    "Almanac", "Aqueduct", "Beekeeper", "Bellfounder", "Causeway", "Cormorant", "Dovecote", "Estuary", "Ferryman",
    "Funicular", "Glacier", "Greenhouse", "Heron", "Inkwell", "Juniper", "Kettle", "Locksmith", "Marmalade",
    "Narwhal", "Observatory", "Parsnip", "Quarry", "Regatta", "Sundial", "Tramline", "Umbrella", "Viaduct",
    "Walnut", "Weathervane", "Zeppelin",
)  # fmt: skip
_PLACES = ("Aldmere", "Brackwater", "Corvale", "Dunhallow", "Elmsund", "Farrowgate", "Gullhaven", "Hethering")
_GIVEN_NAMES = ("Agnes", "Bertil", "Cosima", "Dorian", "Edda", "Fintan", "Greta", "Horace", "Ilse", "Jorund")
_SURNAMES = ("Applewick", "Brandlemoor", "Cobbleworth", "Dunnock", "Eskervale", "Fennimark", "Grindlow", "Holloby")
_TEAMS = ("BRAMBLE", "DiNGHY", "GADWALL", "MOSSY", "PLiNTH", "TURNiP", "WiCKET")
_ENCODINGS = ("720p.HDTV.x264", "1080p.WEB-DL.H.264", "1080p.BluRay.x264", "2160p.WEB-DL.x265")


class Titles:
    def __init__(self, random: Random) -> None:
        self._pick = random.choice
        self._between = random.randint

    def phrase(self) -> str:
        return f"{self._pick(_QUALITIES)} {self._pick(_THINGS)}"

    def person(self) -> str:
        return f"{self._pick(_GIVEN_NAMES)} {self._pick(_SURNAMES)}"

    def poster(self) -> str:
        return f"{self.person()} <{self._pick(_THINGS).lower()}{self._between(1, 9999)}@example.com>"

    def episode(self) -> str:
        return self._video(f"{self.phrase()} S{self._between(1, 12):02}E{self._between(1, 24):02}")

    def film(self) -> str:
        return self._video(f"The {self._long_phrase()} {self._year()}")

    def album(self) -> str:
        return f"{self.person()} - {self.phrase()} ({self._year()}) MP3"

    def book(self) -> str:
        return f"{self.person()} - The {self._long_phrase()} ({self._year()})"

    def gallery(self) -> str:
        return f"{self._long_phrase()} {self._year()}"

    def _long_phrase(self) -> str:
        return f"{self.phrase()} of {self._pick(_PLACES)}"

    def _year(self) -> int:
        return self._between(1962, 2012)

    def _video(self, words: str) -> str:
        return f"{words.replace(' ', '.')}.{self._pick(_ENCODINGS)}-{self._pick(_TEAMS)}"
