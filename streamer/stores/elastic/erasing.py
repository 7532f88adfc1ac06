"""Takes what was deleted out of the server's files."""

import logging
import time
from collections.abc import Mapping

from streamer.stores.elastic.bulk import Action, action_on, send
from streamer.stores.elastic.connection import Connection, ServerError

log = logging.getLogger(__name__)

# A document among the deletions, which is there from a deletion until the erasure after it.
_DUE = "erasure-due"
_WITH_WORDS = ("articles", "entities", "alerts")
_LONGEST_MERGE_SECONDS = 6 * 3600
_LEASE_SECONDS, _PAUSE_SECONDS = 120, 2


def ask_for_erasure(aliases: Mapping[str, str]) -> Action:
    now = time.time_ns()
    return action_on(_DUE, aliases["deletions"], _DUE, now, {"revision": now})


def due_since(connection: Connection, aliases: Mapping[str, str]) -> int | None:
    found = connection.fetch(aliases["deletions"], [_DUE], ["revision"])
    return found[0]["revision"] if found else None


def erase(connection: Connection, aliases: Mapping[str, str]) -> bool:
    """A deleted document stays in its segment until that is merged, and in the log until that is flushed."""
    asked = due_since(connection, aliases)
    try:
        if not _rewrite(connection, ",".join(aliases[kind] for kind in _WITH_WORDS)):
            return False
    except ServerError as error:
        if error.type != "api_not_available_exception":
            raise
        log.warning("This server merges its files only by itself. Until then they hold the deleted words.")
    if asked:
        send(connection, [action_on(_DUE, aliases["deletions"], _DUE, asked)])
    return True


def _rewrite(connection: Connection, indices: str) -> bool:
    if not _wait_until_released(connection, indices):
        return False
    # By default the server leaves a segment alone unless a tenth of it is deleted.
    connection.request("PUT", f"/{indices}/_settings", {"index.merge.policy.expunge_deletes_allowed": 0})
    merge = f"/{indices}/_forcemerge?only_expunge_deletes=true"
    for path in (merge, f"/{indices}/_refresh", f"/{indices}/_flush?force=true"):
        connection.request("POST", path, timeout=_LONGEST_MERGE_SECONDS)
    return True


def _wait_until_released(connection: Connection, indices: str) -> bool:
    """A merge keeps what a replica might still need, under leases that the server renews twice a minute."""
    deadline, needed = time.monotonic() + _LEASE_SECONDS, None
    while time.monotonic() < deadline:
        connection.request("POST", f"/{indices}/_flush?force=true")
        answer = connection.request("GET", f"/{indices}/_stats/docs?level=shards")["indices"]
        copies = [
            ((index, number), copy)
            for index, stats in answer.items()
            for number, shard in stats["shards"].items()
            for copy in shard
        ]
        needed = needed or {
            at: copy["seq_no"]["max_seq_no"] for at, copy in copies if copy["routing"]["primary"]
        }
        leases = ((at, lease) for at, copy in copies for lease in copy["retention_leases"]["leases"])
        if all(lease["retaining_seq_no"] > needed.get(at, -1) for at, lease in leases):
            connection.request("POST", f"/{indices}/_flush?force=true")
            return True
        time.sleep(_PAUSE_SECONDS)
    return False
