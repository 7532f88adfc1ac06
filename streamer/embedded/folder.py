"""The data folder: who may write to it, and which of its results are still good."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.identity import Aliases
from schemas.errors import NewsrankError
from streamer.settings.ranking import RankingSettings
from streamer.stores.keys import key_of
from streamer.stores.sqlite.store import SqliteStore
from streamer.stores.sqlite.upgrading import RUN_LOCK


@contextmanager
def open_for_writing(folder: Path) -> Iterator[SqliteStore]:
    """The folder's store. Stories and revisions need a single writer, so a second is refused."""
    with SqliteStore(folder) as store:
        store.prepare()
        try:
            lock = FileLock(folder / RUN_LOCK).acquire(blocking=False)
        except Timeout:
            reason = f"Another `newsrank run` is using {folder}. Stop it, or change --data."
            raise NewsrankError(reason) from None
        except OSError as error:
            raise NewsrankError(f"Can't use {folder} as the data folder: {error.strerror}") from None
        with lock:
            yield store


def describe_ranking(settings: RankingSettings, aliases: Aliases) -> str:
    """Changes with anything, other than the article, that can change a result more than `relink` can."""
    chosen = settings.model_dump(exclude={"device", "threads", "processes", "aliases", "knowledge"})
    paths = [Path(value) for value in chosen.values() if isinstance(value, str | Path)]
    files = sorted(file for path in paths for file in (path, *path.glob("*")) if file.is_file())
    stamps = [f"{file.stat().st_size} {file.stat().st_mtime_ns}" for file in files]
    # What was ignored is not in a stored result, so only the model can bring it back.
    ignored = sorted(repr(alias) for alias in aliases if alias.is_ignored)
    return key_of(version("newsrank"), repr(chosen), *stamps, *ignored)
