"""The application: its routes, and what holds for all of them."""

import traceback
from urllib.parse import quote_plus

import structlog
from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from werkzeug.exceptions import HTTPException, InternalServerError, ServiceUnavailable

from ops.site import Site
from ops.web.api import api_routes
from ops.web.display import add_filters
from ops.web.login import add_login
from ops.web.metrics import time_requests
from ops.web.pages import page_routes
from ops.web.proxy import behind_proxy
from storage.database import DatabaseOutage

log = structlog.get_logger()

BODY_MAX_BYTES = 64 << 10

_SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def make_app(site: Site, key: str) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=BODY_MAX_BYTES, API_KEY=key)
    app.wsgi_app = behind_proxy(app.wsgi_app, site.config.web.url)  # type: ignore[method-assign, assignment]
    time_requests(app)
    add_filters(app.jinja_env)
    add_login(app, key)
    app.after_request(_make_safe)
    app.register_blueprint(api_routes(site, key))
    app.register_blueprint(page_routes(site, key))

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(), content_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz")
    def health() -> Response:
        site.database.run("database/last_migration")
        return _text("ok")

    @app.errorhandler(Exception)
    def failure(error: Exception) -> ResponseReturnValue:
        if isinstance(error, DatabaseOutage):
            error = ServiceUnavailable("the database is unavailable")
        elif not isinstance(error, HTTPException):
            log_crash(app, error)
            error = InternalServerError("newsreel has met a fault of its own; its log has the details")
        status, headers = error.code or 500, [pair for pair in error.get_headers() if pair[0] != "Content-Type"]
        if "text/html" in request.headers.get("Accept", ""):
            return render_template("error.html", error=error), status, headers
        return _text(error.description or error.name), status, headers

    return app


def log_crash(app: Flask, error: Exception) -> None:
    """An exception's message may quote the request, or a link."""
    key, text = app.config["API_KEY"], "".join(traceback.format_exception(error))
    log.error("request_failed", exception=text.replace(key, "***").replace(quote_plus(key), "***"))


def _make_safe(response: Response) -> Response:
    response.headers.update(_SAFE_HEADERS)
    if response.mimetype == "text/html":
        response.cache_control.no_store = True
    elif request.endpoint != "static":  # Feeds hold the key: no cache may hand one client's to another.
        response.cache_control.private = True
    return response


def _text(line: str) -> Response:
    return Response(line + "\n", content_type="text/plain; charset=utf-8")
