"""The [[camera]] tables of network cameras. Any part of a url may be secret, so no message shows one."""

import re
from pathlib import Path
from typing import Annotated, ClassVar
from urllib.parse import quote, unquote, urlsplit

from msgspec import Meta, field

from edge.config.camera import Camera, Rotation
from edge.config.secret_file import read_secret
from edge.config.url import has_address
from edge.model.errors import CameraError

_PASSWORD_FIELD = "{password}"
_SHA256 = re.compile("[0-9A-Fa-f]{2}(:?[0-9A-Fa-f]{2}){31}")


class RemoteCamera(Camera, frozen=True, kw_only=True):
    """The keys of a camera that is reached by a url."""

    SCHEMES: ClassVar[tuple[str, ...]]
    EXAMPLE: ClassVar[str]

    url: str
    username: Annotated[str, Meta(min_length=1, max_length=1000)] | None = None
    password_file: Path | None = None
    rotation: Rotation = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not _is_url(self.url, self.SCHEMES):
            raise ValueError(
                f'url must look like "{self.EXAMPLE}"; '
                "in a password, write / ? # [ ] and a space as %2F %3F %23 %5B %5D and %20"
            )
        parts = urlsplit(self.url)
        if _PASSWORD_FIELD in self.url and not self.password_file:
            raise ValueError(f"{_PASSWORD_FIELD} in url needs a password_file")
        if parts.username and self.username:
            raise ValueError("give the user's name either in url or as username, not both")
        if self.password_file and parts.password not in (None, _PASSWORD_FIELD):
            raise ValueError("give the password either in url or in password_file, not both")
        if self.password_file and not (self._user() or _PASSWORD_FIELD in self.url):
            raise ValueError(f"password_file needs a username, or {_PASSWORD_FIELD} in url")

    def __repr__(self) -> str:
        return f"{type(self).__name__}(id={self.id!r})"

    def secret_url(self) -> str:
        """The url to ask for: without its login, and with the password filled in."""
        parts = urlsplit(self.url)
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        if _PASSWORD_FIELD not in url:
            return url
        return url.replace(_PASSWORD_FIELD, quote(self._password(), safe=""))

    def login(self) -> tuple[str, str] | None:
        """The user's name and the password."""
        return (user, self._password()) if (user := self._user()) else None

    def _user(self) -> str:
        return self.username or unquote(urlsplit(self.url).username or "")

    def _password(self) -> str:
        if self.password_file:
            return read_secret(self.password_file, "password_file", CameraError)
        return unquote(urlsplit(self.url).password or "")


class HttpCamera(RemoteCamera, frozen=True, kw_only=True, tag="http"):
    SCHEMES = "http", "https"
    EXAMPLE = "http://192.168.1.20/snapshot.jpg"

    token_file: Path | None = None
    ca_file: Path | None = None
    # Renamed, since the method `fingerprint` gives the digest of the measuring keys.
    pinned_sha256: str | None = field(default=None, name="fingerprint")
    fetch_twice: bool = True
    max_age_s: Annotated[float, Meta(ge=1)] = 60.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.token_file and self._user():
            raise ValueError("give either token_file or a username, not both")
        if self.pinned_sha256 is not None and not _SHA256.fullmatch(self.pinned_sha256):
            raise ValueError("fingerprint must be a SHA-256: 64 hexadecimal digits, with or without colons")
        if self.ca_file and self.pinned_sha256:
            raise ValueError("give either ca_file or fingerprint, not both")
        if (self.ca_file or self.pinned_sha256) and urlsplit(self.url).scheme != "https":
            raise ValueError("ca_file and fingerprint need TLS: start url with https://")

    def token(self) -> str | None:
        if not self.token_file:
            return None
        token = read_secret(self.token_file, "token_file", CameraError).strip()
        if not re.fullmatch("[!-~]+", token):
            raise CameraError("token_file must hold the token alone, on one line")
        return token


class RtspCamera(RemoteCamera, frozen=True, kw_only=True, tag="rtsp"):
    SCHEMES = ("rtsp",)
    EXAMPLE = "rtsp://192.168.1.20:554/stream1"


def _is_url(url: str, schemes: tuple[str, ...]) -> bool:
    """Whether the url is valid, and cannot be misread.

    An unescaped / ? or # in a password would make the user's name be read as the host, and the password as
    the path.
    """
    if not has_address(url, schemes) or not url.isprintable() or re.search(r"[\s#]", url):
        return False
    parts = urlsplit(url)
    return "@" not in (parts.path or parts.query) and "{" not in (parts.hostname or "")
