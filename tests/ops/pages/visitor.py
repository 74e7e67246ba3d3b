"""The real server, and a visitor who speaks HTTP to it and keeps cookies."""

import re
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from ops.tree import Tree
from ops.web.server import listening

KEY = "open-sesame"
MISCHIEF = "<script>alert(1)</script><img src=x onerror=alert(1)> '&amp; {{7*7}} \u202e"


@contextmanager
def serving(indexer, sections=None, **web):
    site = indexer.site(web={"api_key": KEY} | web, **sections or {})
    with listening(site) as server, Tree(site, ["web"], [server.child]).running():
        yield server.url


class Visitor:
    def __init__(self, url, headers=None):
        self.url, self.headers, self.cookies = url, headers or {}, SimpleCookie()

    def get(self, path, headers=None, **query):
        return self._ask("GET", path + (f"?{urlencode(query)}" if query else ""), None, headers or {})

    def post(self, path, headers=None, **form):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self._ask("POST", path, urlencode(form, doseq=True), kind | (headers or {}))

    def token(self, path="/status"):
        return re.search(r'name="token" value="(\w+)"', self.get(path).text)[1]

    def log_in(self, path="/login", key=KEY):
        return self.post(path, token=self.token(path), apikey=key)

    def _ask(self, method, path, body, headers):
        cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items())
        with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=20)) as connection:
            connection.request(method, path, body, {"Cookie": cookies, "Accept": "text/html"} | self.headers | headers)
            response = connection.getresponse()
            response.body = response.read()
        response.text, response.location = response.body.decode(errors="replace"), response.headers["Location"]
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return response
