"""Requests to the search server, and what its failures mean."""

import logging
from base64 import b64encode
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from elastic_transport import NodeConfig, TlsError, TransportError, Urllib3HttpNode
from elasticsearch import Elasticsearch
from pydantic_core import to_json

from streamer.settings.store import StoreSettings
from streamer.stores.errors import StoreError, StoreUnavailableError
from streamer.tls import accept_plain_authorities

Json = dict[str, Any]

# It logs each request, and a traceback for each failure that is reported from here in one line.
logging.getLogger("elastic_transport").setLevel(logging.ERROR)


class ServerError(StoreUnavailableError):
    """The server answered a request, or an item of one, with an error."""

    def __init__(self, address: str, status: int, error: object) -> None:
        details = error if isinstance(error, dict) else {}
        self.status = status
        self.type: str = details.get("type", "")
        self.cause = f"{self.type}: {details.get('reason')}"[:500] if self.type else "no reason given"
        code, meaning = _meaning(status, self.type)
        super().__init__(code, f"Elasticsearch at {address} {meaning} (HTTP {status}, {self.cause})")


class _Node(Urllib3HttpNode):
    """The client would add the public authorities to a TLS context that it is given, so its own is used."""

    def __init__(self, config: NodeConfig) -> None:
        super().__init__(config)
        if context := self.pool.conn_kw.get("ssl_context"):
            accept_plain_authorities(context)


class Connection:
    """Uses the client's transport with plain JSON headers, which OpenSearch also accepts."""

    def __init__(self, settings: StoreSettings) -> None:
        if not settings.elasticsearch:
            raise StoreError("set NEWSRANK_ELASTICSEARCH to the server's URL, such as http://localhost:9200")
        urls = [_with_port(url.strip()) for url in settings.elasticsearch.split(",")]
        self.address = ", ".join(urlsplit(url).netloc.rpartition("@")[2] for url in urls)
        self._headers = {"accept": "application/json", **_authorization(settings)}
        self._timeout = settings.elasticsearch_timeout
        self._other_nodes = len(urls) - 1
        ca_file = settings.elasticsearch_ca_file
        tls: Json = {"ca_certs": str(ca_file)} if ca_file else {}
        try:
            self._client = Elasticsearch(urls, node_class=_Node, **tls)
        except (ValueError, OSError) as error:
            raise StoreError(f"can't connect to Elasticsearch at {self.address}: {error}") from error

    def request(
        self, method: str, path: str, body: Json | bytes | None = None, *, timeout: float = 0
    ) -> Json:
        """The server's answer. A body of bytes is JSON Lines."""
        content_type = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        try:
            meta, answer = self._client.transport.perform_request(
                method,
                path,
                body=body,
                headers={**self._headers, "content-type": content_type},
                request_timeout=timeout or self._timeout,
                max_retries=self._other_nodes,
                retry_on_status=(),
            )
        except TransportError as error:
            problem = "no TLS connection to" if isinstance(error, TlsError) else "no answer from"
            cause = error.errors[0] if error.errors else error.message
            reason = f"{problem} Elasticsearch at {self.address}: {cause}"
            raise StoreUnavailableError("unreachable", reason) from error
        if meta.status >= 300:
            raise ServerError(self.address, meta.status, isinstance(answer, dict) and answer.get("error"))
        if not isinstance(answer, dict):
            raise StoreUnavailableError("failed", f"the server at {self.address} is not Elasticsearch")
        return answer

    def search(self, index: str, body: Json) -> Json:
        return self.request("POST", f"/{index}/_search?allow_partial_search_results=false", body)

    def search_each(self, index: str, bodies: Iterable[Json]) -> list[Json]:
        """Several searches in one request."""
        head = to_json({"allow_partial_search_results": False})
        lines = b"".join(b"%b\n%b\n" % (head, to_json(body)) for body in bodies)
        answers = self.request("POST", f"/{index}/_msearch", lines)["responses"] if lines else []
        for answer in answers:
            if "error" in answer:
                raise ServerError(self.address, answer["status"], answer["error"])
        return answers

    def fetch(self, index: str, keys: Iterable[str], fields: list[str] | None = None) -> list[Json]:
        """The documents that exist, written however recently."""
        wanted = list(keys)
        if not wanted:
            return []
        path = f"/{index}/_mget?_source={','.join(fields or ['true'])}"
        documents = self.request("POST", path, {"ids": wanted})["docs"]
        for document in documents:
            if "error" in document:
                raise ServerError(self.address, 503, document["error"])
        return [document["_source"] for document in documents if document["found"]]

    def close(self) -> None:
        self._client.close()


def _with_port(url: str) -> str:
    """The client insists on a port."""
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
        if parts.hostname and parts.scheme in ("http", "https"):
            return url if parts.port else parts._replace(netloc=f"{parts.netloc}:{port}").geturl()
    except (ValueError, KeyError):
        pass
    # The value isn't shown, since it may hold a password.
    raise StoreError("NEWSRANK_ELASTICSEARCH must be a URL such as http://localhost:9200")


def _authorization(settings: StoreSettings) -> dict[str, str]:
    user, password = settings.elasticsearch_username, settings.elasticsearch_password
    if settings.elasticsearch_api_key:
        if user or password:
            raise StoreError("give Elasticsearch either an API key or a user and password, not both")
        return {"authorization": f"ApiKey {settings.elasticsearch_api_key.get_secret_value().strip()}"}
    if user and password:
        pair = f"{user}:{password.get_secret_value()}"
        return {"authorization": f"Basic {b64encode(pair.encode()).decode()}"}
    if user or password:
        raise StoreError("NEWSRANK_ELASTICSEARCH_USERNAME and NEWSRANK_ELASTICSEARCH_PASSWORD go together")
    return {}


def _meaning(status: int, error_type: str) -> tuple[str, str]:
    if error_type == "cluster_block_exception" and status != 503:
        return "read_only", "is read-only"
    if error_type == "index_not_found_exception":
        return "missing", "lacks an index, which `newsrank reindex` builds again"
    if status == 413:
        return "failed", "or a proxy before it takes no request of this size"
    if status == 429:
        return "overloaded", "is overloaded"
    if status in (401, 403):
        return "denied", "denied access: check the user and password, or the API key"
    return "failed", "failed"
