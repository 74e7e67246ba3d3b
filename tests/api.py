"""The web server in this process, and a client of its API."""

from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode
from xml.etree import ElementTree

from ops.tree import Tree
from ops.web.server import listening

KEY = "open-sesame"


@contextmanager
def serving(indexer, **sections):
    site = indexer.site(web={"api_key": KEY}, **sections)
    with listening(site) as web, Tree(site, ["web"], [web.child]).running():

        def get(path="/api", headers=None, **query):
            connection = HTTPConnection(web.url.removeprefix("http://"), timeout=20)
            connection.request(
                "GET", f"{path}?{urlencode({'apikey': KEY} | query)}", headers={"Connection": "close"} | (headers or {})
            )
            with connection.getresponse() as response:
                response.body = response.read()
            return response

        get.url = web.url
        yield get


def xml(response):
    return ElementTree.fromstring(response.body)


def titles(response):
    return [title.text for title in xml(response).iterfind("channel/item/title")]
