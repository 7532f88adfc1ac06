"""The inputs that a command names, read as the settings say."""

from collections.abc import Sequence
from pathlib import Path

from streamer.settings.base import Settings
from streamer.settings.feeds import FeedSettings
from streamer.settings.sources import SourceSettings
from streamer.sources import Inputs


def open_inputs(
    names: Sequence[str], settings: Settings, *, follow: bool = False, state: Path | None = None
) -> Inputs:
    return Inputs(names, settings.get(SourceSettings), settings.get(FeedSettings), follow=follow, state=state)
