"""A model that starts at once and fails on cue. `python -m tests.rig.scripted` is `newsrank` with it.

Cues are words in an article's text, or files in the folder that `SCRIPT` names.
"""

import os
import re
import signal
import time
from pathlib import Path

from schemas.errors import DeviceError
from tests.results import ranked
from tests.waiting import wait_until

RAISE, CRASH, HANG = "cue-raise", "cue-crash", "cue-hang"
# Leaves a file `held-PID`, named for the model's parent, and waits for a file `release` or `release-PID`.
HOLD = "cue-hold"


class ScriptedRanker:
    def __init__(self, settings=None, *, on_stage):
        self._folder = Path(os.environ["SCRIPT"])
        self._seconds_each = float(os.environ.get("SCRIPT_SECONDS", 0))
        self._on_stage = on_stage
        if (self._folder / "no-more-models").exists():
            raise MemoryError("no room for another")

    def rank(self, articles):
        if (self._folder / "device-error").exists():
            raise DeviceError("The device failed: it fell off the bus")
        if (self._folder / "always-raise").exists():
            raise RuntimeError("an illegal memory access")
        self._on_stage("script", self._seconds_each)
        return [self._rank(article) for article in articles]

    def _rank(self, article):
        time.sleep(self._seconds_each)
        if not (self._folder / "mended").exists():
            self._obey(article.text)
        names = {f"person:{name}": 0.9 for name in re.findall(r"[A-Z][a-z]+ [A-Z]\w+", article.text)}
        return ranked(entities=names, **dict(article))

    def _obey(self, text):
        if RAISE in text:
            raise ValueError("a cue to raise")
        if CRASH in text:
            os.kill(os.getpid(), signal.SIGKILL)
        if HANG in text:
            signal.pause()
        if HOLD in text:
            (self._folder / f"held-{os.getppid()}").touch()
            releases = [self._folder / "release", self._folder / f"release-{os.getppid()}"]
            wait_until(lambda: any(file.exists() for file in releases), "the release", timeout=900)


def read_deletion(message):
    return message.value.decode()


if __name__ == "__main__":
    from streamer.cli.main import main
    from streamer.ranking import loading
    from tests.rig import scripted

    loading.build_ranker = scripted.ScriptedRanker
    main()
