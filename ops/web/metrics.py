"""What the web server counts."""

import platform
import time
from importlib.metadata import version

from flask import Flask, Response, g, request
from prometheus_client import Histogram, Info

from ops.web.searches import FUNCTIONS

VERSION = version("newsreel")

_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 10)
_FUNCTIONS = {*FUNCTIONS, "caps", "details", "getnfo", "get", "pause", "resume"}

REQUEST_SECONDS = Histogram(
    "newsreel_http_request_seconds", "Time until a response begins.", ["route", "status"], buckets=_SECONDS
)
Info("newsreel_build", "The versions that are running.").info({"version": VERSION, "python": platform.python_version()})


def time_requests(app: Flask) -> None:
    @app.before_request
    def begin() -> None:
        g.began = time.perf_counter()

    @app.after_request
    def end(response: Response) -> Response:
        REQUEST_SECONDS.labels(_route(), response.status_code).observe(time.perf_counter() - g.began)
        return response


def _route() -> str:
    """Never the client's own text, which would let it make series without end."""
    rule, function = request.url_rule.rule if request.url_rule else "unknown", request.args.get("t", "").lower()
    return f"/api?t={function}" if rule == "/api" and function in _FUNCTIONS else rule
