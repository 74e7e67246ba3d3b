"""What an NZB says, wherever it came from: these files are one release, with this name."""

from enum import StrEnum

import msgspec


class Origin(StrEnum):
    """The values are stored, also as a release's `named_by`."""

    SPOT = "spot"
    IMPORT = "import"
    POSTED = "nzb"


class Manifest(msgspec.Struct, frozen=True):
    id: int
    source: Origin
    time: int
    name: str
    password: str = ""
    description: str = ""
    category: int = 0
    place: int = 0  # A spot's. Of two that name one release the earlier counts: by this, and then by time.

    # Set once it is stored.
    release: int = 0
    segments: int = 0
