"""Cuts a long run of word pieces into windows that an encoder can take."""

from bisect import bisect_right
from collections.abc import Sequence
from math import ceil

from schemas.sentences import Span


def cut_windows(n_pieces: int, *, breaks: Sequence[Sequence[int]], width: int) -> list[Span]:
    """Windows of at most `width` pieces that cover them all once, and are of about one length.

    `breaks` holds sorted places to cut at, the most wanted kind first: sentence starts, then word starts.
    """
    windows, start = [], 0
    while (left := n_pieces - start) > width:
        # Slack above the even share lets a window end at a sentence without leaving a stub for the last.
        limit = start + min(width, left // ceil(left / width) + width // 8)
        latest = (places[found - 1] for places in breaks if (found := bisect_right(places, limit)))
        end = next((place for place in latest if place > start), limit)
        windows.append((start, end))
        start = end
    return [*windows, (start, n_pieces)] if left else windows
