"""Text that a terminal shows, and doesn't obey."""

import re

# Control characters start escape sequences, and the direction overrides reorder what follows them.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def plain(text: str) -> str:
    """The same, on one line."""
    return harmless(" ".join(text.split()))
