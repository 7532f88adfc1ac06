"""A progress bar on standard error, where that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from streamer.cli.output import errors

if TYPE_CHECKING:
    from streamer.sources import Inputs


@contextmanager
def progress(
    action: str,
    inputs: "Inputs | None" = None,
    *,
    total: int | None = None,
    shown: bool = True,
    unit: str = "articles",
) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each number of articles done.

    The bar fills with the share of `inputs` that is read, or towards `total`. With neither, it pulses.
    """
    bar = Progress(
        TextColumn(action),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[done]:,} " + unit),
        TimeRemainingColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not (shown and errors.is_terminal),
    )
    task = bar.add_task(action, total=None, done=0)
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        share = done / total if total else inputs.fraction_read if inputs else None
        bar.update(task, total=None if share is None else 1, completed=share, done=done)

    with bar:
        yield advance
