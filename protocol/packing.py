"""Articles to bits and back. This is stored: see storage/pieces.py.

The message-ids of one file differ only in some columns, and there only within an alphabet. So a run of ids of one
length is a *shape*, with the characters that they share and a mark for each other column's alphabet, and then those
columns as numbers in the alphabet's base, the first id lowest. Before them go each article's part, size and time, as
differences in an exponential Golomb code.
"""

import string

import numpy as np
from numpy.typing import NDArray

from protocol.kernel import (
    Records,
    Text,
    bit_length,
    byte_at,
    inlined,
    kernel,
    lowest_bit,
    prefetch,
    put_word,
    word_at,
)

# `id` and `id_length` place the message-id in a text.
ARTICLE = np.dtype([(name, np.uint32) for name in ("part", "size", "time", "id", "id_length")])
MOST_NUMBER_BYTES = 25  # Of one article.

_RUN = 64
_FIRST_MARK, _FIRST_COUNT, _LF = 11, 32, 10  # A shape is a line: its count of ids, then the columns.
_WORD_BITS = 56
_DIGITS, _LOWER, _UPPER = (it.encode() for it in (string.digits, string.ascii_lowercase, string.ascii_uppercase))
_ALPHABETS = [  # Smallest first.
    *(_DIGITS, _DIGITS + _LOWER[:6], _DIGITS + _UPPER[:6], _LOWER, _UPPER, _DIGITS + _LOWER, _DIGITS + _UPPER),
    *(_DIGITS + _LOWER + _UPPER, bytes(range(33, 127)), bytes(range(256))),
]
_BASES = np.array([len(alphabet) for alphabet in _ALPHABETS])
_CHARACTERS = np.array([list(alphabet.ljust(256)) for alphabet in _ALPHABETS], np.uint8).ravel()
_VALUES = np.array([[max(alphabet.find(byte), 0) for byte in range(256)] for alphabet in _ALPHABETS], np.uint8).ravel()
_MEMBERSHIP = np.array([sum((byte in it) << place for place, it in enumerate(_ALPHABETS)) for byte in range(256)])
# The bits that so many characters of each alphabet take, and the most that go into one word.
_WIDTHS = np.array([[(len(it) ** count - 1).bit_length() for count in range(18)] for it in _ALPHABETS])
_PER_WORD = (_WIDTHS <= _WORD_BITS).sum(axis=1) - 1
_PART_BITS, _SIZE_BITS, _TIME_BITS = 0, 10, 1  # The usual length of a difference.

Writer = tuple[int, int, int]  # The next byte, and the value and count of the bits that do not fill one yet.


@inlined
def _put(bits: Text, writer: Writer, value: int, width: int) -> Writer:
    at, held, count = writer
    held, count = held | value << count, count + width
    put_word(bits, at, held)
    return at + (count >> 3), held >> (count & 56), count & 7


@inlined
def _take(bits: bytes, position: int, width: int) -> int:
    return word_at(bits, position >> 3) >> (position & 7) & (1 << width) - 1


@inlined
def _put_difference(bits: Text, writer: Writer, difference: int, usual: int) -> Writer:
    value = (difference << 1 ^ difference >> 63) + (1 << usual)
    width = bit_length(value) - 1
    return _put(bits, _put(bits, writer, 1 << width - usual, width - usual + 1), value - (1 << width), width)


@inlined
def _take_difference(bits: bytes, position: int, usual: int) -> tuple[int, int]:
    extra = lowest_bit(_take(bits, position, _WORD_BITS))
    value = _take(bits, position + extra + 1, usual + extra) + (1 << usual + extra) - (1 << usual)
    return value >> 1 ^ -(value & 1), position + 2 * extra + 1 + usual


@kernel
def pack(articles: Records, ids: Text, shapes: Text, shapes_at: int, bits: Text, bits_at: int) -> tuple[int, int]:
    """Append one file's articles to both. Returns where they end."""
    writer, part, size, time = (bits_at, 0, 0), 0, 0, 0
    for article in articles:
        prefetch(ids, article["id"])
        prefetch(ids, article["id"] + article["id_length"] + 7)
        writer = _put_difference(bits, writer, article["part"] - part - 1, _PART_BITS)
        writer = _put_difference(bits, writer, article["size"] - size, _SIZE_BITS)
        writer = _put_difference(bits, writer, article["time"] - time, _TIME_BITS)
        part, size, time = article["part"], article["size"], article["time"]
    start = 0
    while start < len(articles):
        end, length = start + 1, articles[start]["id_length"]
        while end < min(len(articles), start + _RUN) and articles[end]["id_length"] == length:
            end += 1
        run, shape = articles[start:end], shapes[shapes_at + 1 :]
        shapes[shapes_at], shape[length] = _FIRST_COUNT + len(run), _LF
        _find_shape(run, ids, length, shape)
        for column in range(length):
            if byte_at(shape, column) < _FIRST_COUNT:
                writer = _put_column(run, ids, column, byte_at(shape, column) - _FIRST_MARK, bits, writer)
        start, shapes_at = end, shapes_at + length + 2
    return shapes_at, writer[0] + (writer[2] > 0)


@inlined
def _find_shape(run: Records, ids: Text, length: int, shape: Text) -> None:
    for start in range(0, length, 8):
        first, differences = word_at(ids, run[0]["id"] + start), 0
        for article in run:
            differences |= word_at(ids, article["id"] + start) ^ first
        for column in range(start, min(start + 8, length)):
            character = first & 255
            if differences & 255 or character < _FIRST_COUNT:
                shared = -1
                for article in run:
                    shared &= _MEMBERSHIP[byte_at(ids, article["id"] + column)]
                character = _FIRST_MARK + lowest_bit(shared)
            shape[column] = character
            first, differences = first >> 8, differences >> 8


@inlined
def _put_column(run: Records, ids: Text, column: int, alphabet: int, bits: Text, writer: Writer) -> Writer:
    base, values, start = _BASES[alphabet], _VALUES[alphabet * 256 :], 0
    while start < len(run):
        word, end = 0, min(start + _PER_WORD[alphabet], len(run))
        for index in range(end - 1, start - 1, -1):
            word = word * base + byte_at(values, byte_at(ids, run[np.uint64(index)]["id"] + column))
        writer, start = _put(bits, writer, word, _WIDTHS[alphabet, end - start]), end
    return writer


def measure(shapes: bytes) -> tuple[int, int]:
    """How many articles the shapes stand for, and the bytes of their ids with a line feed after each."""
    articles = id_bytes = 0
    for shape in shapes.split(b"\n")[:-1]:
        articles += shape[0] - _FIRST_COUNT
        id_bytes += (shape[0] - _FIRST_COUNT) * len(shape)
    return articles, id_bytes


@kernel
def unpack(shapes: bytes, bits: bytes, numbers: NDArray[np.uint32], ids: Text, wanted: int) -> int:
    """Fill in a row of part, size and time for each article, and the first ids. Returns where those end.

    `bits` needs eight spare bytes.
    """
    position = part = size = time = 0
    for row in range(len(numbers)):
        step, position = _take_difference(bits, position, _PART_BITS)
        growth, position = _take_difference(bits, position, _SIZE_BITS)
        delay, position = _take_difference(bits, position, _TIME_BITS)
        part, size, time = part + step + 1, size + growth, time + delay
        numbers[row, 0], numbers[row, 1], numbers[row, 2] = part, size, time
    shape = at = done = 0
    while done < min(len(numbers), wanted):
        count, stride = byte_at(shapes, shape) - _FIRST_COUNT, 1
        while byte_at(shapes, shape + stride) != _LF:
            stride += 1
        rows = min(count, wanted - done)
        for column in range(stride):
            mark, target = byte_at(shapes, shape + 1 + column), ids[at + column : at + rows * stride : stride]
            if mark >= _FIRST_COUNT or mark == _LF:
                target[:] = mark
            else:
                position = _take_column(bits, position, mark - _FIRST_MARK, count, target)
        shape, at, done = shape + stride + 1, at + rows * stride, done + count
    return at


@inlined
def _take_column(bits: bytes, position: int, alphabet: int, count: int, target: Text) -> int:
    """The target may be too short for all."""
    base = np.uint64(_BASES[alphabet])
    for start in range(0, count, _PER_WORD[alphabet]):
        end = min(start + _PER_WORD[alphabet], count)
        word = np.uint64(_take(bits, position, _WIDTHS[alphabet, end - start]))
        position += _WIDTHS[alphabet, end - start]
        for row in range(start, min(end, len(target))):
            target[np.uint64(row)], word = byte_at(_CHARACTERS, alphabet * 256 + np.int64(word % base)), word // base
    return position
