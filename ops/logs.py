"""Logs go to standard error: readable on a terminal, JSON lines otherwise."""

import logging
import sys

import structlog
from structlog.typing import Processor


class _Libraries(logging.Handler):
    """Makes an event of what a library logs, with its text as a value, which the renderers escape."""

    def emit(self, record: logging.LogRecord) -> None:
        level = logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING
        message = record.getMessage()
        structlog.get_logger().log(level, "library_message", logger=record.name, text=message, exc_info=record.exc_info)


def configure(verbose: bool) -> None:
    """A command that ends by itself names its troubles in its last line, and so logs only crashes."""
    renderers: list[Processor] = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    if sys.stderr.isatty():
        # The richer formatters print local variables, and a password may be among them.
        renderers = [
            structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback, repr_native_str=True)
        ]
    structlog.configure(
        processors=[structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), *renderers],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO if verbose else logging.ERROR),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    logging.basicConfig(handlers=[_Libraries()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # Its warnings quote URLs, which may hold keys.
