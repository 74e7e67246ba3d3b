"""Names and queries as the words that search compares."""

import re
import unicodedata
from itertools import pairwise

MOST_WORDS = 20_000  # With the length, this keeps a release's words within PostgreSQL's megabyte.
WORD_BYTES = 40

_ACCENTS = re.compile("[\u0300-\u036f'’`´]")
_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ı": "i"})
_SPELLED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_INITIALS = re.compile(r"(?<![^\W_])[^\W\d_](?:\.[^\W\d_])+(?![^\W_])")
# Scripts written without spaces are searched by character.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
_ASCII_WORD = re.compile(f"([a-z0-9]{{1,{WORD_BYTES}}})[a-z0-9]*")  # The same, and quicker.
_APOSTROPHE = re.compile("['’`´]")
# Clients drop the apostrophe or dot before an ending and after an elision. Posters write a dot for either.
_ENDINGS = frozenset(("s", "t", "d", "m", "ll", "re", "ve", "com"))
_ELISIONS = frozenset(("o", "d", "l", "c", "j", "y"))


def words_of(text: str) -> list[str]:
    """Distinct words in order, with case, accents and punctuation folded. `S.H.E.D` also gives `shed`."""
    text = _fold(text)
    initials = [cut(each.replace(".", "")) for each in _INITIALS.findall(text)] if "." in text else []
    return list(dict.fromkeys(_split(text) + initials))[:MOST_WORDS]


def split_words(text: str) -> list[str]:
    """Folded likewise, but each in its place."""
    return _split(_fold(text))


def spelled_out(text: str) -> str:
    """As those without the letters write it: ü is ue."""
    return unicodedata.normalize("NFC", text).lower().translate(_SPELLED)


def joined_words(words: list[str]) -> list[str]:
    """What clients make of a name when they drop its dots and apostrophes: `ilse s`, `s h e d`, `o hara`, `4 50`."""
    joined, initials = [], ""
    for before, word in pairwise(words):
        if len(word) > 2 and len(before) > 1 and word not in _ENDINGS:
            initials = ""
            continue
        if len(before) == len(word) == 1 or (len(before) <= 2 and before.isdigit() and word.isdigit()):
            initials = (initials or before) + word
            joined.append(cut(initials))
        else:
            initials = ""
            if word in _ENDINGS or before in _ELISIONS:
                joined.append(cut(before + word))
    return joined


def parted_words(text: str) -> list[str]:
    """What people see in a name with apostrophes: `heure` in `L'Heure`."""
    parted, count = _APOSTROPHE.subn(" ", text)
    return split_words(parted) if count else []


def cut(word: str) -> str:
    return word if len(word) * 4 <= WORD_BYTES else word.encode()[:WORD_BYTES].decode(errors="ignore")


def _split(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return list(map(cut, _WORD.findall(text)))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower().replace("'", "").replace("`", "")
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("´", ""))).casefold().translate(_LETTERS)
