"""The rules of planning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from actors.planner.landmarks import Look, first_after, newest
from protocol.nntp import Marks
from protocol.release import DAY, HOUR, MINUTE
from protocol.spans import Span
from storage.groups import GroupState, Landmark, Plan

SURVEY_SECONDS = 5 * MINUTE
BLOCK_GROWTH = 4


@dataclass(frozen=True, slots=True)
class PlanSettings:
    groups: Sequence[str]  # Names and wildcards, by priority.
    provider: str
    history_seconds: int | None
    poll_seconds: float = 10.0
    # A small first block shows recent releases soon; large ones after it save on run-ups.
    first_block: int = 1_000_000
    largest_block: int = 16_000_000


def is_wildcard(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def resolve(patterns: Sequence[str], available: Iterable[str]) -> list[str]:
    """A wildcard that matches nothing stays as it is, and so is reported as a missing group."""
    names = sorted(available)
    matches = ([name for name in names if fnmatchcase(name, pattern)] or [pattern] for pattern in patterns)
    return list(dict.fromkeys(name for some in matches for name in some))


def blocks(first: int, last: int, settings: PlanSettings) -> list[Span]:
    found, size = [], settings.first_block
    while first <= last:
        start = last - size + 1 if last - first > size * 3 // 2 else first
        found.append((start, last))
        last, size = start - 1, min(size * BLOCK_GROWTH, settings.largest_block)
    return found


def needs_survey(state: GroupState, marks: Marks, settings: PlanSettings, running_seconds: float) -> bool:
    """Otherwise the tail simply reads on to the new high mark."""
    if not state.surveys or state.survey_age > running_seconds:
        return True
    is_odd = marks.high < state.high or marks.low < state.low or marks.high - state.tail_next > settings.first_block
    return is_odd or (marks.high != state.high and state.survey_age > SURVEY_SECONDS)


def plan(state: GroupState, marks: Marks, settings: PlanSettings, look: Look, now: float) -> Plan:
    def boundary() -> int:
        age = settings.history_seconds
        return marks.low if age is None else first_after(look, now - age, marks.low, marks.high)

    latest, end = newest(look, marks.low, marks.high), max(marks.high + 1, marks.low)
    result = Plan(settings.provider, settings.history_seconds, state.floor, latest)
    if not state.surveys or _is_renumbered(state, marks, latest, settings, look):
        floor = start = boundary()
        # Reading again is harmless, but a long history that the same provider gave us is not worth it.
        if state.provider == settings.provider and not state.has_history and end - floor > 2 * settings.first_block:
            start = first_after(look, (state.tail_frontier or state.anchor_time) - DAY, floor, marks.high)
        return replace(result, floor=floor, afresh=True, tail_next=end, blocks=blocks(start, marks.high, settings))

    if latest.number < state.anchor_number:  # One of the provider's servers lags behind the others.
        result = replace(result, anchor=state.anchor)
    if state.history_seconds != settings.history_seconds:
        floor = boundary()
        older = blocks(floor, state.floor - 1, settings)
        result = replace(result, floor=floor if older or state.has_history else state.floor, blocks=older)
    if marks.high - state.tail_next > settings.first_block:  # After downtime, the gap is history's to read.
        gap = blocks(state.tail_next if state.tail_next >= marks.low else boundary(), marks.high, settings)
        result = replace(result, tail_next=end, blocks=[*result.blocks, *gap])
    return result


def _is_renumbered(state: GroupState, marks: Marks, latest: Landmark, settings: PlanSettings, look: Look) -> bool:
    anchor = state.anchor
    if marks.low <= anchor.number <= marks.high and (found := look(anchor.number, anchor.number)):
        return found[0].message_id != anchor.message_id
    if state.provider != settings.provider:
        return True
    if marks.high + 1 < max(state.tail_next, anchor.number + 1):
        is_lagging = abs(anchor.time - latest.time) < HOUR and latest.message_id != anchor.message_id
        return marks.low < state.low or not (is_lagging or latest == anchor or not latest.number)
    return False
