"""One JSON object a line, or plain text on a terminal. Both pass through `redaction`."""

import json
import logging
import sys
import threading
from datetime import UTC, datetime
from typing import Any

from reviewhub.config.redaction import redact


class Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": redact(record.getMessage()),
        }
        # Django attaches these to what it logs about a request.
        request: Any = getattr(record, "request", None)
        if hasattr(request, "path"):
            entry["method"], entry["path"] = request.method, redact(request.path)
            entry["status"] = getattr(record, "status_code", None)
        if record.exc_info:
            entry["traceback"] = redact(self.formatException(record.exc_info))
        return json.dumps(entry)


def configuration() -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"ours": {"()": Text if sys.stderr.isatty() else JsonLines}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
        # A refused request is not an error.
        "loggers": {"django.request": {"level": "ERROR"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
    }


def capture_strays() -> None:
    """Sends warnings and uncaught exceptions through logging, so that they are redacted."""
    logging.captureWarnings(True)
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda it: _log_uncaught(it.exc_type, it.exc_value, it.exc_traceback)


def _log_uncaught(*error: Any) -> None:
    if not issubclass(error[0], SystemExit):
        logging.getLogger("reviewhub").critical("Uncaught error", exc_info=error)
