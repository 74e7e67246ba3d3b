"""Series: files whose subjects differ only in their file counter's number and in the number that ends their name.

Reading a subject takes many regular expressions. The first of a series is read, and the others follow from it.
"""

import re

import numpy as np

from protocol.counters import find_yenc
from protocol.dates import is_digit, read_digits
from protocol.kernel import Records, Text, copy_bytes, find_byte, hash_text, kernel, ranges_of
from protocol.names import Kind
from protocol.release import Sighting
from protocol.title import TRACK

# The key is 0 for a file in no series. `serial` is the value of the last two digits, which are all that may differ.
MEMBER = np.dtype([(name, np.int64) for name in ("key", "number", "files", "serial")])

_LF, _SPACE, _DOT, _SLASH, _ROUND, _ROUND_END, _SQUARE, _SQUARE_END, _Y = b"\n ./()[]y"
_QUOTE = ranges_of('"')
_VOLUME = re.compile(r"(?:\.part[0-9]+\.rar|\.[r-z0][0-9][0-9])\Z")
_ZEROES = bytes.maketrans(b"123456789", b"0" * 9)


def leads_series(file: Sighting, before: str, name: str, number: int, files: int) -> bool:
    """Whether it is certain that the rest of its series reads alike. `before` runs up to the part counter."""
    if file.name != name or (files and (file.number, file.files) != (number, files)):
        return False
    if file.kind is Kind.PICTURE:
        stem = name.rpartition(".")[0]
        is_plain = stem == file.stem and stem[-1:].isdigit() and stem.count(".") < 3 and "." not in stem[-5:]
        if not is_plain or file.files == 1 or TRACK.search(name):
            return False
    elif not (file.volume and _VOLUME.search(name)):
        return False
    return before.encode().translate(_ZEROES).count(name.encode().translate(_ZEROES)) == 1


@kernel
def find_series(heads: Records, text: Text, members: Records, fields: Text) -> int:
    """Also writes three lines for each: the subject before its part counter, the quoted name, and the rest."""
    at = 0
    for index in range(len(heads)):
        head, member = heads[index], members[index]
        line = head["line"]
        start, counter, after = line + head["subject"], line + head["counter"], line + head["counter_end"]
        end, poster_end = line + head["poster"] - 1, line + head["date"]
        name = min(find_byte(text, start, counter, _QUOTE) + 1, counter)
        name_end = find_byte(text, name, counter, _QUOTE)
        for first, last in ((start, counter), (name, name_end), (after, end)):
            at = copy_bytes(fields, at, text, first, last - first) + 1
            fields[at - 1] = _LF
        serial, serial_end = _find_serial(text, name, name_end)
        if name_end < counter and serial < serial_end and find_byte(text, name_end + 1, end, _QUOTE) == end:
            number, number_end, member["number"], member["files"] = _find_file_counter(text, start, name)
            member["serial"] = read_digits(text, serial, serial_end)[0]
            key = hash_text(text, start, number, head["owner"])
            key = hash_text(text, number_end, serial, key + number_end - number)
            key = hash_text(text, serial_end, counter, key + serial_end - serial)
            member["key"] = hash_text(text, _skip_size(text, counter, after, end), poster_end, key) | 1
    return at


@kernel
def _last_two_digits(text: Text, start: int, end: int) -> tuple[int, int]:
    at = end
    while at > max(start, end - 2) and is_digit(text[at - 1]):
        at -= 1
    return at, end


@kernel
def _find_serial(text: Text, start: int, end: int) -> tuple[int, int]:
    """In x.r07 or x.007, else before the extension."""
    serial, serial_end = _last_two_digits(text, start, end)
    if serial_end - serial == 2:
        return serial, serial_end
    while end > start and text[end - 1] != _DOT:
        end -= 1
    return _last_two_digits(text, start, max(end - 1, start))


@kernel
def _find_file_counter(text: Text, start: int, end: int) -> tuple[int, int, int, int]:
    """If the last digits are a [3/9]: the span that may differ, the number and the files. Else an empty span."""
    while end > start and not is_digit(text[end - 1]):
        end -= 1
    slash = end
    while slash > start and is_digit(text[slash - 1]):
        slash -= 1
    first = slash = slash - 1
    while first > start and is_digit(text[first - 1]):
        first -= 1
    if start < first < slash and text[slash] == _SLASH:
        brackets = text[first - 1], text[end]
        number, files = read_digits(text, first, slash)[0], read_digits(text, slash + 1, end)[0]
        if (brackets == (_SQUARE, _SQUARE_END) or brackets == (_ROUND, _ROUND_END)) and 0 <= number <= files:
            return max(first, slash - 2), slash, number, files
    return start, start, 0, 0


@kernel
def _skip_size(text: Text, counter: int, after: int, end: int) -> int:
    """Past the file's size in `yEnc (1/9) 6451200`, which says nothing."""
    is_size = text[after] == _SPACE and read_digits(text, after + 1, end)[1] == end
    follows_yenc = counter >= 5 and find_yenc(text, counter - 5, counter - 1) >= 0 and text[counter - 5] == _Y
    return end if is_size and follows_yenc else after
