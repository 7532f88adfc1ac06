"""Sends a document, such as the brief, to a watchlist's destination."""

import time
from collections.abc import Iterator, Sequence

from schemas.errors import NewsrankError
from streamer.indexing.delivery.alert_text import defused
from streamer.indexing.delivery.receivers import DeliveryError, Receiver, open_receiver
from streamer.settings.index import IndexSettings


def receiver_for(watchlist: str, settings: IndexSettings) -> Receiver:
    address = settings.destinations.get(watchlist, settings.webhook)
    if address is None:
        raise NewsrankError(
            f"The watchlist {watchlist!r} has no destination: set NEWSRANK_DESTINATIONS or NEWSRANK_WEBHOOK."
        )
    return open_receiver(address.get_secret_value(), f"the destination of {watchlist}")


def send_document(receiver: Receiver, title: str, paragraphs: Sequence[str], page: str) -> None:
    """An e-mail is the HTML `page`. A chat gets the paragraphs, in as many messages as they need."""
    try:
        if receiver.takes_pages:
            return receiver.send_text(title, page)
        for number, message in enumerate(_messages(paragraphs, receiver.longest_message)):
            time.sleep(receiver.interval if number else 0)
            receiver.send_text(title, message)
    except DeliveryError as error:
        raise NewsrankError(f"{title} was not delivered: {error}.") from None


def _messages(paragraphs: Sequence[str], longest: int) -> Iterator[str]:
    message = ""
    for paragraph in map(defused, paragraphs):
        if message and longest and len(message) + len(paragraph) + 2 > longest:
            yield message
            message = ""
        message = f"{message}\n\n{paragraph}".lstrip()
    yield message
