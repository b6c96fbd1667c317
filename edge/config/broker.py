"""The [mqtt] and [home_assistant] tables."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote, urlsplit

from msgspec import Meta

from edge.config.small_file import read_small_file
from edge.config.table import Id, Table
from edge.model.errors import ConfigError

_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}
_MAX_PASSWORD_BYTES = 10_000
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
        try:
            self.address()
        except ValueError, KeyError:
            raise ValueError(
                'url must look like "mqtt://host:1883", "mqtts://host:8883" or "wss://host/mqtt"'
            ) from None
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
        usual_port, host = _PORTS[parts.scheme], parts.hostname or ""
        has_stray_path = parts.path.strip("/") and not self.websocket_path
        if not host.encode("idna") or " " in host or parts.port == 0 or has_stray_path or parts.query:
            raise ValueError(self.url)
        return host, parts.port or usual_port

    def password(self) -> str | None:
        """Read at each login, so that a corrected file needs no restart."""
        if not (path := self.password_file):
            return None
        try:
            return read_small_file(path, _MAX_PASSWORD_BYTES).decode("utf-8-sig").rstrip("\r\n") or None
        except OSError as error:
            raise ConfigError(f"mqtt.password_file: cannot read {path}: {error.strerror}") from None
        except UnicodeError:
            raise ConfigError(f"mqtt.password_file: save {path} as UTF-8 text") from None


class HomeAssistant(Table, frozen=True, kw_only=True):
    discovery: bool = True
    prefix: Id = "homeassistant"
    pots: bool = False
