"""The workers' open rejections, kept at hand for the page."""

from heapq import nlargest

from schemas.errors import NewsrankError
from streamer.kafka.rejections import open_rejections
from streamer.settings.kafka import KafkaSettings
from streamer.stores.troubles import MOST_REJECTED, Rejected, rejection


class RejectionWatch:
    """Reading the topic is slow, so a chore does it, and the page takes what that last found."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._found: list[Rejected] = []
        self._fault: str | None = None

    def read(self) -> None:
        found = (
            rejection(each.rejected_at, each.code, f"{each.id or each.origin}: {each.reason}")
            for each in open_rejections(self._settings)
        )
        try:
            self._found, self._fault = nlargest(MOST_REJECTED, found, key=lambda each: each.time), None
        except NewsrankError as error:
            self._fault = f"The rejected articles can't be listed: {error}"

    def latest(self) -> list[Rejected]:
        if self._fault:
            raise NewsrankError(self._fault)
        return self._found
