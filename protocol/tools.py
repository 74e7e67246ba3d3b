"""The shape of a message-id, which tells upload tools apart: `*-*@nyuu`, `*@ngPost`, `*.*@*.local`."""

import numpy as np

from protocol.dates import is_digit
from protocol.kernel import Records, Text, copy_bytes, kernel, padded
from protocol.overview import Lines
from protocol.randomness import is_random

_AT, _STAR, _LF = b"@*\n"


def tool_of(message_id: bytes) -> str:
    shape = padded(message_id)
    return shape[: write_tool(padded(message_id), 0, len(message_id), shape, 0)].tobytes().decode()


def tools_of(lines: Lines) -> list[str]:
    shapes = np.empty(len(lines.text), np.uint8)
    return str(shapes[: _write_tools(lines.rows, lines.text, shapes)].data, "ascii").split()


@kernel
def _write_tools(rows: Records, text: Text, tools: Text) -> int:
    at = 0
    for row in rows:
        at = write_tool(text, row["line"] + row["id"], row["line"] + row["id_end"], tools, at) + 1
        tools[at - 1] = _LF
    return at


@kernel
def write_tool(text: Text, at: int, end: int, target: Text, to: int) -> int:
    """Write the shape of the id between `at` and `end`, which is never longer. Returns where it ends."""
    in_domain = False
    while at < end:
        word = at
        while at < end and (is_digit(text[at]) or 97 <= text[at] | 32 <= 122):
            at += 1
        if at == word:
            in_domain |= text[at] == _AT
            target[to] = text[at]
            at, to = at + 1, to + 1
        elif in_domain and not is_random(text, word, at):
            to = copy_bytes(target, to, text, word, at - word)
        else:
            target[to] = _STAR
            to += 1
    return to
