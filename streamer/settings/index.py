"""Stories, watchlists and alerts."""

import os
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator

from streamer.settings.base import SettingsGroup, UserPath


class IndexSettings(SettingsGroup):
    """Stories and alerts."""

    story_days: float = Field(
        7, gt=0, le=36_500, description="Articles further apart than this many days aren't compared."
    )
    story_capacity: int = Field(
        2_100_000,
        ge=1,
        le=10_000_000,
        description="The most articles that the story window holds. Each takes about 720 bytes.",
    )
    watchlist: tuple[UserPath, ...] = Field(
        (),
        description="Files of names to be alerted about: a list in TOML, or separated by `:` in a variable.",
    )
    webhook: SecretStr | None = Field(
        None, description="Where alerts go unless their list has a destination: a webhook, or an Apprise URL."
    )
    destinations: dict[str, SecretStr] = Field(
        {},
        description="Each list's own destination: a table in TOML, or `NAME=URL NAME=URL` in a variable.",
    )

    @field_validator("watchlist", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        if isinstance(given, str) and not Path(given).exists():
            return [path for path in given.split(os.pathsep) if path]
        return [given] if isinstance(given, str | Path) else given or ()

    @field_validator("destinations", mode="before")
    @classmethod
    def _pairs(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        pairs = [entry.partition("=") for entry in shlex.split(given)]
        if any("://" in name or not address for name, _, address in pairs):
            raise ValueError("each entry should be a watchlist's name, then = and a URL")
        return {name: address for name, _, address in pairs}

    @field_validator("webhook", "destinations")
    @classmethod
    def _addresses(cls, given: SecretStr | dict[str, SecretStr] | None) -> Any:
        for secret in given.values() if isinstance(given, dict) else filter(None, [given]):
            scheme, _, rest = secret.get_secret_value().partition("://")
            if not rest or (scheme.endswith(("http", "https")) and not urlsplit(f"//{rest}").hostname):
                raise ValueError("it should be a URL, such as https://… or mailto://…")
        return given
