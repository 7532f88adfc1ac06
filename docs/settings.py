"""The settings reference. `make generate` writes it to settings.md."""

import inspect
from pathlib import Path

from pydantic.fields import FieldInfo

from streamer.settings import PREFIX
from streamer.settings.base import SettingsGroup, all_groups

FILE = Path(__file__).with_suffix(".md")

_INTRODUCTION = """\
<!-- Written by `make generate` from streamer/settings/. Edit the descriptions there. -->

# Settings

A flag wins over a variable, and a variable over the settings file. An empty variable counts as unset.
`newsrank COMMAND --help` lists the settings that are also flags.

| Where | Spelled |
|---|---|
| Flag | `--date-order dmy` |
| Variable | `NEWSRANK_DATE_ORDER=dmy` |
| File | `date_order = "dmy"`, at the top level |

The file is TOML: the one that `--config` or `NEWSRANK_CONFIG` names, else `newsrank.toml` in the working
folder. An unknown name is an error in the file, and a warning among the variables.
"""


def render() -> str:
    groups = sorted(all_groups(), key=_title)
    return "\n".join([_INTRODUCTION, *map(_section, groups)])


def _title(group: type[SettingsGroup]) -> str:
    return str(group.__doc__).removesuffix(".")


def _section(group: type[SettingsGroup]) -> str:
    """An inherited setting stands with the group that defines it."""
    rows = [
        f"| `{PREFIX}{name.upper()}` | {_default(field)} | {field.description} |\n"
        for name, field in group.model_fields.items()
        if name in inspect.get_annotations(group)
    ]
    return f"## {_title(group)}\n\n| Variable | Default | Meaning |\n|---|---|---|\n{''.join(rows)}"


def _default(field: FieldInfo) -> str:
    value = field.default
    if value in (None, (), {}):
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


if __name__ == "__main__":
    FILE.write_text(render())
