"""The rules that call something garbage."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from protocol.names import Kind, is_video_name
from protocol.release import Sighting

FAKE_VIDEO = "fake-video"


@dataclass(frozen=True, slots=True)
class Rule:
    """It hits a file that meets all of its conditions."""

    name: str
    tool: str = ""  # The shape of the message-id, exactly.
    group: str = ""  # With wildcards.
    poster: re.Pattern[str] | None = None
    subject: re.Pattern[str] | None = None

    def covers(self, tool: str, group: str) -> bool:
        return self.tool in ("", tool) and (not self.group or fnmatchcase(group, self.group))

    def hits(self, sighting: Sighting) -> bool:
        patterns = ((self.poster, sighting.poster), (self.subject, sighting.subject))
        return self.covers(sighting.tool, sighting.group) and all(not it or it.search(text) for it, text in patterns)


def judge_file(rules: Sequence[Rule], sighting: Sighting) -> str:
    return next((rule.name for rule in rules if rule.hits(sighting)), "")


def judge_tool(rules: Sequence[Rule], tool: str, group: str) -> str:
    """For strays, which are too many to have their subject and poster read."""
    return next((rule.name for rule in rules if not (rule.poster or rule.subject) and rule.covers(tool, group)), "")


def judge_release(title: str, heads: Sequence[Sighting]) -> str:
    contents = [head for head in heads if head.kind not in (Kind.PAR2, Kind.SIDECAR)]
    is_program = len(contents) == 1 and contents[0].kind is Kind.EXECUTABLE
    if is_program and (is_video_name(title) or is_video_name(contents[0].name.rpartition(".")[0])):
        return FAKE_VIDEO
    return heads[0].rule


def tally_name(rule: str) -> str:
    return f"rule:{rule}"
