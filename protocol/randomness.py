"""Tells random names from readable ones.

A name is a series of runs of letters and digits. A run's evidence is the number of bits saved by spelling it as
language, pair by pair, instead of drawing it from a hat. Chance saves n bits less than once in 2**n tries.
"""

import string

import numpy as np

from protocol.kernel import Integers, Text, bytes_between, kernel, lowest_bit, padded, word_at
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
""".split()
_ALPHABET = string.digits + string.ascii_letters
_DRAWN_BITS = 5.95  # What a character of that alphabet costs when drawn from a hat.
_HASH_MIN = 8
_RANDOM_MIN = 6
_SPACE, _QUOTE, _DOT = b' ".'

# What a run is.
_NUMBER, _FILLER, _PLAIN, _HASH, _RANDOM = range(5)


def _pair_bits(left: str, right: str) -> float:
    """What `right` costs after `left`. A digit or a change to upper case ends one word and starts another."""
    row, column = (" " + string.ascii_lowercase).find(left.lower()), (" " + string.ascii_lowercase).find(right.lower())
    ending, starting = int(_PAIR_BITS[max(row, 0)][0], 16), int(_PAIR_BITS[0][max(column, 0)], 16)
    if left.isdigit():
        return 3.7 if right.isdigit() else 2 if right == " " else starting + 3
    if right.isdigit():
        return 5 if left == " " else min(ending, 4) + 5.3
    if left.islower() and right.isupper():
        return ending + starting + 1
    bits = int(_PAIR_BITS[row][column], 16)
    return bits + (0.5 if left.isupper() or right.isupper() else 0)


def _evidence_table() -> np.ndarray[tuple[int, int], np.dtype[np.float32]]:
    table = np.zeros((128, 128), np.float32)
    for left in " " + _ALPHABET:
        for right in " " + _ALPHABET:
            table[ord(left), ord(right)] = (_DRAWN_BITS if right != " " else 3) - _pair_bits(left, right)
    return table


def _packed(words: list[str]) -> Integers:
    return np.array([int.from_bytes(word.encode(), "little") for word in words], np.int64)


_EVIDENCE = _evidence_table()
_FILLERS = _packed("yenc file of size bytes b kb mb gb tb kib mib gib".split())
_ENDINGS = _packed([*EXTENSIONS, "sample"])
_VOLUME_MARKS = _packed(["part", "vol", *"rstuvwxyz"])
_SAMPLE = _packed(["sample"])


def is_readable(name: str) -> bool:
    """Whether a person could read this title or stem."""
    if not name.isascii():
        return any(map(str.isalpha, name))
    return not is_random(padded(name.encode()), 0, len(name))


@kernel
def _letters(text: Text, at: int) -> int:
    return bytes_between(text, at, 65, 90) | bytes_between(text, at, 97, 122)


@kernel
def _next_run(text: Text, at: int, end: int) -> tuple[int, int]:
    """The first run from `at` on; both ends are `end` if there is none."""
    while at < end and not (48 <= text[at] <= 57 or 97 <= text[at] | 32 <= 122):
        at += 1
    stop, step = at, 64
    while stop < end and step == 64:
        step = lowest_bit(~(_letters(text, stop) | bytes_between(text, stop, 48, 57)))
        stop += step
    return at, min(stop, end)


@kernel
def _is_among(text: Text, start: int, end: int, words: Integers) -> bool:
    if not 0 < end - start <= 8:
        return False
    word = (word_at(text, start) | 0x2020202020202020) & (0x7FFFFFFFFFFFFFFF >> 8 * (8 - end + start))
    found = False
    for known in words:
        found |= known == word
    return found


@kernel
def _has_bytes(text: Text, start: int, end: int, low: int, high: int) -> bool:
    while start < end:
        if lowest_bit(bytes_between(text, start, low, high)) < min(end - start, 64):
            return True
        start += 64
    return False


@kernel
def _skip_digits(text: Text, start: int, end: int) -> int:
    return min(start + lowest_bit(~bytes_between(text, start, 48, 57)), end)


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
    length, first_letter = end - start, _skip_digits(text, start, end)
    if first_letter == end:
        return _NUMBER, 0.0
    if _is_among(text, first_letter, end, _FILLERS):
        return _FILLER, 0.0
    if not _has_bytes(text, start, end, 103, 122) and not _has_bytes(text, start, end, 71, 90):
        return (_HASH if length >= _HASH_MIN else _PLAIN), 0.0
    if _is_mark(text, start, end):
        return _PLAIN, 16.0
    evidence = float(_EVIDENCE[_SPACE, text[start]] + _EVIDENCE[text[end - 1], _SPACE])
    for at in range(start + 1, end):
        evidence += _EVIDENCE[text[at - 1], text[at]]
    return (_RANDOM if length >= _RANDOM_MIN and evidence < _doubt(text, start, end) else _PLAIN), evidence


@kernel
def _doubt(text: Text, start: int, end: int) -> float:
    """The evidence that a run needs. Short ones get credit, as abbreviations are no language either."""
    length = end - start
    if _has_bytes(text, start + 1, end, 65, 90) and _has_bytes(text, start, end, 97, 122):
        return min(2.0 * length - 17, length - 1)
    # In one case the hat is smaller, so chance alone saves about a bit a character.
    return min(2.0 * length - 20, 1.1 * length)


@kernel
def is_random(text: Text, start: int, end: int) -> bool:
    """Whether no one could read the span: it has no letters, or too few words to outweigh its noise."""
    if _has_bytes(text, start, end, 128, 255):
        return False
    words, noise, worst, plain = 0.0, 0.0, _NUMBER, False
    at, stop = _next_run(text, start, end)
    while at < end:
        what, evidence = _judge_run(text, at, stop)
        worst = max(worst, what)
        if what == _PLAIN:
            plain = True
            words += max(evidence, 0.0)
            noise -= min(evidence, 0.0)
        at, stop = _next_run(text, stop, end)
    if worst <= _PLAIN and noise < 24:
        return not plain
    # The pieces of a base64 name spell a short word now and then. They do not stand between spaces or beside hex.
    return words < (5 if worst == _HASH or _has_bytes(text, start, end, _SPACE, _SPACE) else 14)


@kernel
def _has_words(text: Text, start: int, end: int) -> bool:
    at, stop = _next_run(text, start, end)
    while at < end:
        if _judge_run(text, at, stop)[0] == _PLAIN:
            return True
        at, stop = _next_run(text, stop, end)
    return False


@kernel
def _find(text: Text, start: int, end: int, byte: int) -> int:
    step = 64
    while start < end and step == 64:
        step = lowest_bit(bytes_between(text, start, byte, byte))
        start += step
    return min(start, end)


@kernel
def _bare_name(text: Text, start: int, end: int) -> tuple[int, int]:
    """The last stretch between spaces that holds a random run, from that stretch's first run to its last."""
    name_start = name_end = 0
    while start < end:
        space = _find(text, start, end, _SPACE)
        first, stop = _next_run(text, start, space)
        at, last, random = first, stop, False
        while at < space:
            random, last = random or _judge_run(text, at, stop)[0] >= _HASH, stop
            at, stop = _next_run(text, stop, space)
        if random:
            name_start, name_end = first, last
        start = space + 1
    return name_start, name_end


@kernel
def _stem_end(text: Text, start: int, end: int) -> int:
    """Where a name's extensions and its volume, par2 and sample endings begin."""
    while _has_bytes(text, start, end, _DOT, _DOT):
        dot = end - 1
        while text[dot] != _DOT:
            dot -= 1
        mark_end = end
        while 48 <= text[mark_end - 1] <= 57 or text[mark_end - 1] == ord("+") or text[mark_end - 1] == ord("-"):
            mark_end -= 1
        counted = end - dot <= 5 if mark_end == dot + 1 else _is_among(text, dot + 1, mark_end, _VOLUME_MARKS)
        if not counted and not _is_among(text, dot + 1, end, _ENDINGS):
            break
        end = dot
    return end - 7 if end - start > 7 and _is_among(text, end - 6, end, _SAMPLE) else end


@kernel
def random_token(text: Text, start: int, end: int) -> tuple[int, int]:
    """The stem of the random name in a subject that has no readable word, else (0, 0)."""
    if _has_bytes(text, start, end, 127, 255) or _has_bytes(text, start, end, 0, 31):
        return 0, 0
    name_start = _find(text, start, end, _QUOTE) + 1
    name_end = _find(text, name_start, end, _QUOTE)
    if name_end == end:
        name_start, name_end = _bare_name(text, start, end)
    stem_end = _stem_end(text, name_start, name_end)
    if stem_end == name_start or _has_words(text, start, name_start) or _has_words(text, name_end, end):
        return 0, 0
    return (name_start, stem_end) if is_random(text, name_start, stem_end) else (0, 0)
