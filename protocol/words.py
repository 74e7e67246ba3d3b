"""Names and queries as the words that search compares."""

import re
import unicodedata

MOST_WORDS = 20_000  # With the length, this keeps a release's words within PostgreSQL's megabyte.
WORD_BYTES = 40

_ACCENTS = re.compile("[\u0300-\u036f'’`´]")
_INITIALS = re.compile(r"(?<![^\W_])[^\W\d_](?:\.[^\W\d_])+(?![^\W_])")
# Scripts written without spaces are searched by character.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")


def words_of(text: str) -> list[str]:
    """Distinct words in order, with case, accents and punctuation folded. `S.H.E.D` also gives `shed`."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    words = _WORD.findall(text) + [initials.replace(".", "") for initials in _INITIALS.findall(text)]
    cut = (
        word if len(word) * 4 <= WORD_BYTES else word.encode()[:WORD_BYTES].decode(errors="ignore") for word in words
    )
    return list(dict.fromkeys(cut))[:MOST_WORDS]
