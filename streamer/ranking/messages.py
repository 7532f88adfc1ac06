"""Makes articles of messages. It runs in the models' processes, so it imports little."""

import pickle

from schemas.article import Article, DeletionRequest, read_article, read_message
from schemas.dates import DateOrder
from schemas.fields import FieldPaths
from streamer.ranking.calls import Message


def read_article_message(
    message: Message, *, date_order: DateOrder | None = None, fields: FieldPaths | None = None
) -> Article | str:
    """The article, or the id that the message deletes. Raises `UnusableArticleError`."""
    content = read_message(message.value, key=message.key, date_order=date_order, fields=fields)
    return content.id if isinstance(content, DeletionRequest) else content


def read_packed_record(message: Message) -> Article:
    """What this program's own `Packer` made. Raises `UnusableArticleError`."""
    record, date_order, fields = pickle.loads(message.value)
    return read_article(record, date_order=date_order, fields=fields)
