"""What a simulated provider holds: each group's overview as ready rows, and the bodies."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ops.simulator.posts import Article, head_of, overview_row


@dataclass(slots=True)
class Group:
    low: int
    rows: list[bytes] = field(default_factory=list)

    @property
    def high(self) -> int:
        return self.low + len(self.rows) - 1


class Spool:
    def __init__(self, first_number: int, xref: bool) -> None:
        self.groups: dict[str, Group] = {}
        self.xref = xref
        self._first_number = first_number
        self._bodies: dict[str, Article] = {}  # The articles that have one.
        self._withheld: set[str] = set()

    def add_group(self, name: str) -> Group:
        if name not in self.groups:
            self.groups[name] = Group(self._first_number)
        return self.groups[name]

    def post(self, articles: Iterable[Article]) -> None:
        """Give each article the next number in each of its groups."""
        for article in articles:
            numbers = {name: self.add_group(name).high + 1 for name in article.groups}
            xref = " ".join([f"{name}:{number}" for name, number in numbers.items()]) if self.xref else ""
            for name, number in numbers.items():
                self.groups[name].rows.append(overview_row(article, number, xref))
            if article.body:
                self._bodies[article.message_id] = article

    def post_line(self, group: str, line: bytes) -> None:
        """Add a row of any content. The number and its tab go before `line`, and CRLF after it."""
        self.post_rows(group, [b"%d\t%b\r\n" % (self.add_group(group).high + 1, line)])

    def post_rows(self, group: str, rows: Iterable[bytes]) -> None:
        """Add ready rows, whose numbers must carry on from the group's last."""
        self.add_group(group).rows += rows

    def withhold(self, articles: Iterable[Article]) -> None:
        """Leave holes where these articles are, or will be once posted."""
        self._withheld.update(article.message_id for article in articles)

    def restore(self, articles: Iterable[Article]) -> None:
        self._withheld.difference_update(article.message_id for article in articles)

    def renumber(self, group: str, first_number: int) -> None:
        held, name = self.groups[group], group.encode()
        for index, row in enumerate(held.rows):
            old, new = b"%d" % (held.low + index), b"%d" % (first_number + index)
            held.rows[index] = new + row.removeprefix(old).replace(b" %b:%b" % (name, old), b" %b:%b" % (name, new))
        held.low = first_number

    def expire(self, group: str, count: int) -> None:
        """Forget the group's oldest articles, bodies included."""
        held = self.groups[group]
        for row in held.rows[:count]:
            self._bodies.pop(_message_id(row), None)
        held.low += min(count, len(held.rows))
        del held.rows[:count]

    def overview(self, group: str, first: int, last: int) -> list[bytes]:
        held = self.groups[group]
        rows = held.rows[max(0, first - held.low) : max(0, last + 1 - held.low)]
        return [row for row in rows if _message_id(row) not in self._withheld] if self._withheld else rows

    def body_of(self, message_id: str) -> Callable[[], bytes] | None:
        article = None if message_id in self._withheld else self._bodies.get(message_id)
        return article.body if article else None

    def head_of(self, message_id: str) -> bytes:
        return head_of(self._bodies[message_id])


def _message_id(row: bytes) -> str:
    """Empty for a row too short to have one."""
    return b"".join(row.split(b"\t", 5)[4:5])[1:-1].decode(errors="replace")
