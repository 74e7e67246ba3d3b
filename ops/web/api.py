"""The Newznab API."""

import hmac
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, request

from ops.site import Site
from protocol import newznab
from protocol.entry import Entry, format_id, parse_id
from protocol.newznab import ApiError
from protocol.nzb import file_name, write_nzb
from protocol.release import File
from storage.catalog import Catalog, Query
from storage.shares import Shares


def api_routes(site: Site, key: str) -> Blueprint:
    routes, catalog = Blueprint("api", __name__), Catalog(site.database)

    @routes.get("/api", strict_slashes=False)
    def api() -> Response:
        function = request.args.get("t", "")
        if function == "caps":
            return _xml(newznab.caps())
        if not hmac.compare_digest(request.args.get("apikey", "").encode(), key.encode()):
            raise ApiError(100, "Incorrect user credentials", 401)
        if function == "search":
            return _search(catalog, key)
        if function == "get":
            return _get(catalog)
        if function in ("pause", "resume"):
            Shares(site.database).set_paused(function == "pause")
            return _xml(newznab.connections(function == "pause"))
        raise ApiError(203, "Function not available") if function else ApiError(200, "Missing parameter (t)")

    @routes.errorhandler(ApiError)
    def api_error(error: ApiError) -> Response:
        # Search clients read an error only under 200, and downloaders would take that for a broken NZB.
        return _xml(newznab.error(error), error.status if request.args.get("t") == "get" else 200)

    return routes


def _search(catalog: Catalog, key: str) -> Response:
    limit = min(_number("limit", newznab.PAGE_ITEMS), newznab.PAGE_ITEMS)
    query = Query(request.args.get("q", "")[:1000], limit=limit, offset=_number("offset", 0))
    entries, total = [], 0
    if newznab.covers(request.args.get("cat", "")):
        entries, total = catalog.search(query), catalog.count(query)

    def nzb_url(release: int) -> str:
        return f"{request.base_url}?{urlencode({'t': 'get', 'id': format_id(release), 'apikey': key})}"

    return _xml(newznab.feed(entries, query.offset, total, request.url_root, nzb_url))


def _get(catalog: Catalog) -> Response:
    release = parse_id(request.args.get("id", ""))
    found = None if release is None else catalog.get(release)
    if not found:
        raise ApiError(300, "No such item", 404)
    return nzb_response(*found)


def nzb_response(entry: Entry, files: Sequence[File]) -> Response:
    """Streamed, with the headers that downloaders read."""
    name = file_name(entry.label)
    plain = re.sub(r"[^ -~]|[;%]", "_", name)
    disposition = f'attachment; filename="{plain}"' + (f"; filename*=UTF-8''{quote(name)}" if plain != name else "")
    document = write_nzb(entry.label, entry.known_password, files)
    headers = {"Content-Disposition": disposition, "Vary": "Accept-Encoding"}
    if request.accept_encodings["gzip"]:
        document, headers["Content-Encoding"] = _gzipped(document), "gzip"
    return Response(document, content_type="application/x-nzb", headers=headers)


def _gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(1, wbits=31)
    yield from filter(None, map(packer.compress, chunks))
    yield packer.flush()


def _number(name: str, default: int) -> int:
    text = request.args.get(name) or str(default)
    if not re.fullmatch("[0-9]{1,9}", text):
        raise ApiError(201, f"Incorrect parameter ({name})")
    return int(text)


def _xml(document: bytes, status: int = 200) -> Response:
    return Response(document, status, content_type="application/xml; charset=utf-8")
