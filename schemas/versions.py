"""The version of newsrank's own messages and stored results."""

from typing import Annotated, Final, Literal

from pydantic import AfterValidator, Field

SCHEMA_VERSION: Final = 2

# Each field that version 2 added has a default, so reading version 1 is all the migration that it needs.
SchemaVersion = Annotated[
    Literal[1, 2],
    AfterValidator(lambda _: SCHEMA_VERSION),
    Field(description="Version 1, which newsrank 0.1.0 wrote, lacks the fields that have a default."),
]
