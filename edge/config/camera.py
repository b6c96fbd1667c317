"""The [[camera]] tables: one kind for each source."""

import re
from pathlib import Path
from typing import Annotated, ClassVar, Literal
from urllib.parse import quote, unquote, urlsplit

from msgspec import Meta, field

from edge.config.analysis import Analysis
from edge.config.secret_file import read_secret
from edge.config.table import NOT_A_URL, FrameSize, Id
from edge.config.url import has_address
from edge.config.weighings import Weighings
from edge.model.constants import MAX_PIXELS
from edge.model.errors import CameraError

_PASSWORD_FIELD = "{password}"
_SHA256 = re.compile("[0-9A-Fa-f]{2}(:?[0-9A-Fa-f]{2}){31}")
# A Pi camera's capture has four steps. Each has time for 15 steady frames, and 10 more for a start or change.
_MOST_EXPOSURES = 100

type Rotation = Literal[0, 90, 180, 270]
type _Gain = Annotated[float, Meta(gt=0, le=32)]
type _TargetCm2 = Annotated[float, Meta(ge=0.0001, le=10_000_000)]
type _TargetGrams = Annotated[float, Meta(ge=0.0001, le=10_000_000)]


class Camera(Analysis, frozen=True, kw_only=True, tag_field="source"):
    """The keys that every source takes."""

    id: Id
    interval_s: Annotated[float, Meta(ge=0.001, le=7 * 86_400)] = 300.0
    timeout_s: Annotated[float, Meta(ge=0.1, le=3600)] = 30.0
    archive_mb: Annotated[float, Meta(ge=0, le=10_000_000)] = 0.0
    masks: bool = True
    preview: Literal["never", "on-request", "always"] = "never"
    target_cm2: _TargetCm2 | None = None
    pot_target_cm2: _TargetCm2 | None = None
    weighings: Weighings | None = None
    target_g: _TargetGrams | None = None
    pot_target_g: _TargetGrams | None = None
    layout: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for key, area_cm2, fresh_g in (
            ("target", self.target_cm2, self.target_g),
            ("pot_target", self.pot_target_cm2, self.pot_target_g),
        ):
            if fresh_g and area_cm2:
                raise ValueError(f"give either {key}_cm2 or {key}_g, not both")
            if fresh_g and not self.weighings:
                raise ValueError(f'{key}_g needs weighings of your plants, as in weighings = "weighings.csv"')

    @property
    def capture_limit_s(self) -> float:
        """A capture that takes longer is a fault."""
        return self.timeout_s


class LiveCamera(Camera, frozen=True, kw_only=True):
    """The keys that real cameras take. Whatever is left out stays automatic."""

    size: FrameSize | None = None
    rotation: Rotation = 0
    exposure_us: Annotated[int, Meta(ge=1, le=240_000_000)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_size(self.size)
        if "://" in str(getattr(self, "device", "")):  # errors repeat it, and a url may hold a password
            raise ValueError(f"device: {NOT_A_URL}")

    @property
    def capture_limit_s(self) -> float:
        return self.timeout_s + _MOST_EXPOSURES * (self.exposure_us or 0) / 1e6


class PiCamera(LiveCamera, frozen=True, kw_only=True, tag="picamera2"):
    device: Annotated[int, Meta(ge=0, le=63)] | str = 0
    analogue_gain: _Gain | None = None
    colour_gains: Annotated[tuple[_Gain, _Gain], Meta(description="[red, blue]")] | None = None
    focus_m: Annotated[float, Meta(ge=0.02, le=1000)] | None = None
    mains_hz: Literal[50, 60] | None = None
    tuning_file: str | None = None
    python: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tuning_file and isinstance(self.device, str):
            raise ValueError("with tuning_file, device must be a number: looking up a name resets the tuning")


class UsbCamera(LiveCamera, frozen=True, kw_only=True, tag="v4l2"):
    device: Annotated[int, Meta(ge=0, le=255)] | str = 0
    white_balance_k: Annotated[int, Meta(ge=1000, le=12_000)] | None = None
    focus: Annotated[int, Meta(ge=0, le=65_535)] | None = None


class FolderCamera(Camera, frozen=True, kw_only=True, tag="folder"):
    path: Path
    pattern: Annotated[str, Meta(pattern=r"[^./]", max_length=200)] | None = None
    loop: bool = False


class MqttCamera(Camera, frozen=True, kw_only=True, tag="mqtt"):
    topic: Annotated[str, Meta(pattern=r"\A[^+#\0]{1,1000}\Z", description="one topic, without + or #")]
    min_gap_s: Annotated[float, Meta(ge=0.001, le=7 * 86_400)] | None = None
    rotation: Rotation = 0


class SimulatedCamera(Camera, frozen=True, kw_only=True, tag="simulated"):
    size: FrameSize = (960, 720)
    start_day: Annotated[float, Meta(ge=0, le=35)] = 14.4
    hours_per_frame: Annotated[float, Meta(ge=0, le=240)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_size(self.size)


class RemoteCamera(Camera, frozen=True, kw_only=True):
    """The keys of a camera that is reached by a url. The url may hold secrets, so no message shows it."""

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


type AnyCamera = PiCamera | UsbCamera | FolderCamera | SimulatedCamera | HttpCamera | RtspCamera | MqttCamera
"""Every kind of camera that a config can name. Each one's `tag` is its value of `source`."""


def _check_size(size: FrameSize | None) -> None:
    if size and not 32 * 32 <= size[0] * size[1] <= MAX_PIXELS:
        raise ValueError(f"size must be from 32 x 32 pixels up to {MAX_PIXELS // 10**6} megapixels")


def _is_url(url: str, schemes: tuple[str, ...]) -> bool:
    """Whether the url is valid, and cannot be misread.

    An unescaped / ? or # in a password would make the user's name be read as the host, and the password as
    the path.
    """
    if not has_address(url, schemes) or not url.isprintable() or re.search(r"[\s#]", url):
        return False
    parts = urlsplit(url)
    return "@" not in (parts.path or parts.query) and "{" not in (parts.hostname or "")
