"""Where a feed's links and redirects may lead, and whether a request goes through a proxy."""

import asyncio
import ipaddress
import socket
from typing import Any
from urllib.request import getproxies_environment, proxy_bypass

from yarl import URL

from schemas.errors import NewsrankError

_WEB_PORTS = (80, 443)
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_PRIVATE_ENDINGS = (
    ".localhost",
    ".local",
    ".localdomain",
    ".internal",
    ".intranet",
    ".lan",
    ".corp",
    ".home",
    ".arpa",
)
# Behind a proxy, the local resolver often knows no outside name, and may be slow to say so.
_LOOKUP_SECONDS = 3


class PrivateAddressError(OSError):
    """An `OSError`, so that the host's other addresses are still tried."""

    def __init__(self, address: str) -> None:
        super().__init__(f"{address} is a private address, and not the feed's own server")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_site_local = isinstance(ip, ipaddress.IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


async def look_up(host: str) -> list[str]:
    """The host's addresses, as far as this machine can tell."""
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS):
            found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(address) for *_, (address, *_) in found]


async def _is_private(url: URL) -> bool:
    name = (url.raw_host or "").rstrip(".")
    if name.endswith(_PRIVATE_ENDINGS) or not ("." in name or ":" in name):
        return True
    return not all(map(is_public, await look_up(name)))


class Reach:
    """Where one feed may lead: to public addresses, and to the server that the user named."""

    def __init__(self, feed: URL) -> None:
        self._feed = feed
        self._home: set[str] = set()

    def open_socket(self, url: URL, info: Any, *, is_named_by_user: bool) -> socket.socket:
        """Checks the socket's own address, so no spelling of a host and no change in DNS gets past it."""
        family, kind, protocol, _, (address, *_) = info
        if is_named_by_user:
            self._home.add(address)
        elif not is_public(address) and not (address in self._home and self._is_same_server(url)):
            raise PrivateAddressError(address)
        return socket.socket(family, kind, protocol)

    async def check_name(self, url: URL) -> None:
        """A proxy opens the socket itself, so only the name and its addresses here can be checked."""
        if not self._is_same_server(url) and await _is_private(url):
            raise PrivateAddressError(str(url.host))

    def _is_same_server(self, url: URL) -> bool:
        # Another port is another program: a feed relay on this machine must not lead to the search server.
        ports = _WEB_PORTS if self._feed.port in _WEB_PORTS else (self._feed.port,)
        return url.host == self._feed.host and url.port in ports


class Proxies:
    """From HTTPS_PROXY, HTTP_PROXY and NO_PROXY. aiohttp's own reading would also send ~/.netrc's logins."""

    def __init__(self) -> None:
        variables = getproxies_environment()
        self._proxies: dict[str, URL] = {
            scheme: _read_proxy(scheme, variables[scheme])
            for scheme in ("http", "https")
            if scheme in variables
        }

    async def choose(self, url: URL) -> URL | None:
        if not self._proxies or proxy_bypass(f"{url.host}:{url.port}"):
            return None
        if url.scheme in self._proxies or url.scheme == "https":
            return self._proxies.get(url.scheme)
        # Where only HTTPS_PROXY is set, it is still the one way out.
        return None if await _is_private(url) else self._proxies["https"]


def _read_proxy(scheme: str, address: str) -> URL:
    try:
        url = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise NewsrankError(
            f"{scheme.upper()}_PROXY should be http://host:port; feeds go through no other kind"
        )
    return url
