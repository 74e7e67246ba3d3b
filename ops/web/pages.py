"""The pages."""

from dataclasses import replace

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ops.site import Site
from ops.status import gather_status
from ops.web import bundle
from ops.web.api import nzb_response
from ops.web.login import guard
from ops.web.search_form import LAST_PAGE, filled_in, query_of
from protocol.entry import KEPT_STATES, Entry, parse_id
from protocol.release import File
from storage.catalog import COUNTED_MATCHES, Catalog, Query
from storage.shares import Shares

SHOWN_FILES = 1000
_GONE = "No release has this id. One without a name expires after a while."


def page_routes(site: Site, key: str) -> Blueprint:
    routes, catalog, adult = Blueprint("pages", __name__), Catalog(site.database), site.config.catalog.adult
    guard(routes, key)

    @routes.get("/")
    def search() -> str:
        form = filled_in(request.args)
        query = query_of(form, adult)
        (entries, total), page = catalog.page(query), query.offset // query.limit + 1
        is_empty = not entries and not catalog.search(Query(limit=1, adult=adult))
        return render_template(
            "search.html",
            form=form,
            query=query,
            entries=entries,
            total=total,
            is_capped=total >= query.offset + COUNTED_MATCHES,
            page=page,
            has_more=query.offset + query.limit < total and page < LAST_PAGE,
            unlisted=0 if total or "show" in form else catalog.count(replace(query, states=KEPT_STATES, locked=True)),
            why_empty=gather_status(site).troubles if is_empty else None,
            link=lambda **changes: url_for(".search", **form | {"page": None} | changes),
        )

    @routes.get("/release/<name>")
    def release(name: str) -> str:
        entry, files = _get(catalog, name)
        merges = catalog.merges(entry.id)
        return render_template("release.html", entry=entry, files=files, merges=merges, shown=SHOWN_FILES)

    @routes.get("/release/<name>/nzb")
    def nzb(name: str) -> Response:
        return nzb_response(*_get(catalog, name))

    @routes.post("/nzbs")
    def nzbs() -> Response:
        names = set(request.form.getlist("id"))
        if not 0 < len(names) <= bundle.MOST_RELEASES:
            abort(400, f"Tick from 1 to {bundle.MOST_RELEASES} releases.")
        ids = [_entry(catalog, name).id for name in sorted(names)]  # While a refusal is still possible.
        releases = filter(None, map(catalog.get, dict.fromkeys(ids)))
        headers = {"Content-Disposition": 'attachment; filename="newsreel.zip"'}
        return Response(bundle.zipped(releases), content_type="application/zip", headers=headers)

    @routes.get("/status")
    def status() -> str:
        return render_template("status.html", status=gather_status(site))

    @routes.post("/<any(pause, resume):action>")
    def connections(action: str) -> ResponseReturnValue:
        Shares(site.database).set_paused(action == "pause")
        return redirect(url_for(".status"), 303)

    @routes.get("/connect")
    def connect() -> str:
        return render_template("connect.html", url=request.url_root.rstrip("/"), key=key, web=site.config.web)

    return routes


def _get(catalog: Catalog, name: str) -> tuple[Entry, list[File]]:
    release = parse_id(name)
    return (release is not None and catalog.get(release)) or abort(404, _GONE)


def _entry(catalog: Catalog, name: str) -> Entry:
    release = parse_id(name)
    return (release is not None and catalog.entry(release)) or abort(404, _GONE)
