"""The order in which the queue is drawn on, and how far the day's budget goes."""

from dataclasses import dataclass

from protocol.probes import Tier
from protocol.release import DAY, HOUR

FRESH_SECONDS = 6 * HOUR
PROBE_BYTES = 740_000
RESERVE = 0.5  # Of the budget for the rest of the day, this much is kept for fresh posts without a name.


@dataclass(frozen=True, slots=True)
class Draw:
    tier: Tier
    fresh: bool

    @property
    def is_urgent(self) -> bool:
        return self.fresh and self.tier <= Tier.UNNAMED


DRAWS = (
    *(Draw(tier, fresh=True) for tier in (Tier.LONE_FILE, Tier.UNNAMED, Tier.READABLE)),
    *(Draw(tier, fresh=False) for tier in Tier),
)


def affordable(draw: Draw, budget_bytes: float, spent_bytes: float, now: float) -> int:
    """How many more probes of that draw the day allows."""
    reserve = 0 if draw.is_urgent else budget_bytes * RESERVE * (1 - now % DAY / DAY)
    return max(int(-((spent_bytes + reserve - budget_bytes) // PROBE_BYTES)), 0)


def can_draw(budget_bytes: float, spent_bytes: float, now: float) -> bool:
    """Whether the whole queue is open, and not only its fresh end."""
    return affordable(DRAWS[-1], budget_bytes, spent_bytes, now) > 0
