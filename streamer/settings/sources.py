"""How input files and messages are read."""

import io
import re
from typing import Any

from pydantic import Field, field_validator

from schemas.dates import DateOrder
from schemas.fields import read_field_paths
from streamer.settings.base import SettingsGroup

# A column's name may hold a comma.
_BETWEEN_FIELDS = re.compile(r"[,;]\s*(?=\w+\s*=)")


class SourceSettings(SettingsGroup):
    """Input."""

    encoding: str | None = Field(
        None, description="The encoding of input files. Unset: UTF-8, UTF-16 or Windows-1252, as detected."
    )
    date_order: DateOrder | None = Field(
        None, description="How to read a date such as 01/02/2026: `dmy` or `mdy`. Unset: it is refused."
    )
    field: dict[str, str] | None = Field(
        None,
        description="Where files and messages have a field that is not found by itself: "
        "`text=fields.bodyText,source=paper`.",
    )

    @field_validator("field", mode="before")
    @classmethod
    def _read_paths(cls, given: Any) -> dict[str, str] | None:
        """From a variable, from a list of flags, or from a table in the settings file."""
        if isinstance(given, dict):
            return read_field_paths((name, str(path)) for name, path in given.items())
        if not given:
            return None
        texts = given if isinstance(given, list | tuple) else [given]
        pairs = [pair.partition("=") for text in texts for pair in _BETWEEN_FIELDS.split(str(text))]
        if not all(equals for _, equals, _ in pairs):
            raise ValueError("it should be FIELD=PATH, such as text=fields.bodyText")
        return read_field_paths((name, path) for name, _, path in pairs)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=name or "utf-8")
        except LookupError:
            raise ValueError("it should be an encoding's name, such as utf-8 or windows-1252") from None
        return name
