"""Finding a subject's part counter, which has to be told from its file counter for every article."""

from protocol.dates import is_digit, read_digits
from protocol.kernel import Text, bit_length, byte_at, bytes_in, inlined, kernel, ranges_of, word_at

_SPACE, _QUOTE, _SLASH, _ROUND, _ROUND_END, _SQUARE_END = b' "/()]'
_OPENERS = ranges_of('"([')
_YENC, _OF = int.from_bytes(b"yenc", "little"), int.from_bytes(b"of", "little")


@kernel
def find_yenc(text: Text, start: int, end: int) -> int:
    for at in range(end - 4, start - 1, -1):
        if (word_at(text, at) | 0x20202020) & 0xFFFFFFFF == _YENC:
            return at
    return -1


@inlined
def _skip_spaces(text: Text, at: int) -> int:
    while byte_at(text, at) == _SPACE:
        at += 1
    return at


@inlined
def _read_counter(text: Text, start: int, end: int) -> tuple[int, int, int]:
    """For `(1/9)`, `[1/9]` or `(1 of 9)` at `start`: its end, part and total. Otherwise the end is 0."""
    at = _skip_spaces(text, start + 1)
    if not is_digit(byte_at(text, at)):
        return 0, 0, 0
    part, at = read_digits(text, at, end)
    at = _skip_spaces(text, at)
    if byte_at(text, at) == _SLASH:
        at = _skip_spaces(text, at + 1)
    elif (word_at(text, at) | 0x2020) & 0xFFFF == _OF:
        at = _skip_spaces(text, at + 2)
    if not is_digit(byte_at(text, at)):
        return 0, 0, 0
    total, at = read_digits(text, at, end)
    at = _skip_spaces(text, at)
    return (at + 1 if byte_at(text, at) == _ROUND_END or byte_at(text, at) == _SQUARE_END else 0), part, total


@inlined
def find_part_counter(text: Text, start: int, end: int) -> tuple[int, int, int, int]:
    """Its start, end, part and total. With none, the span is empty and the article is part 1 of 1.

    It is the last counter after the quoted file name. One in square brackets counts files, unless it comes after
    `yEnc`, or ends a subject without that word, as it does in uuencoded posts.
    """
    at = end
    while at > start:
        block = max(at - 62, start)
        marks = bytes_in(text, block, _OPENERS) & (1 << at - block) - 1
        at = block + max(bit_length(marks) - 1, 0)
        if byte_at(text, at) == _QUOTE:
            break
        if marks:
            counter_end, part, total = _read_counter(text, at, end)
            is_round = byte_at(text, at) == _ROUND
            if counter_end and (is_round or _square_counts_parts(text, start, at, counter_end, end)):
                return at, counter_end, part, total
    return end, end, 1, 1


@kernel
def _square_counts_parts(text: Text, start: int, counter: int, counter_end: int, end: int) -> bool:
    yenc = find_yenc(text, start, end)
    if yenc < 0:
        return _skip_spaces(text, counter_end) == end
    before = counter - 1
    while before > yenc and text[before] != _ROUND_END:  # `yEnc (1/9) [2/5]` has both.
        before -= 1
    return before == yenc
