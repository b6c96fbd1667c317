"""The simulated greenhouse as a camera."""

from edge.capture.greenhouse import Greenhouse
from edge.capture.source import FrameRequest, Shot
from edge.config.camera import SimulatedCamera

_CROP_DAYS = 35


class SimulatedSource:
    """Twelve lettuces in three rows, sown anew every five weeks."""

    def __init__(self, settings: SimulatedCamera) -> None:
        self._greenhouse = Greenhouse(*settings.size)
        self._start_day = settings.start_day
        hours = settings.interval_s / 3600 if settings.hours_per_frame is None else settings.hours_per_frame
        self._days_per_frame = hours / 24

    def read(self, request: FrameRequest) -> Shot:
        day = self._start_day + request.checkpoint.seq * self._days_per_frame
        return Shot(self._greenhouse.render(day % _CROP_DAYS).bgr)

    def close(self) -> None:
        """There is nothing to release."""
