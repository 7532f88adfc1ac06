"""Ids made from natural keys, so that a replay overwrites."""

import hashlib
from json.encoder import encode_basestring_ascii


def key_of(*parts: str) -> str:
    as_json = f"[{', '.join(map(encode_basestring_ascii, parts))}]"  # In a fifth of the time of `json.dumps`.
    return hashlib.blake2b(as_json.encode(), digest_size=12).hexdigest()
