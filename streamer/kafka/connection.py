"""What every Kafka client is given, and what its failures mean."""

import asyncio
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import errors
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from schemas.errors import NewsrankError
from streamer.kafka.faust_fixes.probe import probe
from streamer.settings.kafka import KafkaSettings
from streamer.tls import accept_plain_authorities

_ERROR_NAMES = re.compile(
    r"\[Err\w+ \d+\] |(KafkaConnection|KafkaTimeout|SaslAuthenticationFailed)(Error)?: "
)


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    """The options that kafka-python and aiokafka have in common."""
    options: dict[str, Any] = {
        "bootstrap_servers": settings.kafka.split(","),
        "client_id": "newsrank",
        "request_timeout_ms": int(settings.kafka_timeout * 1000),
        # So that a new partition is noticed in seconds, not minutes.
        "metadata_max_age_ms": 5000,
        "security_protocol": "SSL" if settings.uses_tls else "PLAINTEXT",
        "ssl_context": _tls_context(settings) if settings.uses_tls else None,
    }
    if settings.kafka_password:
        options |= {
            "security_protocol": f"SASL_{options['security_protocol']}",
            "sasl_mechanism": settings.kafka_sasl_mechanism,
            "sasl_plain_username": settings.kafka_username,
            "sasl_plain_password": settings.kafka_password.get_secret_value(),
        }
    return options


def blocking_client_options(settings: KafkaSettings) -> dict[str, Any]:
    """The options of kafka-python's clients."""
    options = client_options(settings)
    return options | {
        "bootstrap_timeout_ms": options["request_timeout_ms"] // 3,
        "reconnect_backoff_max_ms": 1000,
    }


def past_dead_brokers(settings: KafkaSettings) -> Retrying:
    """For a request to any broker. A dead one stays listed for some seconds, and kafka-python may pick it."""
    return Retrying(
        retry=retry_if_exception_type(errors.KafkaConnectionError),
        stop=stop_after_delay(settings.kafka_timeout),
        wait=wait_fixed(0.2),
        reraise=True,
    )


@contextmanager
def explained(settings: KafkaSettings) -> Iterator[None]:
    """Turns kafka-python's errors into messages."""
    try:
        yield
    except errors.KafkaError as error:
        is_vague = isinstance(error, errors.KafkaTimeoutError | errors.KafkaConnectionError)
        cause = _ERROR_NAMES.sub(
            "", (is_vague and asyncio.run(probe(client_options(settings)))) or str(error)
        )
        hint = " Check NEWSRANK_KAFKA, and the settings for TLS and SASL." if is_vague else ""
        raise NewsrankError(f"Can't use Kafka at {settings.kafka}: {cause.rstrip('.')}.{hint}") from error


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        accept_plain_authorities(context)
        if settings.kafka_cert_file:
            # With no password given, OpenSSL would prompt for an encrypted key's.
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file, password="")
    except ssl.SSLError as error:
        raise NewsrankError(
            "kafka_ca_file, kafka_cert_file and kafka_key_file should be PEM files, "
            f"with the certificate's own key unencrypted: {error}"
        ) from None
    return context
