"""Reads the messages of the articles topic. It runs in the models' processes, so it imports little."""

from schemas.article import Article, read_message
from streamer.ranking.calls import Message


def read_article_message(message: Message) -> Article | str:
    """The article, or the id that the message deletes. Raises `UnusableArticleError`."""
    return read_message(message.value)
