"""The Date header in the spellings that posting tools use: `[Weekday,] 4 Jul [20]03 06:21[:53] [zone]`."""

import numpy as np

from protocol.kernel import Text, byte_at, inlined, kernel, word_at

_ZONE_HOURS = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONE_HOURS |= {"bst": 1, "cet": 1, "met": 1, "ces": 2, "mes": 2, "eet": 2, "ees": 3, "msk": 3, "jst": 9}


def _codes(names: list[str]) -> np.ndarray:
    return np.array([int.from_bytes(name.encode(), "little") for name in names])


_MONTHS = _codes(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"])
_ZONES, _ZONE_SECONDS = _codes(list(_ZONE_HOURS)), np.array(list(_ZONE_HOURS.values())) * 3600
_COLON, _PLUS, _MINUS, _SPACE = b":+- "


@inlined
def is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


@inlined
def read_digits(text: Text, at: int, end: int) -> tuple[int, int]:
    """The number at `at` and where it ends. It is -1 if there is none, or if it does not fit in 18 digits."""
    start, value = at, 0
    while at < end and is_digit(byte_at(text, at)):
        value = value * 10 + byte_at(text, at) - 48
        at += 1
    return (value if 0 < at - start <= 18 else -1), at


@kernel
def _next_digits(text: Text, at: int, end: int) -> tuple[int, int]:
    while at < end and not is_digit(byte_at(text, at)):
        at += 1
    return read_digits(text, at, end)


@kernel
def _find_name(text: Text, at: int, codes: np.ndarray) -> int:
    code = (word_at(text, at) | 0x202020) & 0xFFFFFF  # The first three letters, in lower case.
    for index in range(len(codes)):
        if codes[index] == code:
            return index
    return -1


@kernel
def _zone_seconds(text: Text, at: int, end: int) -> int:
    """An unknown zone counts as UTC."""
    while at < end and text[at] == _SPACE:
        at += 1
    if at + 3 > end:
        return 0
    if text[at] == _PLUS or text[at] == _MINUS:
        clock, _ = read_digits(text, at + 1, end)
        seconds = clock // 100 * 3600 + clock % 100 * 60 if 0 <= clock <= 2400 else 0
        return seconds if text[at] == _PLUS else -seconds
    zone = _find_name(text, at, _ZONES)
    return _ZONE_SECONDS[zone] if zone >= 0 else 0


@kernel
def parse_date(text: Text, start: int, end: int) -> int:
    """Unix time, or 0."""
    day, at = _next_digits(text, start, end)
    month = _find_name(text, at + 1, _MONTHS)
    year, at = _next_digits(text, at, end)
    hour, at = _next_digits(text, at, end)
    if text[at] != _COLON or month < 0:
        return 0
    minute, at = read_digits(text, at + 1, end)
    second = 0
    if text[at] == _COLON:
        second, at = read_digits(text, at + 1, end)
    if not (1 <= day <= 31 and 0 <= year < 3000 and 0 <= hour < 24 and 0 <= minute < 60 and 0 <= second <= 60):
        return 0
    if year < 1000:
        year += 2000 if year < 50 else 1900  # RFC 5322, section 4.3.
    # Counting years from March puts the leap day last.
    year, month = (year, month - 2) if month >= 2 else (year - 1, month + 10)
    days = year * 365 + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day - 719469
    return days * 86400 + hour * 3600 + minute * 60 + second - _zone_seconds(text, at, end)
