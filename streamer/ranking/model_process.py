"""Runs a model in a process of its own, so that its crash, hang or exhausted memory can be survived."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe
from typing import Any

from schemas import picking
from schemas.errors import NewsrankError
from streamer.monitoring import metrics
from streamer.ranking.calls import (
    Failure,
    Item,
    LogLine,
    MessageReader,
    ModelLocation,
    Outcome,
    RankerFactory,
    Reached,
)
from streamer.ranking.machine import private_bytes
from streamer.settings.ranking import RankingSettings


class ModelProcess:
    """One thread calls it at a time, but any may close it."""

    def __init__(
        self, build: RankerFactory, settings: RankingSettings, read: MessageReader, *, timeout: float
    ) -> None:
        self._build, self._settings, self._read = build, settings, read
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self.location = ModelLocation()
        self.gpu_memory = 0

    @property
    def memory(self) -> int:
        return private_bytes(self._process.pid) if self._process else 0

    def start(self) -> None:
        """Loads the model unless it is loaded. That has no deadline, since it may include a download."""
        if not self._closed and self._process and self._process.poll() is None:
            return
        if not self._closed:
            self._launch()
        if self._closed:  # Perhaps during the launch.
            self._kill()
            raise NewsrankError("The model was stopped.")
        loaded = self._ask((self._build, self._settings, self._read), timeout=None)
        if isinstance(loaded, Failure):
            raise NewsrankError(f"The model could not be loaded: {loaded.reason}")
        self.location = loaded

    def rank(self, items: Sequence[Item]) -> list[Outcome] | Failure:
        """A `Failure` of the whole call doesn't yet say whether an item is to blame."""
        self.start()
        answer = self._ask(list(items), timeout=self._timeout)
        if isinstance(answer, Failure):
            metrics.MODEL_FAILURES.labels(answer.code).inc()
            return answer
        for stage, seconds in answer.stages:
            metrics.STAGE_SECONDS.labels(stage).observe(seconds)
        self.gpu_memory = answer.gpu_memory
        return answer.outcomes

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _launch(self) -> None:
        """A fork could use neither CUDA nor our locks, and `multiprocessing` would import the caller."""
        self._kill()
        self._pipe, far_end = Pipe()
        arguments = [str(far_end.fileno()), str(self._settings.threads)]
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "streamer.ranking.serving", *arguments],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.PIPE,
                stdout=2,  # Nothing that a library prints may come between the results.
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )

    def _ask(self, question: object, *, timeout: float | None) -> Any:
        with suppress(ConnectionError):  # Its death is reported below.
            self._pipe.send(question)
        deadline, article_id = timeout and time.monotonic() + timeout, None
        while True:
            match answer := self._receive(deadline):
                case LogLine(logger=picking.log.name):  # Once for the whole pool.
                    picking.warn_once(answer.message)
                case LogLine():
                    logging.getLogger(answer.logger).log(answer.level, "%s", answer.message)
                case Reached():
                    article_id = answer.id
                case Failure():
                    return replace(answer, id=article_id)
                case NewsrankError():
                    raise answer
                case _:
                    return answer

    def _receive(self, deadline: float | None) -> Any:
        try:
            if self._pipe.poll(deadline and max(0, deadline - time.monotonic())):
                return self._pipe.recv()
        except (EOFError, OSError):
            status = self._kill(after=5)
            how = signal.strsignal(-status) if status and status < 0 else f"exit status {status}"
            return Failure("model_crash", f"the model's process died ({how})")
        self._kill()
        return Failure("model_timeout", f"the model took more than {self._timeout:g} s")

    def _kill(self, *, after: float = 0) -> int | None:
        if not (process := self._process):
            return None
        with process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(after)
            process.kill()
        return process.returncode
