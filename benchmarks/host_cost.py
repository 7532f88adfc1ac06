"""The host's CPU time for an article on the GPU's code path, outside torch's operators. It needs no GPU.

python benchmarks/host_cost.py ARTICLES.jsonl.gz [--articles N] [--against COMMIT]

It runs the batched path on the CPU, and takes out the time inside operators, which a card would do.
The working tree and the commit take turns, batch by batch, so that a busy moment costs both alike.
"""

import argparse
import gc
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).parents[1]
BATCH = 32
WARM_UP_BATCHES = 8
# Or handing large tensors back to the system would count as the host's work. A card's allocator keeps them.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**32)}


def measure_batches() -> None:
    """Ranks each line of standard input with the code on the path, and prints what each stage cost."""
    import torch

    from pipeline import Ranker
    from schemas.article import Article

    class HostClock(torch.overrides.TorchFunctionMode):
        def __init__(self):
            super().__init__()
            self.costs, self.mark = Counter(), 0.0

        def __torch_function__(self, operator, types, args=(), kwargs=None):
            name, started = getattr(operator, "__name__", ""), time.thread_time()
            self.costs["transfers"] += name == "to" and "non_blocking" in (kwargs or {})
            self.costs["waits"] += name in ("cpu", "tolist", "item")
            result = operator(*args, **kwargs or {})
            self.mark += time.thread_time() - started
            return result

        def end(self, stage, _seconds=None):
            self.costs[stage] += (now := time.thread_time()) - self.mark
            self.mark = now

    torch.set_num_threads(1)
    clock = HostClock()
    ranker = Ranker(device="cpu", on_stage=clock.end)
    model = ranker.model
    quick_encoder, encoder = model._encode, model.network.encoder
    del encoder.layers[:]

    def encode(words):
        """The GPU encoder's work on the host. Its layers would be slow here, so int8 gives the states."""
        encoder(words)
        started = time.thread_time()
        states = quick_encoder(words)
        clock.mark += time.thread_time() - started
        return states

    # As `place_model` sets it up for a GPU, but in this thread, which is the one that the clock watches.
    model._encode, model._group_characters, model._pool = encode, 100_000, SimpleNamespace(map=map)
    # Both releases' workers keep the cycle collector out of a batch.
    gc.disable()
    for line in sys.stdin:
        articles = [Article.model_validate(each) for each in json.loads(line)]
        clock.costs, clock.mark = Counter(), time.thread_time()
        with clock:
            for result in ranker.rank(articles):
                result.model_dump_json()
        clock.end("serialise")
        print(json.dumps(clock.costs), flush=True)


def start(tree: Path) -> subprocess.Popen:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, __file__, "-"], env=os.environ | KEEP_MEMORY | {"PYTHONPATH": str(tree)}, **pipes
    )


def summarise(costs: Counter, n_batches: int) -> dict:
    counts = {f"{name}_a_batch": round(costs.pop(name) / n_batches) for name in ("transfers", "waits")}
    stages = {stage: round(1000 * seconds / n_batches / BATCH, 2) for stage, seconds in costs.items()}
    return {"ms_an_article": round(1000 * costs.total() / n_batches / BATCH, 2), **counts, "stages": stages}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--articles", type=int, default=640, help="take this many, evenly spread")
    parser.add_argument("--against", default="984a272", metavar="COMMIT", help="default: release 0.1.0")
    arguments = parser.parse_args()
    with gzip.open(arguments.file, "rt", encoding="utf-8") as lines:
        every = [json.loads(line) for line in lines]
    articles = every[:: max(1, len(every) // arguments.articles)][: arguments.articles]
    batches = [articles[first : first + BATCH] for first in range(0, len(articles) - BATCH + 1, BATCH)]

    with tempfile.TemporaryDirectory() as other:
        archive = subprocess.run(
            ["git", "archive", arguments.against], cwd=ROOT, capture_output=True, check=True
        )
        subprocess.run(["tar", "-x", "-C", other], input=archive.stdout, check=True)
        with start(ROOT) as ours, start(Path(other)) as theirs:
            totals = {ours: Counter(), theirs: Counter()}
            for number, batch in enumerate(batches):
                for process, total in totals.items():
                    print(json.dumps(batch), file=process.stdin, flush=True)
                    costs = json.loads(process.stdout.readline())
                    total.update(costs if number >= WARM_UP_BATCHES else {})
    now, then = (summarise(total, len(batches) - WARM_UP_BATCHES) for total in totals.values())
    ratio = round(now["ms_an_article"] / then["ms_an_article"], 2)
    print(json.dumps({"now": now, arguments.against: then, "ratio": ratio}, indent=2))


if __name__ == "__main__":
    measure_batches() if sys.argv[1:] == ["-"] else main()
