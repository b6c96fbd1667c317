"""The check that the broker's url and a camera's share."""

from collections.abc import Collection
from urllib.parse import urlsplit


def has_address(url: str, schemes: Collection[str]) -> bool:
    """Whether the url has one of these schemes, a host name that can be looked up, and a usable port."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna"), parts.port
    except ValueError:
        return False
    return parts.scheme in schemes and bool(host) and b" " not in host and port != 0
