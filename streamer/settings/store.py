"""Where results are kept."""

from pathlib import Path

from pydantic import Field, SecretStr

from streamer.settings.base import ExistingFile, UserPath
from streamer.settings.prefix import PrefixSettings

DEFAULT_DATA = Path("newsrank-data")


class StoreSettings(PrefixSettings):
    """The stores."""

    data: UserPath = Field(
        DEFAULT_DATA, description="The data folder, where `newsrank run` keeps everything."
    )
    keep_days: float | None = Field(
        None,
        gt=0,
        le=36_500,
        description="Articles older than this many days are deleted. By default all is kept.",
    )
    elasticsearch: str | None = Field(
        None,
        repr=False,  # An address may hold a password.
        description="The URL of Elasticsearch or OpenSearch, or of several nodes with commas between them.",
    )
    elasticsearch_username: str | None = Field(None, description="The user to sign in as.")
    elasticsearch_password: SecretStr | None = Field(None, description="That user's password.")
    elasticsearch_api_key: SecretStr | None = Field(
        None, description="An API key in its encoded form, in place of a user and password."
    )
    elasticsearch_ca_file: ExistingFile | None = Field(
        None, description="A PEM file of the authorities to trust, in place of the public ones."
    )
    elasticsearch_timeout: float = Field(30, gt=0, description="Seconds to wait for the server's answer.")
    elasticsearch_shards: int = Field(1, ge=1, description="Primary shards of each newly created index.")
