"""A camera that sends its pictures by itself."""

import functools
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import replace

from edge.capture.freshness import Freshness
from edge.capture.quiet import GAPS_JUDGED, quiet_s
from edge.capture.source import Arrival, Shot
from edge.config.camera import MqttCamera
from edge.model.constants import MAX_MESSAGE_BYTES, MB
from edge.model.errors import CameraError
from edge.retry import RateLimit

log = logging.getLogger(__name__)

_BURST = 3  # a camera that pushes once in each gap is sometimes early
_USUAL_MIN_GAP_S = 1.0  # a camera that pushes more often than this is sending video


class PushedSource:
    """Each picture is measured as it comes, up to one for each `min_gap_s`. The rest are passed over."""

    def __init__(self, settings: MqttCamera) -> None:
        self._name, self._interval_s = settings.id, settings.interval_s
        self._gap_s = settings.min_gap_s or min(_USUAL_MIN_GAP_S, settings.interval_s)
        self._rate_limit, self.freshness = RateLimit(_BURST, 1 / self._gap_s), Freshness()
        self._has_passed_over = False
        self._lock = threading.Lock()
        self._waiting: deque[tuple[bytes, datetime]] = deque(maxlen=_BURST)
        self._newest: bytes | None = None
        self._arrivals_s = deque([time.monotonic()], maxlen=GAPS_JUDGED)

    def offer(self, picture: bytes, *, is_old: bool, is_paused: bool = False) -> bool:
        """Take a picture from the camera, and return whether it now waits to be measured.

        An old picture, such as a retained one, is kept only to be shown by a peek.
        """
        with self._lock:
            self._newest = picture
            if is_old:
                return False
            self._arrivals_s.append(time.monotonic())
            if is_paused:
                return False
            is_taken = self._rate_limit.take()
            if not is_taken:
                self._log_passing_over(f"they come faster than min_gap_s ({self._gap_s:g} s) allows")
            elif len(self._waiting) == _BURST:
                self._log_passing_over("they come faster than they can be measured")
            if is_taken:
                self._waiting.append((picture, datetime.now(UTC)))
            return is_taken

    def fetch(self, *, peek: bool = False) -> Callable[[], Shot]:
        with self._lock:
            arrival = Arrival(quiet_s=quiet_s(self._arrivals_s, time.monotonic(), self._interval_s))
            picture = self._newest if peek else None
            if self._waiting and not peek:
                picture, captured_at = self._waiting.popleft()
                arrival = Arrival(captured_at=captured_at)
        return functools.partial(self._decode, picture, arrival, peek)

    def interrupt(self) -> None:
        """Do nothing, since a fetch never waits."""

    def _log_passing_over(self, why: str) -> None:
        if not self._has_passed_over:
            log.warning("Some of camera %s's pictures are passed over, since %s.", self._name, why)
        self._has_passed_over = True

    def _decode(self, picture: bytes | None, arrival: Arrival, peek: bool) -> Shot:
        if picture is None:
            return Shot(None, arrival=arrival)
        if len(picture) > MAX_MESSAGE_BYTES:
            raise CameraError(f"the picture is over the limit of {MAX_MESSAGE_BYTES // MB} MB")
        shot = self.freshness.decode(picture, peek=peek)
        return Shot(shot.pixels, arrival=replace(arrival, receipt=shot.arrival.receipt))
