"""The URLs of feeds, and which addresses are public."""

import base64
import ipaddress
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urljoin

from urllib3.util import parse_url

from protocol.feeds import FeedFault

URL_MAX_CHARS = 8000

_PORTS = {"http": 80, "https": 443}
_GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_IETF_PROTOCOLS = ipaddress.IPv4Network("192.0.0.0/24")  # Older Pythons call most of it global.


class Location(NamedTuple):
    """An http or https URL, normalised."""

    scheme: str
    host: str
    port: int
    target: str
    login: str

    @property
    def authority(self) -> str:
        return self.host if self.port == _PORTS[self.scheme] else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        """Without the login."""
        return f"{self.scheme}://{self.authority}{self.target}"

    def follow(self, link: str) -> "Location":
        try:
            return locate(urljoin(self.url, link.strip()))
        except ValueError:
            raise FeedFault("a link or redirect is not a valid URL") from None

    def authorization_for(self, other: "Location") -> dict[str, str]:
        """This location's login goes only to its own server, and never from https to http."""
        if not self.login or other.authority != self.authority or other.scheme not in (self.scheme, "https"):
            return {}
        user, _, password = self.login.partition(":")
        return {"Authorization": "Basic " + base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()}


def locate(url: str) -> Location:
    try:
        parts = parse_url(url)
    except ValueError:
        raise FeedFault("not a valid URL") from None
    if parts.scheme not in _PORTS or not parts.host:
        raise FeedFault("only http and https URLs are read")
    if len(url) > URL_MAX_CHARS:
        raise FeedFault(f"the URL is longer than {URL_MAX_CHARS:,} characters")
    return Location(parts.scheme, parts.host, parts.port or _PORTS[parts.scheme], parts.request_uri, parts.auth or "")


def is_public(address: str) -> bool:
    """For an address as the resolver gives it. An IPv6 address that carries an IPv4 one is judged by that."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv4Address):
        return ip.is_global and not ip.is_multicast and ip not in _IETF_PROTOCOLS
    carried = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
    return is_public(str(carried)) if carried else ip in _GLOBAL_UNICAST and ip.is_global
