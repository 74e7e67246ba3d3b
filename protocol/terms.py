"""What search can look a release up by, as PostgreSQL's lexemes: words, and tags such as `c=5040`.

A word holds only letters and digits, so neither can pass for the other, or for syntax.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from protocol import episodes
from protocol.categories import ANIME
from protocol.episodes import Episodes
from protocol.keys import hash_key
from protocol.labels import Label
from protocol.words import cut, spelled_out, split_words

QUERY_CHARACTERS = 1000
ERA_BITS = (13, 18, 23)  # Eras last 2 hours, 3 days and 3 months.
MOST_ERAS = 40
SIZE_BITS = range(17, 41)  # A tag for each doubling, from 64 kB to a terabyte.
NOTHING = "="  # No release has it.

_EXCLUDED = re.compile(r"(?<!\S)(?:--?|!)(\"[^\"]+\"|[^\W_]\S*)")
_ABBREVIATED = re.compile(r"^a\.b\.")
_NUMBER = re.compile("[0-9]{2,4}")
_EPISODE = re.compile("ep?([0-9]{1,4})")


class Wording(NamedTuple):
    """As tsqueries."""

    wanted: str | None
    unwanted: str | None


def label_tags(label: Label) -> list[str]:
    tags = [f"c={label.category}"]
    if label.episodes is not episodes.NO_EPISODES:
        tags += episode_tags(label.episodes)
        if not label.episodes.seasons or label.category == ANIME:
            tags += [f"a={number}" for number in label.episodes.numbers]
    if label.year:
        tags.append(f"y={label.year}")
    return tags


def episode_tags(found: Episodes) -> list[str]:
    tags = [f"s={season}" for season in found.seasons] + [f"e={number}" for number in found.numbers]
    return [*tags, f"d={found.day}"] if found.day is not None else tags


@lru_cache(4096)
def poster_tags(poster: str) -> str:
    return " ".join(f"p={word}" for word in split_words(poster[:QUERY_CHARACTERS]))


@lru_cache(4096)
def group_tag(group: str) -> str:
    name = _ABBREVIATED.sub("alt.binaries.", group.strip().lower())
    return f"g={hash_key([ascii(name)]):x}"


def size_tag(size: int) -> str:
    return f"z={_size_bits(size)}"


def size_tags(least: int, most: int) -> list[str]:
    return [f"z={bits}" for bits in range(_size_bits(least), _size_bits(most) + 1)]


def era_tags(time: int) -> str:
    return _era_tags(time >> ERA_BITS[0])


def eras_between(first: int, last: int) -> list[str]:
    """The shortest eras of which a few cover the span."""
    bits = next((bits for bits in ERA_BITS if (last >> bits) - (first >> bits) < MOST_ERAS), ERA_BITS[-1])
    return [f"t{bits}={era}" for era in range(first >> bits, (last >> bits) + 1)]


def all_of(lexemes: Iterable[str]) -> str:
    return " & ".join(f"'{lexeme}'" for lexeme in lexemes)


def any_of(lexemes: Iterable[str]) -> str:
    return " | ".join(f"'{lexeme}'" for lexeme in list(lexemes) or [NOTHING])


def read_query(text: str) -> Wording:
    """All the words, and none of those after `-`, `--` or `!`. Text without any word matches nothing."""
    text = text[:QUERY_CHARACTERS]
    unwanted = [all_of(split_words(each)) for each in _EXCLUDED.findall(text)]
    text = _EXCLUDED.sub(" ", text)
    wanted = " & ".join(_demands(text)) or (all_of([NOTHING]) if text.strip(" *") else None)
    return Wording(wanted, " | ".join(filter(None, unwanted)) or None)


def _demands(text: str) -> Iterable[str]:
    words, spelled = split_words(text), split_words(spelled_out(text))
    spellings = dict(zip(words, spelled, strict=False))
    # Clients write "and" for &, and names go with or without their article.
    words = [word for at, word in enumerate(words) if word != "and" and (at or word != "the")] or words
    for are_initials, group in groupby(words, lambda word: len(word) == 1 and word.isascii()):
        run = list(group)
        if are_initials and len(run) > 1:
            yield f"('{cut(''.join(run))}' | {all_of(run)})"
        else:
            yield from (_demand(word, spellings[word], is_first=word == words[0]) for word in run)


def _demand(word: str, spelled: str, *, is_first: bool) -> str:
    if spelled != word:
        return f"({any_of([word, spelled])})"
    if _NUMBER.fullmatch(word) and not is_first:  # An absolute episode, however the name pads it.
        return f"('{word}' | 'a={int(word)}')"
    if episode := _EPISODE.fullmatch(word):
        return f"('{word}' | 'e={int(episode[1])}')"
    found = episodes.numbered(word)
    return f"('{word}' | {all_of(episode_tags(found))})" if found else f"'{word}'"


def _size_bits(size: int) -> int:
    return min(max(size.bit_length(), SIZE_BITS[0]), SIZE_BITS[-1])


@lru_cache(4096)
def _era_tags(shortest: int) -> str:
    return " ".join(f"t{bits}={shortest >> bits - ERA_BITS[0]}" for bits in ERA_BITS)
