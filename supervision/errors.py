"""Why an actor ends."""


class Outage(Exception):
    """Something outside the process is unavailable. Restarts for this reason are never counted, so it is waited out."""


class Hung(Exception):
    """An actor showed no progress for longer than its patience."""


class Escalation(Exception):
    """A supervisor's children crashed too often, and it gave up."""


class Stopping(Exception):
    """Raised out of `Actor.wait` when the actor has been told to stop. It counts as a normal end."""


class UnexpectedMessage(Exception):
    pass
