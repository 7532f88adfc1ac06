"""The relations that the knowledge can vouch for."""

from pipeline.identity.entries import Identity
from pipeline.identity.matching import is_in


def confirms(relation: str, head: Identity, tail: Identity) -> bool:
    """Whether both ends are known, and known to be so related. `relation` is one of `CHECKABLE_RELATIONS`."""
    if not (head.entry and tail.entry):
        return False
    if relation == "part_of":
        return head.entry.owner == tail.entry.name
    is_area = tail.entry.kind in ("country", "state")
    return is_area and head.entry.country == tail.entry.country and is_in(head.entry, tail.entry)
