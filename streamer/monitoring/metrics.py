"""Every Prometheus metric. Label values are fixed words, never users' text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

ARTICLES = Counter("newsrank_articles", "Articles, by what became of them.", ["outcome"])
REJECTIONS = Counter("newsrank_rejections", "Rejected articles, by cause.", ["code"])
BATCH_SIZE = Histogram(
    "newsrank_batch_size", "Articles in a batch.", ["step"], buckets=[2**power for power in range(11)]
)
STAGE_SECONDS = Histogram("newsrank_stage_seconds", "Time in a stage.", ["stage"], buckets=_SECONDS)
LATENCY = Histogram(
    "newsrank_latency_seconds", "From an article's arrival to the end of a step.", ["step"], buckets=_SECONDS
)
CONSUMER_LAG = Gauge("newsrank_consumer_lag", "Messages that wait for this process.", ["step"])
PARTITIONS = Gauge("newsrank_assigned_partitions", "Partitions held. A standby indexer has none.", ["step"])
STORE_ERRORS = Counter("newsrank_store_errors", "Failed calls to the store, by cause.", ["code"])
BROKER_ERRORS = Counter("newsrank_broker_errors", "Failed calls to Kafka.")
MODEL_FAILURES = Counter("newsrank_model_failures", "Calls that the model didn't finish, by cause.", ["code"])
MODEL_PROCESSES = Gauge("newsrank_model_processes", "Processes in the pool of models.")
MODEL_MEMORY = Gauge("newsrank_model_memory_bytes", "The models' resident memory, without shared libraries.")
GPU_MEMORY = Gauge("newsrank_gpu_memory_bytes", "GPU memory that the models hold. 0 on a CPU.")
FEED_POLLS = Counter("newsrank_feed_polls", "Polls of feeds: changed, unchanged or failed.", ["outcome"])
FEEDS_FAILING = Gauge("newsrank_feeds_failing", "Feeds whose last poll failed.")
ALERTS = Counter("newsrank_alerts", "Alerts raised.")
WEBHOOK_POSTS = Counter(
    "newsrank_webhook_posts", "Messages to destinations: sent, failed or refused.", ["outcome"]
)
UNDELIVERED_ALERTS = Gauge("newsrank_undelivered_alerts", "Alerts that wait, or that were refused.")
OTHER_KNOWLEDGE = Counter(
    "newsrank_other_knowledge", "Results ranked with other knowledge than the indexer's."
)
ALIASES_BROKEN = Gauge("newsrank_aliases_broken", "1 while an edit of the alias file can't be read.")
STORY_WINDOW_HOURS = Gauge("newsrank_story_window_hours", "Hours of arrivals that the story window holds.")
STORY_WINDOW_SHORT = Gauge("newsrank_story_window_short", "1 while it is full and holds less than its days.")
WATCHLIST_BROKEN = Gauge("newsrank_watchlist_broken", "1 while an edit of the watchlist can't be read.")

# A series that starts at 0 lets rate() see its first increase.
for _outcome in ("ranked", "rejected", "indexed", "deleted", "outdated", "unchanged", "withheld", "expired"):
    ARTICLES.labels(_outcome)
STORE_ERRORS.labels("unreachable")


def count_rejection(code: str) -> None:
    ARTICLES.labels("rejected").inc()
    REJECTIONS.labels(code).inc()


def count_outcomes(counts: Mapping[str, int]) -> None:
    for outcome, count in counts.items():
        ARTICLES.labels(outcome).inc(count)


def observe_latencies(step: str, arrivals: Iterable[datetime]) -> None:
    """An arrival may be by the broker's clock, which can be ahead of ours."""
    histogram, now = LATENCY.labels(step), datetime.now(UTC)
    for received in arrivals:
        histogram.observe(max(0.0, (now - received).total_seconds()))


@contextmanager
def timed_batch(step: str, size: int) -> Iterator[None]:
    with STAGE_SECONDS.labels(step).time():
        yield
    if size:
        BATCH_SIZE.labels(step).observe(size)
