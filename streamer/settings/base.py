"""How every group of settings is read."""

import difflib
import importlib
import logging
import os
import pkgutil
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, FilePath, ValidationError
from pydantic_core import ErrorDetails

from schemas.errors import NewsrankError
from streamer import settings as package
from streamer.settings import CONFIG_VARIABLE, PREFIX

DEFAULT_CONFIG = Path("newsrank.toml")

# Kubernetes sets NEWSRANK_WORKER_SERVICE_HOST and the like for each service named newsrank-something.
_SERVICE_LINK = re.compile(r"_(SERVICE_(HOST|PORT)|PORT)(_|$)")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Placeholder:
    """What stands for a setting's value in the help of its flag."""

    word: str


def from_home(path: Any) -> Any:
    """No shell expands the `~` of a path in the settings file, or in `--data=~/news`."""
    return os.path.expanduser(path) if isinstance(path, str | Path) else path  # noqa: PTH111


UserPath = Annotated[Path, BeforeValidator(from_home)]
ExistingFile = Annotated[FilePath, BeforeValidator(from_home)]


class SettingsGroup(BaseModel):
    """Settings of one area. Names are flat and unique across the groups."""

    model_config = ConfigDict(frozen=True, extra="ignore", hide_input_in_errors=True)

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """This group alone, for a script. A command is given its `Settings`."""
        return Settings(**flags).get(cls)

    @classmethod
    def explain(cls, problem: ErrorDetails, origins: Mapping[str, str]) -> str:
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not problem["loc"]:
            return reason
        name = str(problem["loc"][0])
        is_secret = "Secret" in str(cls.model_fields[name].annotation) or "@" in str(problem["input"])
        if is_secret or problem["type"] == "missing":
            return f"{origins.get(name, name)}: {reason}"
        return f"{origins.get(name, name)} can't be {problem['input']!r}: {reason}"


Group = TypeVar("Group", bound=SettingsGroup)


class Settings:
    """The flags, the variables and the file, read once. A flag that is `None` was not given."""

    def __init__(self, *, config: Path | None = None, **flags: Any) -> None:
        given = {name: value for name, value in flags.items() if value is not None}
        variables = _variables()
        _warn_of_unknown(frozenset(variables))
        path = Path(from_home(config)) if config else _config_path()
        saved = _read_config(path)
        self._values = saved | {name: os.environ[variable] for name, variable in variables.items()} | given
        self._origins = {
            **{name: f"{name} in {path}" for name in saved},
            **variables,
            **{name: f"--{name.replace('_', '-')}" for name in given},
        }
        self.flags = frozenset(given)

    def get(self, group: type[Group]) -> Group:
        try:
            return group(**self._values)
        except ValidationError as error:
            raise NewsrankError(group.explain(error.errors()[0], self._origins)) from None


def all_groups() -> list[type[SettingsGroup]]:
    """The groups of every module in this package."""
    modules = [f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__)]
    for module in modules:
        importlib.import_module(module)
    groups = SettingsGroup.__subclasses__()
    for group in groups:
        groups += group.__subclasses__()
    return [group for group in dict.fromkeys(groups) if group.__module__ in modules]


def _known_names() -> set[str]:
    return {name for group in all_groups() for name in group.model_fields}


def _variables() -> dict[str, str]:
    """The variables that are set, by the name of their setting."""
    return {
        variable[len(PREFIX) :].lower(): variable
        for variable, value in os.environ.items()
        if value and variable.upper().startswith(PREFIX) and variable != CONFIG_VARIABLE
    }


@cache
def _warn_of_unknown(names: frozenset[str]) -> None:
    """Only a warning: other programs share the environment."""
    known = {f"{PREFIX}{name.upper()}" for name in _known_names()}
    for variable in sorted({f"{PREFIX}{name.upper()}" for name in names} - known):
        if not _SERVICE_LINK.search(variable):
            log.warning("%s is not a setting, and is ignored.%s", variable, _suggest(variable, known))


def _config_path() -> Path | None:
    if named := os.environ.get(CONFIG_VARIABLE):
        return Path(from_home(named))
    return DEFAULT_CONFIG if DEFAULT_CONFIG.is_file() else None


def _read_config(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise NewsrankError(f"Can't read the settings file {path}: {error.strerror}") from None
    except ValueError as error:
        raise NewsrankError(f"{path} is not TOML in UTF-8: {error}") from None
    saved = {name.lower().replace("-", "_"): value for name, value in table.items() if value != ""}
    known = _known_names()
    for name in sorted(saved.keys() - known):
        hint = " Settings stand at the top level." if isinstance(saved[name], dict) else _suggest(name, known)
        raise NewsrankError(f"{path}: {name!r} is not a setting.{hint}")
    return saved


def _suggest(name: str, known: set[str]) -> str:
    near = difflib.get_close_matches(name, known, n=1, cutoff=0.8)
    return f" Did you mean {near[0]}?" if near else ""
