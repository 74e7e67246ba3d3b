"""Reading the subject and poster of a collected file."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from actors.window.collector import Collected
from actors.window.judge import Rule, judge_file
from protocol.release import Sighting
from protocol.subject import Subject, decode_header, parse_subject

CHAT_MAX_BYTES = 100_000

_decode_poster = lru_cache(4096)(decode_header)


def sight(file: Collected, group: str, rules: Sequence[Rule]) -> Sighting | None:
    """None for a text post: nothing in its subject speaks of a file, and its articles are small."""
    before, after, total = decode_header(file.before), decode_header(file.after), file.total
    subject = parse_subject(before + after)
    if not subject.stem:
        _, articles, size, _, _ = file.extent
        if not subject.name and size < articles * CHAT_MAX_BYTES and "yenc" not in (before + after).lower():
            return None
        subject = _with_a_name(subject, before + after)
    line = f"{before}(1/{total}){after}" if after or before.endswith(" ") else f"{before} (1/{total})"
    poster = _decode_poster(file.poster)
    sighting = Sighting(line, poster, group, file.tool, *subject, total, *file.extent, "", 0, file.segments)
    if rules:
        sighting.rule = judge_file(rules, sighting)
    return sighting


def revise(rules: Sequence[Rule], stored: Sighting) -> Sighting:
    """A stored sighting as today's rules read it."""
    before, _, after = stored.subject.rpartition(f"(1/{stored.total})")
    sighting = replace(stored, **_with_a_name(parse_subject(before + after), before + after)._asdict())
    return replace(sighting, rule=judge_file(rules, sighting))


def _with_a_name(subject: Subject, text: str) -> Subject:
    """Files are told apart by name, so one that has none goes by its whole subject."""
    name = subject.name or text.strip()
    return subject._replace(name=name, stem=subject.stem or subject.tag or name)
