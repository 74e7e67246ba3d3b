"""The indexed groups, and the plans for reading them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from protocol.nntp import Marks
from protocol.spans import Span
from storage.database import Database, Session


class Landmark(NamedTuple):
    """An article, as far as planning cares."""

    number: int = 0
    time: int = 0
    message_id: str = ""


@dataclass(frozen=True, slots=True)
class GroupState:
    name: str
    missing: bool
    low: int
    high: int
    surveys: int
    survey_age: float
    provider: str
    history_seconds: int | None
    floor: int
    anchor_number: int
    anchor_time: int
    anchor_id: str
    tail_next: int
    tail_frontier: int
    has_history: bool

    @property
    def anchor(self) -> Landmark:
        return Landmark(self.anchor_number, self.anchor_time, self.anchor_id)


@dataclass(frozen=True, slots=True)
class Plan:
    provider: str
    history_seconds: int | None
    floor: int
    anchor: Landmark
    afresh: bool = False  # The old ranges' numbers mean nothing any more.
    tail_next: int | None = None
    blocks: Sequence[Span] = ()


@dataclass(frozen=True, slots=True)
class GroupProgress:
    name: str
    missing: bool
    planned: bool
    poll_age: float | None
    frontier: int
    tail_left: int
    history_left: int
    articles: int
    tally: dict[str, int]


class Groups:
    def __init__(self, database: Database) -> None:
        self._database = database

    def register(self, names: list[str]) -> None:
        self._database.run("groups/register", names=names)

    def states(self, names: list[str]) -> list[GroupState]:
        return [GroupState(*row) for row in self._database.rows("groups/states", names=names)]

    def progress(self) -> list[GroupProgress]:
        return [GroupProgress(*row) for row in self._database.rows("groups/progress")]

    def hasten_holes(self) -> None:
        self._database.run("groups/hasten_holes")

    def note_marks(self, marks: Mapping[str, Marks | None]) -> None:
        with self._database.session() as session:
            _note_marks(session, marks)

    def apply(self, state: GroupState, marks: Marks, plan: Plan) -> None:
        """Nothing happens if another process has surveyed the group since `state` was read."""
        group = state.name
        survey = {"provider": plan.provider, "history_seconds": plan.history_seconds, "floor": plan.floor}
        with self._database.transaction() as session:
            if session.row("groups/note_survey", group=group, surveys=state.surveys, **survey, **plan.anchor._asdict()):
                if plan.afresh or plan.floor > state.floor:
                    session.run("groups/drop_ranges", group=group, afresh=plan.afresh, floor=plan.floor)
                if plan.tail_next is not None:
                    session.run("groups/move_tail", group=group, next=plan.tail_next)
                _add_history(session, group, plan.blocks)
                _note_marks(session, {group: marks})

    def add_history(self, group: str, blocks: Sequence[Span]) -> None:
        with self._database.session() as session:
            _add_history(session, group, blocks)


def _add_history(session: Session, group: str, blocks: Sequence[Span]) -> None:
    if blocks:
        firsts, lasts = map(list, zip(*blocks, strict=True))
        session.run("groups/add_history", group=group, firsts=firsts, lasts=lasts)


def _note_marks(session: Session, marks: Mapping[str, Marks | None]) -> None:
    lows, highs = [each and each.low for each in marks.values()], [each and each.high for each in marks.values()]
    session.run("groups/note_marks", names=list(marks), lows=lows, highs=highs)
