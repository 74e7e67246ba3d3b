"""The address at which clients see us, which a reverse proxy makes another than ours."""

import re
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_FORMS = {"PROTO": r"https?", "HOST": r"([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?", "PREFIX": r"(/[\w~-][\w.~-]*)+"}


def behind_proxy(app: WSGIApplication, public_url: str) -> WSGIApplication:
    """`public_url`, if there is one, overrules every header. The proxy may or may not strip the prefix."""
    public = urlsplit(public_url)

    def adjusted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        scheme, host, prefix = public[:3] if public_url else (_forwarded(environ, name) for name in _FORMS)
        if scheme:
            environ["wsgi.url_scheme"] = scheme
        if host:
            environ["HTTP_HOST"] = host
        if prefix:
            environ["SCRIPT_NAME"] = prefix
            if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        return app(environ, start_response)

    return adjusted


def _forwarded(environ: WSGIEnvironment, name: str) -> str:
    """Only a peer on a private network is believed, and only its own value: those before it are the client's."""
    value: str = environ.get(f"HTTP_X_FORWARDED_{name}", "").rpartition(",")[2].strip().rstrip("/")
    is_sound = re.fullmatch(_FORMS[name], value, re.ASCII) and not ip_address(environ["REMOTE_ADDR"]).is_global
    return value if is_sound else ""
