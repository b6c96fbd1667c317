"""Ids and time stamps, which are spelt the same on every machine."""

import hashlib
from datetime import UTC, datetime


def timestamp(moment: datetime) -> str:
    """The one spelling of time in payloads and results."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def digest(*parts: str | bytes) -> str:
    """A stable id for whatever the parts name together."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else part.encode(errors="surrogateescape"))
        hasher.update(b"\0")
    return hasher.hexdigest()[:24]
