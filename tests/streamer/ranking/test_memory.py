import gc
import subprocess
import sys
import weakref

from streamer.ranking.backlog import Backlog
from streamer.ranking.calls import Message, Result

CYCLE = """
import threading, weakref
from streamer import garbage

garbage._SECONDS_BETWEEN = 0.05
garbage.collect_seldom()
for _ in range(2):
    cycle, freed = threading.Event(), threading.Event()
    cycle.itself = cycle
    weakref.finalize(cycle, freed.set)
    del cycle
    assert freed.wait(60)
"""


def test_a_finished_batch_is_freed_without_the_cycle_collector():
    backlog = Backlog(most_a_call=8)
    gc.disable()
    try:
        coming = weakref.ref(backlog.add([Message(b"{}")]))
        assert coming() is not None

        backlog.finish(backlog.take(lambda waiting: waiting), [Result("a", b"{}")])

        assert coming() is None
    finally:
        gc.enable()


def test_a_process_that_seldom_collects_still_frees_a_cycle_while_it_is_idle():
    assert subprocess.run([sys.executable, "-c", CYCLE]).returncode == 0
