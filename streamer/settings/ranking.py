"""Which model ranks, where, and how much of its result is kept."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator

from streamer.settings.base import Placeholder, SettingsGroup, UserPath, from_home
from streamer.settings.store import DEFAULT_DATA

_NameOrFolder = Annotated[str | None, BeforeValidator(from_home), Placeholder("NAME|FOLDER")]


class RankingSettings(SettingsGroup):
    """Ranking."""

    model: _NameOrFolder = Field(
        None, description="A built-in model's name, or the folder of a trained one. Unset: the default model."
    )
    device: str = Field(
        "auto",
        description="`auto` (the GPUs that work, else the CPU), `cpu`, `cuda` (every GPU) or `cuda:N`.",
    )
    top: Annotated[int | Literal["all"] | None, Placeholder("N|all")] = Field(
        None,
        description="How many entities to list, or `all`. "
        "Unset: every named entity, and the unnamed ones among the top ten.",
    )
    aliases: UserPath | None = Field(None, description="A CSV file of your own merges, tickers and ids.")
    knowledge: UserPath | None = Field(
        None, description="The file of `newsrank knowledge import`. Unset: `knowledge.db` in the data folder."
    )
    adapted: UserPath | None = Field(
        None, description="A classifier from `newsrank adapt`, which then sets `main`."
    )
    threads: Annotated[int | None, Placeholder("N")] = Field(
        None, ge=1, description="How many cores the model may use. Unset: all."
    )
    processes: Annotated[int | None, Placeholder("N")] = Field(
        None,
        ge=1,
        description="How many copies of the model rank side by side. "
        "Unset: more as work waits, up to one a core and as far as memory allows.",
    )
    encoder: _NameOrFolder = Field(
        None, description="For Liu's models, a Hugging Face model's name or folder."
    )
    parser: _NameOrFolder = Field(
        None, description="For Liu's models and `adapted`, a spaCy pipeline's name or folder."
    )

    _data: Path = PrivateAttr(DEFAULT_DATA)

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._data = Path(from_home(str(values.get("data") or DEFAULT_DATA)))

    @property
    def imported(self) -> Path:
        return self.knowledge or self._data / "knowledge.db"

    @field_validator("top", mode="before")
    @classmethod
    def _count_or_all(cls, value: Any) -> Any:
        spelled = str(value).strip().lower()
        if spelled.isdecimal() and int(spelled) > 0:
            return int(spelled)
        if value is None or spelled == "all":
            return value and spelled
        raise ValueError("it should be a whole number above 0, or 'all'")
