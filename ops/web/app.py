"""The routes."""

from flask import Flask, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ops.site import Site
from ops.web.api import api_routes
from storage.database import DatabaseOutage


def make_app(site: Site, key: str) -> Flask:
    app, database = Flask("newsreel", static_folder=None), site.database
    app.register_blueprint(api_routes(site, key))

    @app.get("/")
    def index() -> Response:
        return _text("newsreel serves Newznab at /api, and /metrics and /healthz.")

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(), content_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz")
    def health() -> Response:
        database.run("database/last_migration")
        return _text("ok")

    @app.errorhandler(DatabaseOutage)
    def outage(_: DatabaseOutage) -> Response:
        return _text("the database is unavailable", 503)

    return app


def _text(line: str, status: int = 200) -> Response:
    return Response(line + "\n", status, content_type="text/plain; charset=utf-8")
