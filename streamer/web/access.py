"""Who may read the page, and who may change things through it."""

import ipaddress
import secrets
from base64 import b64decode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Self

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse

from streamer.settings.service import ServiceSettings

# They hold no news, and probes and scrapers have no password.
_OPEN_PATHS = ("/healthz", "/readyz", "/metrics")
READ_ONLY = (
    "This page can be reached from other machines, so it only reads. Set NEWSRANK_PAGE_PASSWORD to edit."
)


@dataclass(frozen=True)
class Access:
    password: str | None = field(default=None, repr=False)
    may_write: bool = False

    @classmethod
    def of(cls, settings: ServiceSettings) -> Self:
        """Allowed host names mean that a proxy brings others to loopback."""
        password = settings.page_password and settings.page_password.get_secret_value()
        is_safe = bool(password) or (_is_loopback(settings.host) and not settings.allowed_hosts)
        return cls(password or None, is_safe if settings.page_writes is None else settings.page_writes)

    async def ask_for_password(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if self._admits(request.headers.get("authorization", "")) or request.scope["path"] in _OPEN_PATHS:
            return await answer(request)
        challenge = {"WWW-Authenticate": 'Basic realm="newsrank", charset="UTF-8"'}
        problem = {"error": "Give the page's password, with any user name."}
        return JSONResponse(problem, HTTPStatus.UNAUTHORIZED, challenge)

    def check_write(self, request: Request) -> None:
        """Any site can make a browser post a form here, but none can forge these two headers."""
        if not self.may_write:
            raise HTTPException(HTTPStatus.FORBIDDEN, READ_ONLY)
        headers = request.headers
        if "sec-fetch-site" in headers:
            is_own = headers["sec-fetch-site"] == "same-origin"
        else:  # Browsers send that one only over TLS or to loopback.
            is_own = headers.get("origin") in {
                f"{each}://{headers.get('host')}" for each in ("http", "https")
            }
        if not is_own:
            raise HTTPException(HTTPStatus.FORBIDDEN, "Changes are taken only from this page's own forms.")

    def _admits(self, authorization: str) -> bool:
        if not self.password:
            return True
        scheme, _, encoded = authorization.partition(" ")
        try:
            given = b64decode(encoded).partition(b":")[2]
        except ValueError:
            return False
        return scheme.lower() == "basic" and secrets.compare_digest(given, self.password.encode())


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
