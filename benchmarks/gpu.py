"""Every GPU figure and parity test, through the real rank step: `python -m benchmarks.gpu ARTICLES`.

ARTICLES is JSON Lines, gzipped or not. It needs no server, and imports no broker, web or feed library.
Each measure prints a line of JSON. The exit status is 1 if any of them failed.
"""

import argparse
import gzip
import json
import logging
import statistics
import subprocess
import sys
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from prometheus_client import REGISTRY

from schemas.article import MAX_LENGTHS
from streamer.monitoring.metrics import STAGE_SECONDS
from streamer.ranking.calls import Message, Result
from streamer.ranking.loading import build_ranker
from streamer.ranking.step import RankStep
from streamer.settings.ranking import RankingSettings
from streamer.settings.service import ServiceSettings

ROOT = Path(__file__).parents[1]
PARITY_TESTS = ["tests/pipeline/models/joint/test_parity.py"]
N_COMPARED = 200
# Room for the weights and a short article, and not for the longest.
SMALL_CARD_BYTES = 200 * 10**6


def build_on_a_small_card(settings, **options):
    import torch

    if torch.cuda.is_available():
        total = torch.cuda.get_device_properties(0).total_memory
        torch.cuda.set_per_process_memory_fraction(SMALL_CARD_BYTES / total)
    return build_ranker(settings, **options)


def megabytes(metric):
    return round(REGISTRY.get_sample_value(f"newsrank_{metric}_memory_bytes") / 1e6)


def stage_seconds():
    samples = STAGE_SECONDS.collect()[0].samples
    return Counter({each.labels["stage"]: each.value for each in samples if each.name.endswith("_sum")})


class Benchmark:
    """Each public method is a measure. Messages go in and JSON comes out, as in a worker."""

    def __init__(self, arguments):
        with (gzip.open if arguments.articles.endswith(".gz") else open)(arguments.articles, "rb") as lines:
            self._messages = [Message(line) for line in lines if line.strip()]
        self._arguments = arguments
        self._compared = self._messages[:: max(1, len(self._messages) // self._scaled(N_COMPARED))]
        self._results = {}

    def pool(self):
        """What a worker does by default."""
        with self._step(processes=self._arguments.processes) as (step, figures):
            figures |= self._rate(step, each=1200)
            self._results["gpu"] = step.rank(self._compared)
        return figures

    def one_process(self):
        with self._step(processes=1, threads=1) as (step, figures):
            figures |= self._rate(step, each=1200)
            seconds = [self._timed(step, message) for message in self._compared[:50]]
            figures["one_article_median_ms"] = round(1000 * statistics.median(seconds), 1)
            figures["longest_article_seconds"] = round(self._timed(step, self._longest()), 2)
            figures["longest_article_gpu_megabytes"] = megabytes("gpu")
        return figures

    def cpu_pool(self):
        with self._step(device="cpu", processes=self._arguments.processes) as (step, figures):
            figures |= self._rate(step, each=40)
            self._results["cpu"] = step.rank(self._compared)
        return figures

    def parity(self):
        """The two pools' results for the same articles."""
        pairs = [
            [{entity.id: entity.salience for entity in result.article().entities} for result in pair]
            for pair in zip(self._results["gpu"], self._results["cpu"], strict=True)
            if all(isinstance(result, Result) for result in pair)
        ]
        gaps = [abs(gpu[id] - cpu[id]) for gpu, cpu in pairs for id in gpu.keys() & cpu.keys()]
        figures = {
            "articles": len(pairs),
            "entities_shared": 2 * len(gaps) / sum(len(gpu) + len(cpu) for gpu, cpu in pairs),
            "same_first_entity": statistics.mean(list(gpu)[:1] == list(cpu)[:1] for gpu, cpu in pairs),
            "mean_salience_gap": statistics.mean(gaps),
        }
        assert figures["entities_shared"] > 0.85 and figures["mean_salience_gap"] < 0.03, figures
        return {name: round(value, 3) for name, value in figures.items()}

    def small_card(self):
        """Batches are halved, and the longest article goes to the CPU, which a warning says."""
        from benchmarks.gpu import build_on_a_small_card  # Under a name that the model's process can import.

        with self._step(processes=1, build=build_on_a_small_card) as (step, _):
            outcomes = step.rank([*self._compared[:32], self._longest()])
        assert all(isinstance(outcome, Result) for outcome in outcomes), outcomes[-1]
        return {"ranked": len(outcomes), "card_megabytes": SMALL_CARD_BYTES // 10**6}

    def parity_tests(self):
        command = [
            sys.executable,
            "-m",
            "pytest",
            "--noconftest",
            "-q",
            "-p",
            "no:cacheprovider",
            *PARITY_TESTS,
        ]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return {"pytest": done.stdout.splitlines()[-1]}

    @contextmanager
    def _step(self, *, build=build_ranker, **settings):
        settings = RankingSettings(**{"device": self._arguments.device, **settings})
        started = time.perf_counter()
        with RankStep(settings, ServiceSettings(batch_size=self._arguments.batch_size), build=build) as step:
            step.start(whole=True)
            yield (
                step,
                {"processes": step.n_processes, "start_seconds": round(time.perf_counter() - started, 1)},
            )

    def _rate(self, step, *, each):
        size, count = self._arguments.batch_size, self._scaled(each * step.n_processes)
        messages = cycle(self._messages)
        step.rank(list(islice(messages, count // 10)))
        batches = (list(islice(messages, min(size, count - start))) for start in range(0, count, size))
        stages, started, own = stage_seconds(), time.perf_counter(), time.process_time()
        stream = step.stream(batches, lambda batch: batch)
        n_ranked = sum(isinstance(outcome, Result) for _, coming in stream for outcome in coming.result())
        seconds, own = time.perf_counter() - started, time.process_time() - own
        assert n_ranked > 0.95 * count, f"Only {n_ranked} of {count} were ranked."
        return {
            "articles_a_second": round(n_ranked / seconds, 1),
            "articles": n_ranked,
            "cores_outside_the_pool": round(own / seconds, 2),
            "host_megabytes": megabytes("model"),
            "gpu_megabytes": megabytes("gpu"),
            "ms_an_article": {
                name: round(1000 * s / count, 2) for name, s in (stage_seconds() - stages).items()
            },
        }

    def _timed(self, step, message):
        started = time.perf_counter()
        (outcome,) = step.rank([message])
        assert isinstance(outcome, Result), outcome
        return time.perf_counter() - started

    def _longest(self):
        length = self._scaled(MAX_LENGTHS["text"])
        texts = (
            json.loads(message.value)["text"] for message in islice(cycle(self._messages), length // 100)
        )
        return Message(json.dumps({"id": "longest", "text": "\n\n".join(texts)[:length]}).encode())

    def _scaled(self, count):
        return max(1, round(count * self._arguments.scale))


def main():
    measures = [name for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("articles")
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    parser.add_argument("--device", default="cuda", help="cpu tries this program where there is no GPU")
    parser.add_argument("--processes", type=int, help="default: as the pool sizes itself")
    parser.add_argument("--batch-size", type=int, default=ServiceSettings().batch_size)
    parser.add_argument("--scale", type=float, default=1, help="for a shorter or longer run")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    benchmark, n_failed = Benchmark(arguments), 0
    for name in arguments.only:
        started = time.perf_counter()
        try:
            figures = getattr(benchmark, name)()
        except Exception:  # The others are still worth the machine's time.
            figures, n_failed = {"failed": traceback.format_exc()}, n_failed + 1
        print(
            json.dumps({"measure": name, **figures, "took": round(time.perf_counter() - started)}), flush=True
        )
    sys.exit(n_failed > 0)


if __name__ == "__main__":
    main()
