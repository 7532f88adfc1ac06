"""When a long-running process looks for reference cycles."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def collect_seldom() -> None:
    """Articles are many objects and form no cycles. Searching them would take a fifth of a worker's time,
    and double that of every few pages."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
