"""Refuses unknown host names. Any web page could otherwise read a server, by pointing its own name at it."""

import ipaddress
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_REFUSAL = "This host name is not allowed. Add it to NEWSRANK_ALLOWED_HOSTS."


class HostCheck:
    """An IP address always passes: it can't be pointed elsewhere, and probes and scrapers ask by it."""

    def __init__(self, app: ASGIApp, *, names: Iterable[str]) -> None:
        self._app = app
        self._patterns = [name.lower() for name in names]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_allowed = self._allows(Headers(scope=scope).get("host", ""))
        await (self._app if is_allowed else PlainTextResponse(_REFUSAL, 400))(scope, receive, send)

    def _allows(self, header: str) -> bool:
        try:
            name = urlsplit(f"//{header}").hostname or ""
            return any(fnmatchcase(name, each) for each in self._patterns) or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
