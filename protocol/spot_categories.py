"""Spotnet's categories as Newznab's. `a` is a format or platform, `b` a source, `d` a genre and `z` a type."""

import re

from protocol.categories import ADULT, CONSOLE, MISC

_VIDEO, _AUDIO, _GAMES = 1, 2, 3
_EROTIC = {"z3", *(f"d{number}" for number in (*range(23, 27), *range(72, 90)))}
_HD = {"a4", "a6", "a7", "a8", "a9"}

# The first that shares a subcategory decides.
_Choices = list[tuple[set[str], int]]
_BOOKS: _Choices = [({"d31"}, 7030), ({"d43", "d44"}, 7010)]
_SERIES: _Choices = [({"d29"}, 5070), ({"d18"}, 5060), ({"d6"}, 5080), ({"a15"}, 5045), (_HD, 5040)]
_FILMS: _Choices = [({"a14"}, 2060), ({"a15"}, 2045), ({"a6"}, 2050), (_HD, 2040)]
_SOUNDS: _Choices = [({"z3"}, 3030), ({"a2", "a4", "a5", "a7", "a8", "c8"}, 3040)]
_PLAYED: _Choices = [({"a0", "a1", "a2", "a13", "a14", "a15"}, 4050)]
_PROGRAMS: _Choices = [({"a1"}, 4030)]


def category_of(kind: int, subcategories: str) -> int:
    subs = {f"{letter}{int(number)}" for letter, number in re.findall(r"([a-z])([0-9]{1,3})", subcategories.lower())}

    def chosen(choices: _Choices, otherwise: int) -> int:
        return next((category for some, category in choices if some & subs), otherwise)

    if kind == _AUDIO:
        return chosen(_SOUNDS, 3010)
    if kind != _VIDEO:
        return chosen(_PLAYED, CONSOLE) if kind == _GAMES else chosen(_PROGRAMS, 4010)
    if subs & _EROTIC:
        return ADULT
    if subs & {"z2", "a5", "a11"}:
        return chosen(_BOOKS, 7020)
    if subs & {"z4", "a12", "a13"}:  # Pictures.
        return MISC
    is_series = "z1" in subs or ("z0" not in subs and subs & {"b4", "d11"})  # Old spots have no type.
    return chosen(_SERIES, 5030) if is_series else chosen(_FILMS, 2030)
