"""Takes records to the articles topic."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from schemas.article import Article
from streamer.ids.register import IdRegister
from streamer.kafka.messages import POLLED_HEADER
from streamer.kafka.publisher import Publisher
from streamer.kafka.topics import Outgoing, Topics
from streamer.sources import BadRecord, DeletionRecord, Record
from streamer.stores.base import Store
from streamer.stores.elastic.connection import ServerError
from streamer.stores.errors import StoreError

log = logging.getLogger(__name__)


def send_record(
    record: Record | DeletionRecord, publisher: Publisher, topics: Topics, tally: Counter[str]
) -> str | None:
    """Counts it as `sent`, `deleted` or `failed`, and gives the reason for the last."""
    if isinstance(record, DeletionRecord):
        publisher.send(Outgoing(topics.articles, record.id.encode(), None))
        tally["deleted"] += 1
        return None
    if isinstance(record, BadRecord):
        problem = record.reason
    else:
        article, headers = record.article, [POLLED_HEADER] * record.is_polled
        message = Outgoing(topics.articles, article.id.encode(), article.model_dump_json().encode(), headers)
        if topics.fits(message):
            publisher.send(message, on_confirmed=record.confirm)
            tally["sent"] += 1
            return None
        problem = f"over the {topics.limits[topics.articles]:,} bytes that {topics.articles} takes"
    record.confirm()
    tally["failed"] += 1
    return problem


@contextmanager
def open_register(folder: Path, store: Store | None, *, keep_days: float | None) -> Iterator[IdRegister]:
    """It knows what was published from this folder and, with a store, all that is indexed."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            log.warning("Can't remember the articles' ids in %s: %s", folder, error.strerror)
            folder = Path(stack.enter_context(TemporaryDirectory()))

        def stored(ids: Collection[str]) -> Mapping[str, Article]:
            nonlocal store
            try:
                return store.get(ids) if store else {}
            except StoreError as error:
                # Publishing must go on through an outage, and before the first worker has made the indices.
                if not (isinstance(error, ServerError) and error.code == "missing"):
                    log.warning("The ids are compared only with those published from here: %s", error)
                    store = None
                return {}

        yield IdRegister(folder, stored, keep_days=keep_days)
