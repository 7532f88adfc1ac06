"""When a long-running process looks for reference cycles."""

import gc


def collect_seldom(objects_between: int = 200_000) -> None:
    """Articles are many objects and form no cycles. Searching them would take a fifth of a worker's time,
    and double that of every few pages."""
    gc.freeze()
    gc.set_threshold(objects_between)
