"""Tells random names from readable ones.

A name is a series of runs of letters and digits. A run's evidence is the number of bits saved by spelling it as
language, pair by pair, instead of drawing it from a hat. Chance saves n bits less than once in 2**n tries.
"""

import string
from itertools import product

import numpy as np
from numpy.typing import NDArray

from protocol.kernel import (
    Integers,
    Ranges,
    Text,
    bytes_in,
    find_byte,
    inlined,
    kernel,
    lowest_bit,
    padded,
    ranges_of,
    word_at,
)
from protocol.names import EXTENSIONS

# The bits that a letter costs after another, as hex digits: a row for each of " a-z", and a column for each.
# The space stands for a word's edge. Counted over common words of eleven languages; see docs/titles.md.
_PAIR_BITS = """
    c44444555565545548434655a77 365459756586353a5a343567967 536992b8938a3983bc3574a9c6a 53b6a3cb23845aa3b95845ccc77
    23996297939978749c558588c67 257546767587453869335767788 43998347a3ba4983ac4744b9c79 249c82a654b85854ac4664cac8b
    328982ab93986663ac5745a7c6a 44645465887645246853485a997 42a96278a5b488638c868389ca8 3399929983a658639c544498c69
    33885277a39736848c95557ac5a 32598299a3ca85734c9675bac7a 2495447384967855aa943679c67 37655766768644255b345465978
    43a9938954b948934c3555bcc8b 5799ccccc8cc9bccccccc1bcccc 33765276839666547b644578c67 2494939954a6678559943598c78
    3398a29953a96884ac455597c67 55555465758644375c334778877 62bb91bac2cb7bb3ac68968cc8c 3298729b53b879539c6586c9c59
    2484848c63c98cb729cc357a77c 14756497858755646c645687c88 338772a8939767548b8964c5c45
""".split()  # noqa: SIM905
_DRAWN_BITS = 5.95  # What one of 62 letters and digits costs when drawn from a hat.
_HASH_MIN = 8
_RANDOM_MIN = 5
_SPACE, _DOT = b" ."
_SPACES, _QUOTES, _DOTS, _SLASHES, _DIGITS, _LOWER, _UPPER = map(ranges_of, (" ", '"', ".", "/\\", "0-9", "a-z", "A-Z"))
_BEYOND_HEX, _LETTERS, _NOT_ASCII, _NOT_PLAIN = map(ranges_of, ("g-zG-Z", "A-z", "\x80-\xff", "\0-\x1f\x7f-\xff"))
_WORD_END = ranges_of("\0-/:-@[-`{-\xff")
_NAME_END = ranges_of("\0-*/:-@[-^`{-\xff")  # A name goes on through the punctuation of file names.

# What a run is. Numbers, units and words such as yEnc are blank: they say nothing either way.
_BLANK, _PLAIN, _HASH, _RANDOM = range(4)


def _pair_bits(left: str, right: str, mixed: int) -> float:
    """What `right` costs after `left`. A digit or a change to upper case ends one word and starts another."""
    row, column = (string.ascii_lowercase.find(character.lower()) + 1 for character in (left, right))
    ending, starting = int(_PAIR_BITS[row][0], 16), int(_PAIR_BITS[0][column], 16)
    if left.isdigit():
        return 4.7 if right.isdigit() else 2 if right == " " else starting + 3 + mixed
    if right.isdigit():
        return 5 if left == " " else min(ending, 4) + 5.3 + mixed
    if left.islower() and right.isupper():
        return min(ending, 3) + starting
    shouting = (2.5 if mixed else 0.5) if left.isupper() and right.isupper() else 0
    return int(_PAIR_BITS[row][column], 16) + shouting


def _evidence_table() -> NDArray[np.int8]:
    """Tenths of a bit, by whether the run mixes cases and by the bytes of a pair."""
    table = np.zeros((2, 128, 128), np.int8)
    symbols = " " + string.digits + string.ascii_letters
    for mixed, left, right in product((0, 1), symbols, symbols):
        drawn = 3 if right == " " else _DRAWN_BITS
        table[mixed, ord(left), ord(right)] = round(10 * (drawn - _pair_bits(left, right, mixed)))
    return table


def _packed(words: list[str]) -> Integers:
    return np.array([int.from_bytes(word.encode(), "little") for word in words], np.int64)


_EVIDENCE = _evidence_table()
_FILLERS = _packed(["yenc", "file", "of", "size", "bytes", "b", "kb", "mb", "gb", "tb", "kib", "mib", "gib"])
_ENDINGS = _packed([*EXTENSIONS, "sample"])
_VOLUME_MARKS = _packed(["part", "vol", *"rstuvwxyz"])
_SAMPLE = _packed(["sample"])


def is_readable(name: str) -> bool:
    """Whether a person could read this title or stem."""
    if not name.isascii():
        return any(map(str.isalpha, name))
    return not is_random(padded(name.encode()), 0, len(name))


@inlined
def _next_run(text: Text, at: int, end: int, ending: Ranges) -> tuple[int, int]:
    """The first run from `at` on, or (end, end)."""
    while at < end and not (48 <= text[at] <= 57 or 97 <= text[at] | 32 <= 122):
        at += 1
    return at, find_byte(text, at, end, ending)


@inlined
def _is_among(text: Text, start: int, end: int, words: Integers) -> bool:
    if not 0 < end - start <= 8:
        return False
    word = (word_at(text, start) | 0x2020202020202020) & (0x7FFFFFFFFFFFFFFF >> 8 * (8 - end + start))
    found = False
    for known in words:
        found |= known == word
    return found


@inlined
def _has_bytes(text: Text, start: int, end: int, ranges: Ranges) -> bool:
    return find_byte(text, start, end, ranges) < end


@inlined
def _skip_digits(text: Text, start: int, end: int) -> int:
    return min(start + lowest_bit(~bytes_in(text, start, _DIGITS)), end)


@kernel
def _is_volume(text: Text, start: int, end: int) -> bool:
    """part02, vol03+04, r00 or 001."""
    digits = end
    while digits > start and (48 <= text[digits - 1] <= 57 or text[digits - 1] in (ord("+"), ord("-"))):
        digits -= 1
    if digits == start:
        return 2 <= end - start <= 4 and _skip_digits(text, start, end) == end
    return bool(48 <= text[end - 1] <= 57) and _is_among(text, start, digits, _VOLUME_MARKS)


@kernel
def _is_mark(text: Text, start: int, end: int) -> bool:
    """1080p or S01E02: no language, but no accident either."""
    if _skip_digits(text, start, end) == end - 1:
        return 4 <= end - start <= 5 and text[end - 1] == ord("p") and text[end - 2] == ord("0")
    middle = _skip_digits(text, start + 1, end)
    if text[start] | 32 != ord("s") or not start + 1 < middle < end - 1 or end - start > 10:
        return False
    return bool(text[middle] | 32 == ord("e")) and _skip_digits(text, middle + 1, end) == end


@kernel
def _judge_run(text: Text, start: int, end: int) -> tuple[int, float]:
    """What a run is, and its evidence."""
    first_letter = _skip_digits(text, start, end)
    if first_letter == end or _is_among(text, first_letter, end, _FILLERS):
        return _BLANK, 0.0
    if not _has_bytes(text, start, end, _BEYOND_HEX):
        return (_HASH if end - start >= _HASH_MIN else _PLAIN), 0.0
    if end - start > 4 and _is_volume(text, start, end):
        return _BLANK, 0.0
    if _is_mark(text, start, end):
        return _PLAIN, 16.0
    mixed = int(_has_bytes(text, start + 1, end, _UPPER) and _has_bytes(text, start, end, _LOWER))
    tenths, previous = 0, _SPACE
    for byte in text[start:end]:
        tenths, previous = tenths + _EVIDENCE[mixed, previous, byte], byte
    evidence = (tenths + _EVIDENCE[mixed, previous, _SPACE]) / 10
    return (_RANDOM if end - start >= _RANDOM_MIN and evidence < _doubt(end - start, mixed) else _PLAIN), evidence


@kernel
def _doubt(length: int, mixed: int) -> float:
    """The evidence that a run needs. Short ones get credit, as abbreviations are no language either."""
    if mixed:
        return min(1.8 * length - 12.5, 19.5)
    # In one case the hat is smaller, so chance alone saves about a bit a character.
    return min(2.0 * length - 20, 1.1 * length)


@kernel
def is_random(text: Text, start: int, end: int) -> bool:
    """Whether no one could read the span: it has no letters, or too few words to outweigh its noise."""
    if _has_bytes(text, start, end, _NOT_ASCII):
        return False
    words, noise, plain, hashed, longest_random = 0.0, 0.0, 0, False, 0
    at, stop = _next_run(text, start, end, _WORD_END)
    while at < end:
        what, evidence = _judge_run(text, at, stop)
        if what == _PLAIN:
            words, noise, plain = words + max(evidence, 0.0), noise - min(evidence, 0.0), plain + 1
        elif what == _RANDOM:
            longest_random = max(longest_random, stop - at)
        hashed |= what == _HASH
        at, stop = _next_run(text, stop, end, _WORD_END)
    if not hashed and noise < 24 and (not longest_random or (longest_random < 16 and _is_scene_file(text, start, end))):
        return not plain
    spaced = _has_bytes(text, start, end, _SPACES)
    if spaced and plain > 1 and not hashed and longest_random < 10:
        return False
    # The pieces of a base64 name spell a short word now and then. But they are few, and hold no spaces or hex.
    trusted = spaced or ((hashed or plain > 2) and longest_random < 10)
    return words < (6 if trusted else 16)


@kernel
def _is_scene_file(text: Text, start: int, end: int) -> bool:
    """A group's initials, a hyphen and an abbreviation, all in lower case."""
    hyphen = start + lowest_bit(~bytes_in(text, start, _LOWER))
    if not start + 2 <= hyphen <= min(start + 4, end - 1):
        return False
    return bool(text[hyphen] == ord("-")) and not _has_bytes(text, start, end, _UPPER)


@kernel
def _has_words(text: Text, start: int, end: int) -> bool:
    at, stop = _next_run(text, start, end, _WORD_END)
    while at < end:
        if _judge_run(text, at, stop)[0] == _PLAIN:
            return True
        at, stop = _next_run(text, stop, end, _WORD_END)
    return False


@kernel
def _bare_name(text: Text, start: int, end: int) -> tuple[int, int]:
    """The last stretch that is long enough for a random name. A number may be a size, so it is the last resort."""
    name = end, end
    at, stop = _next_run(text, start, end, _NAME_END)
    while at < end:
        if stop - at >= _HASH_MIN and (_has_bytes(text, at, stop, _LETTERS) or not _has_bytes(text, *name, _LETTERS)):
            name = at, stop
        at, stop = _next_run(text, stop, end, _NAME_END)
    return name


@kernel
def _stem_end(text: Text, start: int, end: int) -> int:
    """Where a name's extensions and its volume, par2 and sample endings begin."""
    while _has_bytes(text, start, end, _DOTS):
        dot = end - 1
        while text[dot] != _DOT:
            dot -= 1
        if not _is_among(text, dot + 1, end, _ENDINGS) and not _is_volume(text, dot + 1, end):
            break
        end = dot
    return end - 7 if end - start > 7 and _is_among(text, end - 6, end, _SAMPLE) else end


@kernel
def random_token(text: Text, start: int, end: int) -> tuple[int, int]:
    """The stem of the random name in a subject that has no readable word, else (0, 0)."""
    if _has_bytes(text, start, end, _NOT_PLAIN):
        return 0, 0
    name_start = find_byte(text, start, end, _QUOTES) + 1
    name_end = find_byte(text, name_start, end, _QUOTES)
    if name_end == end:
        name_start, name_end = _bare_name(text, start, end)
    elif _has_bytes(text, name_end + 1, end, _QUOTES):
        return 0, 0
    while _has_bytes(text, name_start, name_end, _SLASHES):
        name_start = find_byte(text, name_start, name_end, _SLASHES) + 1
    stem_end = _stem_end(text, name_start, name_end)
    if stem_end == name_start or _has_words(text, start, name_start) or _has_words(text, name_end, end):
        return 0, 0
    return (name_start, stem_end) if is_random(text, name_start, stem_end) else (0, 0)
