"""HTTP within limits: on size, on time, on the rate for each host, and on where an address may lead."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from http import HTTPStatus
from importlib.metadata import version

import aiohttp
from yarl import URL

from streamer.settings.feeds import FeedSettings
from streamer.sources.feeds.reach import PrivateAddressError, Proxies, Reach

AGENT = "newsrank"
MAX_REDIRECTS = 5

_REDIRECTS = (301, 302, 303, 307, 308)
_LONGEST_RETRY_AFTER = 24 * 3600
# Some sites send a security policy of 34 kB, and aiohttp allows 8 kB.
_LONGEST_HEADER = 128 * 1024


class FetchError(Exception):
    """`may_pass` says that the same request could succeed later."""

    def __init__(
        self, reason: str, *, may_pass: bool = False, status: int = 0, retry_after: float = 0
    ) -> None:
        super().__init__(reason)
        self.may_pass = may_pass
        self.status = status
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class Response:
    """`url` is the address after redirects, without a user name or password."""

    url: URL
    status: int
    headers: Mapping[str, str]
    body: bytes


def shown(url: URL) -> str:
    """An address for messages, without the parts that may hold a secret."""
    public = url.with_user(None) if url.absolute else url
    return str(public.with_query(None).with_fragment(None)) + ("?…" if url.query_string else "")


class Fetcher:
    def __init__(self, settings: FeedSettings) -> None:
        self._settings = settings
        self._agent = f"{AGENT}/{version('newsrank')}"
        self._next_turn: dict[str | None, float] = {}
        self._proxies = Proxies()

    async def get(
        self,
        url: URL,
        reach: Reach,
        *,
        is_named_by_user: bool = False,
        headers: Mapping[str, str] | None = None,
        permit: Callable[[URL], Awaitable[float]] | None = None,
    ) -> Response:
        """Raises `FetchError`, also for a status of 400 or more.

        `permit` is asked before each request. It raises, or gives the seconds to leave after it.
        """
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise FetchError(f"it leads to {shown(url)[:200]!r}, which is no web address")
            await self._wait_for_turn(url.host, await permit(url) if permit else 0)
            try:
                async with asyncio.timeout(self._settings.fetch_timeout):
                    response = await self._request(
                        url, reach, headers or {}, is_named_by_user=is_named_by_user
                    )
                if response.status not in _REDIRECTS:
                    return response
                url, is_named_by_user = url.join(URL(response.headers.get("Location", ""))), False
            except TimeoutError:
                reason = f"no whole answer within {self._settings.fetch_timeout:g} s"
                raise FetchError(reason, may_pass=True) from None
            except (aiohttp.ClientError, OSError, ValueError) as error:
                raise _explain(error) from None
        raise FetchError(f"more than {MAX_REDIRECTS} redirects")

    async def _wait_for_turn(self, host: str, wanted_gap: float) -> None:
        now = time.monotonic()
        turn = max(now, self._next_turn.get(host, now))
        self._next_turn = {other: due for other, due in self._next_turn.items() if due > now}
        self._next_turn[host] = turn + max(wanted_gap, self._settings.fetch_gap)
        await asyncio.sleep(turn - now)

    async def _request(
        self, url: URL, reach: Reach, headers: Mapping[str, str], *, is_named_by_user: bool
    ) -> Response:
        open_socket = None
        if not (proxy := await self._proxies.choose(url)):
            open_socket = partial(reach.open_socket, url, is_named_by_user=is_named_by_user)
        elif not is_named_by_user:
            await reach.check_name(url)
        # A session for each request: no connection or cookie passes from one feed's reach to another's.
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=open_socket),
            headers={"User-Agent": self._agent},
            max_field_size=_LONGEST_HEADER,
            max_line_size=_LONGEST_HEADER,
        )
        async with session, session.get(url, headers=headers, allow_redirects=False, proxy=proxy) as answer:
            if answer.status >= HTTPStatus.BAD_REQUEST:
                raise FetchError(
                    f"the server answered {answer.status}",
                    may_pass=answer.status in (408, 429) or answer.status >= HTTPStatus.INTERNAL_SERVER_ERROR,
                    status=answer.status,
                    retry_after=_retry_after(answer.headers.get("Retry-After", "")),
                )
            body = bytearray()
            # Counted as it is unpacked, which stops a gzip bomb too.
            async for chunk in answer.content.iter_any():
                body += chunk
                if len(body) > self._settings.fetch_limit:
                    raise FetchError(f"the answer is over the limit of {self._settings.fetch_limit:,} bytes")
            return Response(url.with_user(None), answer.status, answer.headers, bytes(body))


def _explain(error: Exception) -> FetchError:
    if isinstance(error, PrivateAddressError):
        return FetchError(str(error))
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return FetchError(f"the proxy answered {error.status}", may_pass=True)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return FetchError(f"the proxy at {error.host}:{error.port} can't be reached", may_pass=True)
    if isinstance(error, aiohttp.ClientConnectorError):
        is_refusal = "private address" in str(error.os_error)
        return FetchError(str(error.os_error if is_refusal else error), may_pass=not is_refusal)
    # The others' own words quote the address, which may hold a secret.
    return FetchError(f"the answer is broken ({type(error).__name__})", may_pass=True)


def _retry_after(header: str) -> float:
    with suppress(ValueError, OverflowError):
        seconds = (
            int(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
        )
        return min(max(seconds, 0), _LONGEST_RETRY_AFTER)
    return 0
