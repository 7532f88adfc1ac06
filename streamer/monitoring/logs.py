"""Logs on standard error, one line a record, as text or JSON."""

import json
import logging
from datetime import UTC, datetime

from streamer.settings.service import ServiceSettings
from streamer.terminal import plain

_OWN_PACKAGES = ("streamer", "pipeline", "py.warnings")
# These log each retry of what newsrank reports once, with its cause.
_CHATTY_LIBRARIES = ("aiokafka", "kafka", "elastic_transport", "urllib3")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return f"{_time(record)} {record.levelname:<7} {plain(record.message)}"

    def formatException(self, exc_info: "logging._SysExcInfoType") -> str:  # noqa: N802
        return "\n".join(f"    {plain(line)}" for line in super().formatException(exc_info).splitlines())


class JsonFormatter(logging.Formatter):
    """Whatever a call passes as `extra` becomes a field."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": _time(record),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


def configure_logging(settings: ServiceSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if settings.log_format == "json" else TextFormatter())
    debugging = settings.log_level == "debug"
    # Libraries stay above their debug level, where they would log credentials and whole articles.
    logging.basicConfig(handlers=[handler], level=logging.INFO if debugging else logging.ERROR, force=True)
    logging.captureWarnings(True)
    for name in _OWN_PACKAGES:
        logging.getLogger(name).setLevel(settings.log_level.upper())
    for name in _CHATTY_LIBRARIES:
        logging.getLogger(name).propagate = debugging
        logging.getLogger(name).addHandler(logging.NullHandler())


def _time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
