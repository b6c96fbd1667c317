"""The [mqtt] and [home_assistant] tables."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote, urlsplit

from msgspec import Meta

from edge.config.secret_file import read_secret
from edge.config.table import Id, Table
from edge.config.url import has_address
from edge.model.errors import ConfigError

_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}
CREDENTIAL = "mqtt-password"


class Mqtt(Table, frozen=True, kw_only=True):
    url: str = "mqtt://127.0.0.1:1883"
    username: Annotated[str, Meta(min_length=1, max_length=1000)] | None = None
    password_file: Path | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    protocol: Literal["auto", "5", "3.1.1"] = "auto"
    confirm_by_echo: bool = True
    timeout_s: Annotated[int, Meta(ge=1, le=600)] = 30
    backlog_per_s: Annotated[float, Meta(ge=0.1, le=1_000_000)] = 50.0

    def __post_init__(self) -> None:
        # No message repeats the URL, since a password may have been typed into it.
        if "@" in self.url:
            raise ValueError("url must not hold a login: use username and password_file")
        if not has_address(self.url, _PORTS) or self._has_stray_ending():
            raise ValueError(
                'url must look like "mqtt://host:1883", "mqtts://host:8883" or "wss://host/mqtt"'
            )
        if not self.tls and (self.ca_file or self.cert_file):
            raise ValueError("certificates need TLS: start url with mqtts:// or wss://")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs a cert_file")
        if self.password_file and not self.username:
            raise ValueError("password_file needs a username")

    @property
    def tls(self) -> bool:
        return urlsplit(self.url).scheme in ("mqtts", "wss")

    @property
    def websocket_path(self) -> str | None:
        """None unless the broker is reached over WebSockets."""
        parts = urlsplit(self.url)
        if parts.scheme not in ("ws", "wss"):
            return None
        return quote(parts.path, safe="/%") or "/mqtt"

    def address(self) -> tuple[str, int]:
        parts = urlsplit(self.url)
        return parts.hostname or "", parts.port or _PORTS[parts.scheme]

    def password(self) -> str | None:
        if not self.password_file:
            return None
        return read_secret(self.password_file, "mqtt.password_file", ConfigError) or None

    def _has_stray_ending(self) -> bool:
        """Whether the url has a query, or a path though it is not for WebSockets."""
        parts = urlsplit(self.url)
        return bool(parts.query or (parts.path.strip("/") and not self.websocket_path))


class HomeAssistant(Table, frozen=True, kw_only=True):
    discovery: bool = True
    prefix: Id = "homeassistant"
    pots: bool = False
