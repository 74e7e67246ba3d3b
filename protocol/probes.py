"""The values that pass between the ladder, the queue and the lanes."""

from enum import IntEnum

import msgspec

from protocol.bodies.values import Inspection


class Tier(IntEnum):
    """Lower ones are claimed first. The values are stored."""

    LONE_FILE = 0
    UNNAMED = 1  # Par2 sets and archives.
    READABLE = 2
    UNPROMISING = 3  # Of a signature that has named little for its bytes.


class Outcome(IntEnum):
    """The final answers. The values are stored."""

    INSPECTED = 0
    MISSING = 1
    UNDECODABLE = 2


class Probe(msgspec.Struct, frozen=True):
    """An article worth reading."""

    key: int
    time: int
    is_tail: bool
    message_ids: list[str]  # Those after the first are fetched only while the listing goes on; a tail's run backwards.


class Candidate(msgspec.Struct, frozen=True):
    posted: int
    release: int
    key: int
    signature: int
    time: int
    tier: int
    is_tail: bool
    message_ids: list[str]
    retried: bool = False


class Answer(msgspec.Struct, frozen=True):
    outcome: Outcome
    inspection: Inspection = Inspection()


class Signature(msgspec.Struct, frozen=True):
    """A way of posting, and what probing it has brought."""

    id: int
    label: str
    probes: int = 0
    bytes: int = 0
    hits: int = 0
    age: float = 0.0


class Fingerprint(msgspec.Struct, frozen=True):
    """A file as par2 knows it. The files of a par2 set itself share a fingerprint, and differ in their variant."""

    fingerprint: int
    variant: int
    probe: int
    time: int
    release: int


class Par2List(msgspec.Struct, frozen=True):
    id: int
    release: int
    time: int
    files: list[int]  # Fingerprints.
