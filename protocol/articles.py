"""HEAD and BODY among the other commands. Their replies end in a dot line, so many can be in flight at once."""

from dataclasses import dataclass

from protocol.replies import Command, OversizedReply, Pipeline

_END = b"\r\n.\r\n"


@dataclass(frozen=True, slots=True)
class ArticleCommand(Command):
    """It needs no fence."""


class ArticlePipeline(Pipeline):
    def __init__(self) -> None:
        super().__init__()
        self._searched = 0

    def send(self, command: Command) -> bytes:
        if not isinstance(command, ArticleCommand):
            return super().send(command)
        line = super().send(Command(command.line))
        self._awaited[-1] = command
        return line

    def _take_body(self, limit_bytes: int) -> bytearray | None:
        if not isinstance(self._awaited[0], ArticleCommand):
            return super()._take_body(limit_bytes)
        buffer = self._buffer
        found = -2 if buffer.startswith(_END[2:]) else buffer.find(_END, self._searched)
        if (len(buffer) if found == -1 else found) > limit_bytes:
            raise OversizedReply(f"an article exceeds {limit_bytes} bytes")
        if found == -1:
            self._searched = max(len(buffer) - len(_END), 0)
            return None
        body, self._searched = buffer[: found + 2], 0
        del buffer[: found + len(_END)]
        return body
