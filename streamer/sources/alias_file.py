"""The alias file: a row for each other name of an entity."""

import re
from pathlib import Path

from pipeline.identity import Alias, Aliases
from pipeline.identity.aliases import IGNORE
from pipeline.identity.spelling import bare, is_abbreviation, key_of
from streamer.sources.lists import Row, read_list

_COLUMNS = {
    "name": ("name", "entity", "canonical", "canonicalname", "entityname", "company", "companyname"),
    "alias": ("alias", "aliases", "aka", "synonym", "synonyms"),
    "ticker": ("ticker", "symbol"),
    "type": ("type", "entitytype"),
    "id": ("id", "entityid"),
}
_LONGEST_CELL = 200
_BETWEEN_ALIASES = re.compile("[|;]")


def read_aliases(path: Path) -> Aliases:
    """Raises `NewsrankError` for a row that is wrong or contradicts another."""
    entities: dict[str, Alias] = {}
    owners: dict[tuple[str, bool, str | None], Alias] = {}
    rows = read_list(path, _COLUMNS)
    for row in rows:
        alias = _read_row(row)
        key = key_of(alias.name)
        entities[key] = _merge(entities[key], alias, row) if key in entities else alias
    for row in rows:
        entity = entities[key_of(row.cells["name"])]
        for form in (row.cells["name"], *_others(row)):
            owner = owners.setdefault((key_of(bare(form)), is_abbreviation(form), entity.type), entity)
            if owner is not entity and (owner.id is None or owner.id != entity.id):
                raise row.error(f"{form!r} already stands for {owner.name!r}; give the two different types")
    return Aliases(entities.values())


def _read_row(row: Row) -> Alias:
    name, others = row.cells["name"], _others(row)
    if not key_of(name):
        raise row.error(f"the name is missing; to leave a name out of results, give it the type {IGNORE}")
    if max(map(len, (name, row.cells["id"], *others))) > _LONGEST_CELL:
        raise row.error(f"a name or an id has more than {_LONGEST_CELL} characters")
    return Alias(
        name, others, row.entity_type(IGNORE), row.cells["id"] or None, row.cells["ticker"].upper() or None
    )


def _others(row: Row) -> tuple[str, ...]:
    forms = [*_BETWEEN_ALIASES.split(row.cells["alias"]), row.cells["ticker"].upper()]
    return tuple(form.strip() for form in forms if key_of(form))


def _merge(first: Alias, second: Alias, row: Row) -> Alias:
    for column, one, other in (("type", first.type, second.type), ("id", first.id, second.id)):
        if one and other and one != other:
            raise row.error(f"{first.name!r} has the {column} {other!r} here and {one!r} above")
    return Alias(
        first.name,
        first.others + second.others,
        first.type or second.type,
        first.id or second.id,
        first.ticker or second.ticker,
    )
