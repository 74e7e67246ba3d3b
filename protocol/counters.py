"""Finding a subject's part counter, which has to be told from its file counter for every article."""

from protocol.dates import is_digit, read_digits
from protocol.kernel import Text, kernel, word_at

_SPACE, _QUOTE, _SLASH, _ROUND, _ROUND_END, _SQUARE, _SQUARE_END = b' "/()[]'
_YENC, _OF = int.from_bytes(b"yenc", "little"), int.from_bytes(b"of", "little")


@kernel
def find_yenc(text: Text, start: int, end: int) -> int:
    for at in range(end - 4, start - 1, -1):
        if (word_at(text, at) | 0x20202020) & 0xFFFFFFFF == _YENC:
            return at
    return -1


@kernel
def _skip_spaces(text: Text, at: int) -> int:
    while text[at] == _SPACE:
        at += 1
    return at


@kernel
def _read_counter(text: Text, start: int, end: int) -> tuple[int, int, int]:
    """For `(1/9)`, `[1/9]` or `(1 of 9)` at `start`: its end, part and total. Otherwise the end is 0."""
    at = _skip_spaces(text, start + 1)
    if not is_digit(text[at]):
        return 0, 0, 0
    part, at = read_digits(text, at, end)
    at = _skip_spaces(text, at)
    if text[at] == _SLASH:
        at = _skip_spaces(text, at + 1)
    elif (word_at(text, at) | 0x2020) & 0xFFFF == _OF:
        at = _skip_spaces(text, at + 2)
    if not is_digit(text[at]):
        return 0, 0, 0
    total, at = read_digits(text, at, end)
    at = _skip_spaces(text, at)
    return (at + 1 if text[at] == _ROUND_END or text[at] == _SQUARE_END else 0), part, total


@kernel
def find_part_counter(text: Text, start: int, end: int) -> tuple[int, int, int, int]:
    """Its start, end, part and total. With none, the span is empty and the article is part 1 of 1.

    It is the last counter after the quoted file name. One in square brackets counts files, unless it comes after
    `yEnc`, or ends a subject without that word, as it does in uuencoded posts.
    """
    for at in range(end - 1, start - 1, -1):
        byte = text[at]
        if byte == _QUOTE:
            break
        if byte == _ROUND or byte == _SQUARE:  # noqa: SIM109 (numba is slower with `in`)
            counter_end, part, total = _read_counter(text, at, end)
            if counter_end and (byte == _ROUND or _square_counts_parts(text, start, at, counter_end, end)):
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
