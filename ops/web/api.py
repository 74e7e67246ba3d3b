"""The Newznab API."""

import hmac
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, request
from isal import isal_zlib

from ops.site import Site
from ops.web.searches import FUNCTIONS, read_parameters, read_search
from protocol import newznab
from protocol.entry import Entry, format_id, parse_id
from protocol.newznab import ApiError, Links
from protocol.nzb import file_name, write_nzb
from protocol.release import File
from storage.catalog import COUNTED_MATCHES, MOST_OFFSET, Catalog, Query
from storage.shares import Shares
from supervision.actor import offload

T = TypeVar("T")

BLOCK_BYTES = 1 << 18  # Of an NZB, as it is sent.

_XML = "application/xml; charset=utf-8"


def api_routes(site: Site, key: str) -> Blueprint:
    routes, catalog, adult = Blueprint("api", __name__), Catalog(site.database), site.config.catalog.adult

    @routes.get("/api", strict_slashes=False)
    def api() -> Response:
        function = _function()
        if function == "caps":
            return _cacheable(newznab.caps(adult))
        if not hmac.compare_digest(_parameters().get("apikey", "").encode(), key.encode()):
            raise ApiError(100, "Incorrect user credentials", 401)
        match function:
            case _ if function in FUNCTIONS:
                return _search(catalog, read_search(function, _parameters(), adult), key)
            case "get":
                return nzb_response(*_found(catalog.get(_release())))
            case "details":
                return _cacheable(newznab.feed([_found(catalog.entry(_release()))], 0, 1, _links(key)))
            case "getnfo":
                return _nfo(_found(catalog.entry(_release())), key)
            case "pause" | "resume":
                Shares(site.database).set_paused(function == "pause")
                return Response(newznab.connections(function == "pause"), content_type=_XML)
            case "":
                raise ApiError(200, "Missing parameter (t)")
            case _:
                raise ApiError(203, "Function not available")

    @routes.errorhandler(ApiError)
    def api_error(error: ApiError) -> Response:
        # Search clients read an error only under 200, and downloaders would take that for a broken NZB.
        return Response(newznab.error(error), error.status if _function() == "get" else 200, content_type=_XML)

    return routes


def nzb_response(entry: Entry, files: Sequence[File]) -> Response:
    """Streamed, with the headers that downloaders read."""
    name = file_name(entry.label)
    plain = re.sub(r"[^ -~]|[;%]", "_", name)
    headers = {
        "Content-Disposition": f'attachment; filename="{plain}"',
        "X-DNZB-Category": newznab.category_path(entry.category),
        "X-DNZB-Details": _page_url() + format_id(entry.id),
        "Vary": "Accept-Encoding",
    }
    if plain == name:
        headers["X-DNZB-Name"] = name.removesuffix(".nzb")
    else:  # SABnzbd would prefer the other header, which has no way to carry this name.
        headers["Content-Disposition"] += f"; filename*=UTF-8''{quote(name)}"
    blocks = _in_blocks(write_nzb(entry.label, entry.known_password, files))
    if request.accept_encodings["gzip"]:
        blocks, headers["Content-Encoding"] = _gzipped(blocks), "gzip"
    return Response(blocks, content_type="application/x-nzb", headers=headers)


def _in_blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for chunk in chunks:
        block += chunk
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _gzipped(blocks: Iterable[bytes]) -> Iterator[bytes]:
    packer = isal_zlib.compressobj(1, wbits=16 + isal_zlib.MAX_WBITS)
    for block in blocks:
        yield offload(packer.compress, block)
    yield packer.flush()


def _search(catalog: Catalog, query: Query | None, key: str) -> Response:
    if query is None:
        return _cacheable(newznab.feed([], 0, 0, _links(key)))
    # Clients use the total only to see whether there is a next page.
    entries, total = catalog.page(query, 2 * newznab.PAGE_ITEMS if catalog.is_large() else COUNTED_MATCHES)
    offsets = {"self": query.offset, "first": 0}
    if query.offset:
        offsets["previous"] = max(query.offset - query.limit, 0)
    if query.offset + query.limit < min(total, MOST_OFFSET):
        offsets["next"] = query.offset + query.limit
    return _cacheable(newznab.feed(entries, query.offset, total, _links(key, **offsets), as_news=query.feed))


def _nfo(entry: Entry, key: str) -> Response:
    text = _found(entry.findings.nfo if entry.findings else None)
    if _parameters().get("raw") == "1":
        return _cacheable(text.encode(), "text/plain; charset=utf-8")
    return _cacheable(newznab.feed([entry], 0, 1, _links(key), description=text))


def _links(key: str, **offsets: int) -> Links:
    asked, api = _parameters(), f"{request.url_root}api"
    paging = {relation: f"{api}?{urlencode(asked | {'offset': offset})}" for relation, offset in offsets.items()}
    credentials = urlencode({"apikey": key})
    return Links(request.url_root, lambda guid: f"{api}?t=get&id={guid}&{credentials}", _page_url(), paging)


def _page_url() -> str:
    return f"{request.url_root}release/"


def _parameters() -> dict[str, str]:
    return read_parameters(request.args.items(multi=True))


def _function() -> str:
    return _parameters().get("t", "").lower()


def _release() -> int:
    text = _parameters().get("id") or _parameters().get("guid")
    if not text:
        raise ApiError(200, "Missing parameter (id)")
    return _found(parse_id(text))


def _found(item: T | None) -> T:
    if not item:
        raise ApiError(300, "No such item", 404)
    return item


def _cacheable(document: bytes, content_type: str = _XML) -> Response:
    """No Last-Modified: a page also changes when a release leaves it, which no time records."""
    headers = {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    response = Response(document, content_type=content_type, headers=headers)
    response.add_etag()
    response.make_conditional(request)
    return response
