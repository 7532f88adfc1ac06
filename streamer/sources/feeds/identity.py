"""Gives each item of a feed an id of its own, though feeds reuse their guids.

An item has its plain id wherever that is free. Where another article has it, in the same document or in the
feed memory, the item gets a longer one. An item that the memory knows keeps the id that it was given.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from streamer.sources.feeds.parsing import FeedItem, digest

# A scheme, or a UUID. An id such as "1234" is unique only on its own site, and perhaps only in its own feed.
_GLOBAL_ID = re.compile(r"[a-zA-Z][\w+.-]*:\S|[0-9a-fA-F-]{32,}$")
# Some feeds number an item's place in them: https://…/story#3.
_PLACE = re.compile(r"#\d\d?$")
# As in live#post-101, and not in story#rss or story#utm_source=rss2.
_POST = re.compile(r"#[^=]*\d[^=]*$")
_TRACKING = re.compile(r"[?&](?:utm|at)_\w+=[^&#]*")


@dataclass(frozen=True, slots=True)
class Marks:
    """Digests of what an item is known by. Each may change while it stays the same article."""

    guid: str
    link: str
    title: str


@dataclass(frozen=True, slots=True)
class RememberedItem:
    """An item that a feed has given under some id. One from a memory of format 1 has no marks."""

    is_same_feed: bool
    edition: str
    marks: Marks | None


def marks_of(item: FeedItem) -> Marks:
    link = _TRACKING.sub("", item.fields["url"] or "")
    title = " ".join(str(item.fields["title"] or item.fields["text"] or "").split())
    return Marks(*(digest(part)[:16] if part else "" for part in (_whole_id(item), link, title)))


def identify(
    items: Sequence[FeedItem], holders: Callable[[str], list[RememberedItem]] = lambda key: []
) -> list[FeedItem]:
    """The items with their ids, in order. `holders` gives those that have had a key."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        groups[_plain_id(item) or item.edition].append(index)
    identified: dict[int, FeedItem] = {}
    taken: set[str] = set()
    for indices in groups.values():
        firsts = _first_listings([items[index] for index in indices])
        rivals = [items[indices[place]] for place in dict.fromkeys(firsts)]
        settled = dict(zip(dict.fromkeys(firsts), _settle(rivals, holders, taken), strict=True))
        for index, first in zip(indices, firsts, strict=True):
            identified[index] = _with_id(items[index], settled[first].fields["id"])
    return [identified[index] for index in range(len(items))]


def _first_listings(group: Sequence[FeedItem]) -> list[int]:
    """For each item, the place of the first that is the same article: two of link, title and text agree."""
    seen: dict[tuple[str, str, str], int] = {}
    firsts = []
    for place, item in enumerate(group):
        marks, text = marks_of(item), digest(item.fields["text"])
        pairs = [("link and title", marks.link, marks.title), ("title and text", marks.title, text)]
        pairs += [("link and text", marks.link, text)] if item.fields["text"] else []
        firsts.append(next((seen[pair] for pair in pairs if pair in seen), place))
        seen |= dict.fromkeys(pairs, firsts[-1])
    return firsts


def _settle(
    rivals: Sequence[FeedItem], holders: Callable[[str], list[RememberedItem]], taken: set[str]
) -> Iterator[FeedItem]:
    """Different articles that have one plain id, each with the id that it is to have."""
    counts = Counter(pair for item in rivals for pair in _named_marks(item))
    for item in rivals:
        telling = {name for name, mark in _named_marks(item) if counts[name, mark] == 1}
        choices = [choice for choice in _choices(item) if choice.key not in taken]
        known = (
            choice
            for choice in reversed(choices)
            if any(
                _is_same(holder, item, telling if len(rivals) > 1 else None) for holder in holders(choice.key)
            )
        )
        free = (
            choice
            for choice in choices
            if choice.fields["id"] in _fitting_ids(item, telling, len(rivals) > 1) and not holders(choice.key)
        )
        chosen = (
            next(known, None) or next(free, None) or _with_id(item, f"{_plain_id(item)}#{item.edition[:12]}")
        )
        taken.add(chosen.key)
        yield chosen


def _named_marks(item: FeedItem) -> list[tuple[str, str]]:
    marks = marks_of(item)
    return [("guid", marks.guid), ("link", marks.link), ("title", marks.title)]


def _is_same(holder: RememberedItem, item: FeedItem, telling: set[str] | None) -> bool:
    """`telling` names the marks that set the item apart from its rivals, if it has any."""
    if holder.edition == item.edition:
        return True
    if holder.marks is None:
        return holder.is_same_feed and telling is None and not _is_post(item)
    marks = marks_of(item)
    equal = {name for name, mark in _named_marks(item) if mark and mark == getattr(holder.marks, name)}
    if telling is not None:
        return not equal.isdisjoint(telling)
    if marks.guid != holder.marks.guid:
        return "title" in equal or ("link" in equal and bool(_PLACE.search(item.guid)))
    return holder.is_same_feed or not _is_local(item) or not equal.isdisjoint({"link", "title"})


def _choices(item: FeedItem) -> list[FeedItem]:
    """The item under each id that it may have, the plainest first."""
    ids = [_plain_id(item) if item.guid else None, *_longer_ids(item).values()]
    return [_with_id(item, item_id) for item_id in dict.fromkeys(ids)]


def _fitting_ids(item: FeedItem, telling: set[str], has_rivals: bool) -> list[str | None]:
    """A new item never takes an id that its rivals could claim as well, since their order changes."""
    names = telling if has_rivals else {"feed", *telling}
    longer = [item_id for name, item_id in _longer_ids(item).items() if name in names]
    return [*longer] if has_rivals or _is_post(item) else [_plain_id(item) if item.guid else None, *longer]


def _longer_ids(item: FeedItem) -> dict[str, str]:
    plain, marks = _plain_id(item), marks_of(item)
    ids = {"guid": _whole_id(item)} if _whole_id(item) != plain else {}
    ids |= {"feed": f"{plain}#{item.feed[:12]}"} if item.feed and _is_local(item) else {}
    return ids | {
        name: f"{plain}#{mark[:12]}" for name, mark in (("link", marks.link), ("title", marks.title)) if mark
    }


def _whole_id(item: FeedItem) -> str:
    """The guid, after its site's name if it needs that, or else the link."""
    return f"{item.site}:{item.guid}" if _is_local(item) else item.guid or item.fields["url"] or ""


def _plain_id(item: FeedItem) -> str:
    """Without a fragment that only the guid has."""
    page, url = item.guid.partition("#")[0], item.fields["url"]
    return (
        page
        if page.startswith("http") and url and "#" not in url and url.startswith(page)
        else _whole_id(item)
    )


def _is_local(item: FeedItem) -> bool:
    return bool(item.guid) and not _GLOBAL_ID.match(item.guid)


def _is_post(item: FeedItem) -> bool:
    return (
        _whole_id(item) != _plain_id(item) and bool(_POST.search(item.guid)) and not _PLACE.search(item.guid)
    )


def _with_id(item: FeedItem, item_id: str | None) -> FeedItem:
    return replace(item, fields=item.fields | {"id": item_id})
