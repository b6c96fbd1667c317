"""Log lines for a terminal or for journald, which adds the time itself and reads <N> as a priority."""

import logging
import os
import sys

_PRIORITIES = {logging.INFO: 6, logging.WARNING: 4}
_ERROR_PRIORITY = 3


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        return f"<{_PRIORITIES.get(record.levelno, _ERROR_PRIORITY)}>{line}" if _is_journal() else line


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("edge").setLevel(logging.INFO)


def _is_journal() -> bool:
    stream = os.fstat(sys.stderr.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
