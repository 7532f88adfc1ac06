"""Entities that were merged on the page. The store keeps them, and they act as aliases."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pipeline.identity import Alias, Aliases, Knowledge
from streamer.knowledge.imported import Imported
from streamer.stores.keys import key_of
from streamer.stores.notes import Notes

NOTES = "knowledge"
MERGES = "merges"
VERSION_MARK = "+merges."


class Merge(NamedTuple):
    """The entity `id`, called `name`, is the one that is described by the rest."""

    id: str
    name: str
    into_id: str
    into_name: str
    into_type: str


class MergedAliases(Aliases):
    """`own` has those of the user's file. Only they are copied, so that a merge can be undone."""

    def __init__(self, own: Aliases, merges: Sequence[Merge]) -> None:
        self.own = own
        super().__init__(_with_merges(own, merges))


class MergedKnowledge(Knowledge):
    """Its version extends that of a rank worker, which reads no store and so knows no merges."""

    def __init__(self, aliases: Aliases, imported: Imported | None, merges: Sequence[Merge]) -> None:
        super().__init__(MergedAliases(aliases, merges), imported)
        self._unmerged, self._merges = Knowledge(aliases, imported), merges

    @cached_property
    def version(self) -> str:
        return f"{self._unmerged.version}{VERSION_MARK}{key_of(json.dumps(self._merges))[:8]}"


def stored_merges(notes: Notes) -> list[Merge]:
    return _read(notes.get(NOTES, MERGES).content)


def add_merge(notes: Notes, merge: Merge) -> None:
    """It replaces an earlier merge of either entity, so merges never go round in a circle."""
    _edit(notes, lambda old: [*(each for each in old if each.id not in (merge.id, merge.into_id)), merge])


def undo_merge(notes: Notes, entity_id: str) -> None:
    _edit(notes, lambda old: [each for each in old if each.id != entity_id])


def _edit(notes: Notes, change: Callable[[list[Merge]], list[Merge]]) -> None:
    notes.edit(NOTES, MERGES, lambda content: json.dumps(change(_read(content))))


def _read(content: str) -> list[Merge]:
    return [Merge(*cells) for cells in json.loads(content or "[]")]


def _with_merges(own: Aliases, merges: Sequence[Merge]) -> Iterable[Alias]:
    """An alias of the file for either entity becomes part of the merged one."""
    by_id, merged, absorbed = {merge.id: merge for merge in merges}, dict[str, Alias](), set()
    for merge in merges:
        last = merge
        while last.into_id in by_id:
            last = by_id[last.into_id]
        alias = merged.get(last.into_id) or Alias(last.into_name, (), last.into_type, last.into_id)
        theirs = [*own.named(last.into_name, last.into_type)[:1], *own.named(merge.name, None)[:1]]
        names = [*alias.others, merge.name, *(name for each in theirs for name in (each.name, *each.others))]
        ticker = next((each.ticker for each in (alias, *theirs) if each.ticker), None)
        merged[last.into_id] = replace(alias, others=tuple(dict.fromkeys(names)), ticker=ticker)
        absorbed.update(theirs)
    return [*merged.values(), *(alias for alias in own if alias not in absorbed)]
