"""The inputs that a command names, read as the settings say."""

from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_state_path

from streamer.settings.base import Settings
from streamer.settings.feeds import FeedSettings
from streamer.settings.kafka import KafkaSettings
from streamer.settings.sources import SourceSettings
from streamer.sources import Inputs


def open_inputs(
    names: Sequence[str], settings: Settings, *, follow: bool = False, state: Path | None = None
) -> Inputs:
    return Inputs(names, settings.get(SourceSettings), settings.get(FeedSettings), follow=follow, state=state)


def publishing_state(kafka: KafkaSettings) -> Path:
    """What was published to one cluster is still new to another."""
    return user_state_path("newsrank") / f"{kafka.prefix}@{kafka.kafka.partition(',')[0]}"
