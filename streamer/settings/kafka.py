"""How Kafka is reached, and how the worker uses it."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, field_validator, model_validator

from streamer.settings.base import ExistingFile
from streamer.settings.prefix import PrefixSettings

_ADDRESS = re.compile(
    r"(?:(?:kafka|plaintext)://)?(?P<host>[\w.-]+|\[[\da-f:]+\])(?::(?P<port>\d{1,5}))?", re.I
)
_IN_CAPITALS = BeforeValidator(lambda value: str(value).upper())


class KafkaSettings(PrefixSettings):
    """Kafka."""

    kafka: str = Field("127.0.0.1:9092", description="The brokers to start from: `host:port,host:port`.")
    kafka_tls: bool | None = Field(
        None,
        description="Whether to use TLS. Unset: yes where a user, an authority or a certificate is given.",
    )
    kafka_ca_file: ExistingFile | None = Field(
        None, description="A PEM file of the authorities to trust, in place of the system's."
    )
    kafka_cert_file: ExistingFile | None = Field(None, description="The client's certificate, in PEM.")
    kafka_key_file: ExistingFile | None = Field(None, description="Its key, unless the same file holds it.")
    kafka_username: str | None = Field(None, description="The user to sign in as, with SASL.")
    kafka_password: SecretStr | None = Field(None, description="That user's password.")
    kafka_sasl_mechanism: Annotated[Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], _IN_CAPITALS] = Field(
        "PLAIN", description="`PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`."
    )
    kafka_timeout: float = Field(30, gt=0, description="Seconds to wait for a broker's answer.")
    kafka_session_timeout: float = Field(
        15, gt=0, description="Seconds of silence after which a worker's partitions go to the others."
    )
    kafka_partitions: int = Field(
        12, ge=1, description="Partitions of a newly created articles topic: the most workers that can rank."
    )
    kafka_replicas: int | None = Field(
        None, ge=1, description="Copies of each newly created topic. Unset: three, or one a broker if fewer."
    )
    index_batch_size: int = Field(500, ge=1, description="The most articles that a worker indexes together.")

    @field_validator("kafka")
    @classmethod
    def _addresses(cls, listed: str) -> str:
        found = [_ADDRESS.fullmatch(address) for address in listed.replace(",", " ").split()]
        valid = [match for match in found if match and int(match["port"] or 0) < 2**16]
        if not found or valid != found:
            raise ValueError("it should be host:port, or several with commas between them")
        return ",".join(f"{match['host']}:{match['port'] or 9092}" for match in valid)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.kafka_username) != bool(self.kafka_password):
            raise ValueError("Give both kafka_username and kafka_password, or neither.")
        if self.kafka_key_file and not self.kafka_cert_file:
            raise ValueError("kafka_key_file needs kafka_cert_file.")
        return self

    @property
    def uses_tls(self) -> bool:
        implied = bool(self.kafka_username or self.kafka_ca_file or self.kafka_cert_file)
        return implied if self.kafka_tls is None else self.kafka_tls
