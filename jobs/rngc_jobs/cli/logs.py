"""Log lines on stderr, as text or JSON, with no credentials in them."""

import json
import logging
import sys
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any

import typer

from rngc_io.redaction import printable, redact

# These narrate each connection, and log as errors what Dask and s3fs then raise or retry.
NOISY = ("distributed", "tornado", "asyncio")


class LogFormat(StrEnum):
    text = "text"
    json = "json"


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return level + "\n  ".join(map(printable, redact(super().format(record)).split("\n")))


class JsonFormatter(logging.Formatter):
    """One object a line. A record's `extra={"fields": {...}}` adds keys to it."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": redact(super().format(record)),
        }
        return json.dumps(line | getattr(record, "fields", {}))


class StderrHandler(logging.StreamHandler):
    """Writes to whatever stderr is at the time, so that lines pass above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stderr
        super().emit(record)


def configure(log_format: LogFormat) -> None:
    """Send our progress, and every library's warnings, through one handler."""
    handler = StderrHandler()
    handler.setFormatter(JsonFormatter() if log_format == LogFormat.json else TextFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("rngc_io", "rngc_jobs"):
        logging.getLogger(package).setLevel(logging.INFO)
    handler.addFilter(lambda record: not record.name.startswith(NOISY))


def is_text() -> bool:
    return not any(isinstance(each.formatter, JsonFormatter) for each in logging.root.handlers)


def shows_bar() -> bool:
    """Whether a person is watching stderr."""
    return sys.stderr.isatty() and is_text()


def say(line: str) -> None:
    """Print a line of results, which may quote the input."""
    print(printable(redact(line)), flush=True)


def _switch(value: Any) -> Any:
    # The option may stand before or after the subcommand; the default of one must not undo it.
    if value == LogFormat.json:
        configure(LogFormat.json)
    return value


LogFormatOption = Annotated[
    LogFormat,
    typer.Option(callback=_switch, envvar="RNGC_LOG_FORMAT", help="The form of lines on stderr."),
]
