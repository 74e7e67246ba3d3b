"""Why a provider will not serve us. Its codes mean several things each, so its words decide."""

import re
from enum import StrEnum

from protocol.replies import Reply


class Cause(StrEnum):
    UNREACHABLE = "cannot be reached"
    CERTIFICATE = "has a certificate that cannot be verified"
    LOGIN = "refused the username or password"
    QUOTA = "says that the account is unpaid or out of quota"
    ADDRESSES = "says that the account is in use from another address"
    CONNECTIONS = "says that the account has too many connections"
    UNAVAILABLE = "is not serving"

    @property
    def lasts(self) -> bool:
        """Whether it takes a person to end it."""
        return self in (Cause.CERTIFICATE, Cause.LOGIN, Cause.QUOTA)


class Refusal(Exception):
    def __init__(self, cause: Cause, detail: object) -> None:
        super().__init__(f"{cause} ({detail})")
        self.cause = cause


# In order: refusals for addresses and for quota speak of limits too.
_WORDS = {
    Cause.ADDRESSES: r"\b(ips?|address(es)?)\b.*\b(limit|denied)|(simultaneous|multiple|many) (source )?(ip|address)",
    Cause.QUOTA: r"download|byte|quota|credit|paym|unpaid|expired|traffic",
    Cause.CONNECTIONS: r"connections|connection limit|too many|threads|exceed|limit|maximum",
    Cause.UNAVAILABLE: r"temporar|try again|unavailable|maintenance",
    Cause.LOGIN: r"user ?name|password|invalid|authen|denied|login",
}


def refusal_in(reply: Reply) -> Refusal:
    default = Cause.LOGIN if reply.code in (381, 452, 480, 481, 482) else Cause.UNAVAILABLE
    cause = next((cause for cause, words in _WORDS.items() if re.search(words, reply.text, re.I)), default)
    return Refusal(cause, reply)
