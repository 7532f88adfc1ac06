"""The relations that the knowledge can vouch for."""

from pipeline.identity.entries import Identity


def confirms(relation: str, head: Identity, tail: Identity) -> bool:
    """Whether both ends are known, and known to be so related. `relation` is one of `CHECKABLE_RELATIONS`."""
    if not (head.entry and tail.entry):
        return False
    if relation == "part_of":
        return head.entry.owner == tail.entry.name
    if head.entry.country != tail.entry.country:
        return False
    return tail.entry.kind == "country" or (
        tail.entry.kind == "state" and head.entry.region == tail.entry.name
    )
