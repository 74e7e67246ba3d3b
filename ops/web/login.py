"""Who may see the pages: whoever has shown the API key. Every form carries a token against cross-site requests."""

import hmac
import re
import secrets
from datetime import timedelta
from urllib.parse import quote, urlencode

from flask import Blueprint, Flask, abort, g, make_response, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

SESSION_DAYS = 30
# The login form's token. It is not signed: with a signature, a stranger could guess at the key offline.
_LOGIN_COOKIE = "newsreel_login"


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def add_login(app: Flask, key: str) -> None:
    app.secret_key = hmac.digest(key.encode(), b"session", "sha256")  # So a new key ends every session.
    app.session_interface = _Sessions()
    app.permanent_session_lifetime = timedelta(SESSION_DAYS)
    app.config.update(SESSION_COOKIE_NAME="newsreel", SESSION_COOKIE_SAMESITE="Lax", SESSION_REFRESH_EACH_REQUEST=False)

    @app.route("/login", methods=["GET", "POST"])
    def login() -> ResponseReturnValue:
        token = request.cookies.get(_LOGIN_COOKIE, "")
        if request.method != "POST":
            return _go_on() if "token" in session else _form(token)
        if not _is_our_form(token):
            return _form(token, "The form has expired, or the browser refused its cookie. Try again.", 403)
        if not _matches(request.form.get("apikey", "").strip(), key):
            return _form(token, "That is not the API key.", 401)
        _begin_session()
        return _go_on()


def guard(routes: Blueprint, key: str) -> None:
    """Every route of the blueprint needs a session."""

    @routes.before_request
    def check() -> ResponseReturnValue | None:
        is_reading = request.method in ("GET", "HEAD")
        if is_reading and _matches(request.args.get("apikey", ""), key):
            _begin_session()
            return redirect(request.script_root + _here(), 303)  # Takes the key out of the address bar.
        if "token" not in session:
            return redirect(url_for("login", next=_here() if is_reading and _here() != "/" else None), 303)
        if not (is_reading or _is_our_form(session["token"])):
            abort(403, "The form has expired, or came from another site. Go back, reload the page and try again.")
        g.token = session["token"]
        return None

    @routes.post("/logout")
    def logout() -> ResponseReturnValue:
        session.clear()
        return redirect(url_for("login"), 303)


def _form(token: str, complaint: str = "", status: int = 200) -> ResponseReturnValue:
    token = token if re.fullmatch("[0-9a-f]{32}", token) else secrets.token_hex(16)
    response = make_response(render_template("login.html", token=token, complaint=complaint), status)
    path = url_for("login")
    response.set_cookie(_LOGIN_COOKIE, token, path=path, secure=request.is_secure, httponly=True, samesite="Lax")
    return response


def _begin_session() -> None:
    session.permanent = True
    session.setdefault("token", secrets.token_hex(16))


def _here() -> str:
    query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "apikey"])
    return quote(request.path) + (f"?{query}" if query else "")


def _go_on() -> ResponseReturnValue:
    """Only ever to a page of ours: browsers read both // and /\\ as the start of another host."""
    target = request.args.get("next", "")
    is_ours = re.fullmatch(r"(/[a-z0-9]+)+(\?[!-~]*)?|/\?[!-~]*", target)
    return redirect(request.script_root + (target if is_ours else "/"), 303)


def _is_our_form(token: str) -> bool:
    # Another port of this host shares our cookies, and counts as the same site.
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return not is_foreign and _matches(request.form.get("token", ""), token)


def _matches(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(), secret.encode())
