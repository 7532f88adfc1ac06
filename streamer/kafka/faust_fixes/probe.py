"""Asks the brokers why they can't be used."""

import asyncio
from typing import Any

from aiokafka.conn import create_conn
from aiokafka.errors import KafkaError

_PROBE_SECONDS = 5


async def probe(options: dict[str, Any]) -> str | None:
    """Why no broker can be used, if none can. kafka-python doesn't say: it raises a bare timeout, and drops
    a refusal that arrives together with the broker's hang-up."""
    addresses = options.pop("bootstrap_servers")
    del options["metadata_max_age_ms"]  # A client's, which a bare connection doesn't take.
    causes = await asyncio.gather(*(_why_unusable(address, options) for address in addresses))
    return None if None in causes else "; ".join(dict.fromkeys(filter(None, causes)))


async def _why_unusable(address: str, options: dict[str, Any]) -> str | None:
    host, _, port = address.rpartition(":")
    try:
        async with asyncio.timeout(_PROBE_SECONDS):
            (await create_conn(host.strip("[]"), int(port), **options)).close()
    except ConnectionRefusedError:
        return "connection refused"
    except (OSError, KafkaError) as error:
        return str(error) or "no answer"
    return None
