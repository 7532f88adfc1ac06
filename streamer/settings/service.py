"""What the long-running commands share: their port, logs, batches and deadlines."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr

from streamer.settings.base import SettingsGroup

_ANY_CASE = BeforeValidator(lambda value: str(value).lower())


class ServiceSettings(SettingsGroup):
    """Services."""

    host: str = Field("127.0.0.1", description="The address to serve HTTP on.")
    allowed_hosts: str | None = Field(
        None,
        description="Names that HTTP is answered to, between commas, beside `localhost`, IP addresses and, "
        "off loopback, the machine's own name. `*` stands for anything.",
    )
    page_password: SecretStr | None = Field(
        None, description="Guards the whole page and API, with any user name. Send it only over TLS."
    )
    page_writes: bool | None = Field(
        None,
        description="Whether the page may change watchlists. Unset: yes with a password, or on loopback with "
        "no `allowed_hosts`.",
    )
    port: int = Field(8000, ge=0, le=65535, description="The port to serve HTTP on. 0 takes a free one.")
    log_format: Annotated[Literal["text", "json"], _ANY_CASE] = Field("text", description="`text` or `json`.")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _ANY_CASE] = Field(
        "info", description="`debug`, `info`, `warning` or `error`. `debug` adds the client libraries' logs."
    )
    batch_size: int = Field(32, ge=1, description="The most articles that one model ranks together.")
    batch_wait: float = Field(
        0.05, gt=0, description="The most seconds that `rank` and `run` wait for a batch to fill."
    )
    model_timeout: float = Field(
        120, gt=0, description="Seconds after which a call to the model counts as hung, and it is restarted."
    )
    stall_timeout: float = Field(
        300, gt=0, description="Seconds without progress, while work waits, after which `/healthz` fails."
    )
    shutdown_timeout: float = Field(
        20, gt=0, description="Seconds that a batch may take to finish after SIGTERM, before it is given up."
    )
