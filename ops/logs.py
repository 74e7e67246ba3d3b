"""Logs go to standard error: readable on a terminal, JSON lines otherwise."""

import logging
import sys

import structlog
from structlog.typing import Processor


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
