"""Reading the subjects and posters of collected files."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from actors.window.collector import Collected
from actors.window.judge import Rule, judge_file
from protocol.release import Sighting
from protocol.series import MEMBER, find_series, leads_series
from protocol.subject import Subject, parse_subject
from protocol.text import decode_header
from protocol.tools import tools_of

CHAT_MAX_BYTES = 100_000

_decode_poster = lru_cache(4096)(decode_header)


def sight(files: Collected, groups: Sequence[str], rules: Sequence[Rule]) -> list[Sighting]:
    """All but the text posts."""
    sightings = list(_sightings(files, groups))
    for sighting in sightings if rules else ():
        sighting.rule = judge_file(rules, sighting)
    return sightings


def _sightings(files: Collected, groups: Sequence[str]) -> Iterator[Sighting]:
    heads = files.heads
    members, fields = np.zeros(len(heads.rows), MEMBER), np.empty(2 * len(heads.text), np.uint8)
    text = str(fields[: find_series(heads.rows, heads.text, members, fields)].data, "utf-8", "surrogateescape")
    lines = text.split("\n")
    columns = lines[:-1:3], lines[1::3], lines[2::3], heads.rows["total"].tolist(), tools_of(heads)
    rows = zip(*columns, members.tolist(), zip(*files.packed, strict=True), strict=True)
    posters, dates = ((heads.rows["line"] + heads.rows[name]).tolist() for name in ("poster", "date"))
    owners = heads.rows["owner"].tolist()
    leaders: dict[int, tuple[Sighting, int]] = {}  # With the serial.

    for index, (before, name, after, total, tool, (key, number, count, serial), packed) in enumerate(rows):
        if key in leaders:
            (it, its_serial), (parts, articles, size, first, last, segments) = leaders[key], packed
            stem = it.stem if it.volume else name[: len(it.stem)]  # The serial counts volumes, or else pictures.
            yield Sighting(
                _first_subject(before, total, after), it.poster, it.group, tool, it.title, it.tag, name, stem, it.kind,
                it.volume and it.volume + serial - its_serial, it.readable, number if count else it.number, it.files,
                it.password, total, parts, articles, size, first, last, "", 0, segments,
            )  # fmt: skip
            continue
        poster, group = heads.text[posters[index] : dates[index] - 1].tobytes(), groups[owners[index]]
        plain = _decoded(before), _decoded(after)
        if sighting := sight_file(*plain, _decode_poster(poster), group, tool, total, packed):
            if key and plain == (before, after) and leads_series(sighting, before, name, number, count):
                leaders[key] = sighting, serial
            yield sighting


def sight_file(
    before: str, after: str, poster: str, group: str, tool: str, total: int, packed: Sequence[Any]
) -> Sighting | None:
    """From the subject on either side of its part counter, and a row of `Packed`.

    None for a text post: nothing in its subject speaks of a file, and its articles are small.
    """
    parts, articles, size, first, last, segments = packed
    subject = parse_subject(text := before + after)
    if not subject.stem:
        if not subject.name and size < articles * CHAT_MAX_BYTES and "yenc" not in text.lower():
            return None
        subject = _with_a_name(subject, text)
    line = _first_subject(before, total, after)
    return Sighting(line, poster, group, tool, *subject, total, parts, articles, size, first, last, "", 0, segments)


def _decoded(text: str) -> str:
    return text if text.isprintable() and "=?" not in text else decode_header(text.encode("utf-8", "surrogateescape"))


def _first_subject(before: str, total: int, after: str) -> str:
    return f"{before}(1/{total}){after}" if after or before[-1:] == " " else f"{before} (1/{total})"


def revise(rules: Sequence[Rule], stored: Sighting) -> Sighting:
    """A stored sighting as today's rules read it."""
    before, _, after = stored.subject.rpartition(f"(1/{stored.total})")
    sighting = replace(stored, **_with_a_name(parse_subject(before + after), before + after)._asdict())
    return replace(sighting, rule=judge_file(rules, sighting))


def _with_a_name(subject: Subject, text: str) -> Subject:
    """Files are told apart by name, so one that has none goes by its whole subject."""
    name = subject.name or text.strip()
    return subject._replace(name=name, stem=subject.stem or subject.tag or name)
