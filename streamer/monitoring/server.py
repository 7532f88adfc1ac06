"""The HTTP server of every long-running command: `/metrics`, `/healthz`, `/readyz` and what others add."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, Literal

import uvicorn
from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field

from schemas.errors import NewsrankError
from streamer.monitoring.health import Health
from streamer.monitoring.hosts import HostCheck
from streamer.settings.service import ServiceSettings

log = logging.getLogger(__name__)


class Status(BaseModel):
    status: Literal["ok", "failing"]
    problems: dict[str, str] = Field(description="What is wrong, by step.")


def create_app(health: Health) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from another site.
    app = FastAPI(title="newsrank", version=version("newsrank"), docs_url=None, redoc_url=None)
    probe: dict[str, Any] = {"tags": ["operations"], "responses": {503: {"model": Status}}}

    @app.get("/metrics", tags=["operations"], response_class=Response)
    def metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz", **probe)
    async def healthz(response: Response) -> Status:
        """Fails when a step has died, or has made no progress while work waits."""
        return _status(health.dead_steps(), response)

    @app.get("/readyz", **probe)
    async def readyz(response: Response) -> Status:
        """Also fails while a step starts, stops, or waits for a server."""
        return _status(health.unready_steps(), response)

    return app


def _status(problems: dict[str, str], response: Response) -> Status:
    response.status_code = 503 if problems else 200
    return Status(status="failing" if problems else "ok", problems=problems)


@contextmanager
def serve(app: FastAPI, settings: ServiceSettings) -> Iterator[str]:
    """Serves from a thread, so that a busy step can't silence it. Yields the server's URL."""
    with _listen(settings.host, settings.port) as listener:
        address, port = listener.getsockname()[:2]
        host = f"[{address}]" if ":" in address else address
        names = ["localhost", settings.host, *(settings.allowed_hosts or "").replace(",", " ").split()]
        if not ipaddress.ip_address(address).is_loopback:
            names.append(socket.gethostname())
        app.add_middleware(HostCheck, names=names)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            loop="asyncio",
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
        thread.start()
        url = f"http://{host}:{port}"
        log.info("Serving on %s", url)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(timeout=2)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise NewsrankError(
            f"Can't listen on {host}:{port}: {cause}. Choose another port with --port (0 takes a free one)."
        ) from None
