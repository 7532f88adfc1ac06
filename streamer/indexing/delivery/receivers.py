"""The kinds of destination: a program's webhook, a chat's, and all that Apprise reaches."""

import html
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import httpx

from schemas.alert import Alert
from schemas.errors import NewsrankError
from streamer.indexing.delivery.alert_text import body, subject

# They log each request's URL, which is its secret.
for _library in ("apprise", "httpx", "urllib3"):
    logging.getLogger(_library).setLevel(logging.WARNING)
logging.getLogger("apprise").propagate = False

_CHAT_PREFIX = "chat+"
# The incoming webhooks of Slack, Mattermost, Rocket.Chat and Discord.
_CHAT_ADDRESS = re.compile(
    r"//hooks\.slack(-gov)?\.com/|/services/T\w+/B\w+/\w+|/hooks/([a-z0-9]{26}|\w{24}/\w{48})/?$"
    r"|/api/webhooks/\d+/[\w-]+/slack$"
)
# Sending the same message again would only hold up those behind it.
_MESSAGE_REFUSED = {400, 413, 422}
_LONGEST_MESSAGE = 12_000
_SECONDS_BETWEEN_MAILS = 30


class DeliveryError(NewsrankError):
    """The receiver didn't take the message, and may take it later."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class RefusedError(DeliveryError):
    """The receiver won't take this message."""


class Receiver(ABC):
    longest_message = _LONGEST_MESSAGE  # In characters. Alerts are gathered up to that.
    interval = 1.0  # The least seconds between two messages.
    takes_pages = False  # Whether `send_text` takes HTML.

    @abstractmethod
    def send(self, alerts: Sequence[Alert]) -> None:
        """Sends one message, or raises `DeliveryError`."""

    @abstractmethod
    def send_text(self, title: str, text: str) -> None:
        """Likewise."""


def open_receiver(address: str, setting: str) -> Receiver:
    if re.match(r"(chat\+)?https?://", address, re.IGNORECASE):
        is_chat = address.startswith(_CHAT_PREFIX) or bool(_CHAT_ADDRESS.search(address))
        return Webhook(address.removeprefix(_CHAT_PREFIX), is_chat=is_chat)
    return AppriseService(address, setting)


class Webhook(Receiver):
    """A program reads `alert`, so it gets one in each post, as fast as it takes them."""

    def __init__(self, url: str, *, is_chat: bool) -> None:
        self._url = url
        self._client = httpx.Client(timeout=10)
        if not is_chat:
            self.longest_message, self.interval = 0, 0

    def send(self, alerts: Sequence[Alert]) -> None:
        self._post(webhook_message(alerts))

    def send_text(self, title: str, text: str) -> None:
        self._post({"text": html.escape(text, quote=False), "mrkdwn": False, "brief": title})

    def _post(self, message: dict[str, Any]) -> None:
        try:
            # Streamed, so that the answer's body is never read.
            with self._client.stream("POST", self._url, json=message) as response:
                status, wait = response.status_code, response.headers.get("retry-after", "")
        except httpx.HTTPError as error:
            raise DeliveryError(f"no answer ({type(error).__name__})") from None
        if status in _MESSAGE_REFUSED:
            raise RefusedError(f"it answers HTTP {status}")
        if status == httpx.codes.TOO_MANY_REQUESTS:
            self.interval = Receiver.interval
        if not response.is_success:
            raise DeliveryError(f"it answers HTTP {status}", float(wait) if wait.isdecimal() else 0)


def webhook_message(alerts: Sequence[Alert]) -> dict[str, Any]:
    """`text` is for a chat, and the rest for a program."""
    listed = [alert.model_dump(mode="json", exclude={"delivery"}) for alert in alerts]
    return {
        "text": html.escape(body(alerts), quote=False),
        "mrkdwn": False,
        "alert": listed[0],
        "alerts": listed,
    }


class AppriseService(Receiver):
    def __init__(self, address: str, setting: str) -> None:
        from apprise import Apprise, AppriseAsset

        # Without these, a message would have Apprise's name, and its logo from another site.
        asset = AppriseAsset(app_id="newsrank", app_desc="newsrank", image_url_mask="", image_url_logo="")
        service = Apprise.instantiate(address, asset=asset)
        if service is None:
            # The address isn't shown, since it may hold a password.
            raise NewsrankError(
                f"{setting} is not a URL that Apprise knows, such as mailto:// or workflows://"
            )
        self._apprise = Apprise(service, asset=asset)
        self._name = str(service.service_name)
        # Any part of the address may be a token, even its host.
        parts = {*re.findall(r"[^/:?&=@]{4,}", address)} - {address.partition(":")[0]}
        self._secrets = sorted({*parts, *map(unquote, parts)}, key=len, reverse=True)
        self._is_mail = self.takes_pages = address.startswith("mailto")
        if self._is_mail:
            self.interval = _SECONDS_BETWEEN_MAILS
        # Teams takes far more than Apprise says.
        if not address.startswith("workflow"):
            self.longest_message = min(_LONGEST_MESSAGE, service.body_maxlen)

    def send(self, alerts: Sequence[Alert]) -> None:
        self._notify(subject(alerts), body(alerts), "text")

    def send_text(self, title: str, text: str) -> None:
        self._notify(title, text, "html" if self.takes_pages else "text")

    def _notify(self, title: str, text: str, form: str) -> None:
        result = self._apprise.notify(text, title=title if self._is_mail else "", body_format=form)
        if not result:
            cause = next(
                (entry.message for entry in result.logs() if entry.level != "INFO"), "no reason given"
            )
            for secret in self._secrets:
                cause = cause.replace(secret, "…")
            raise DeliveryError(f"{self._name} didn't take the message ({cause.rstrip('.')})")
