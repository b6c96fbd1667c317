"""When the next frame is due, on the monotonic clock, which no change of date can move."""

import math


class Schedule:
    """Slots are evenly spaced from the start. One that is missed is skipped, never made up in a burst."""

    def __init__(self, interval_s: float, now_s: float) -> None:
        self._interval_s = interval_s
        self.due_s = now_s

    def take(self, now_s: float) -> bool:
        """Return whether a frame is due, and if so move on to the next slot."""
        if now_s < self.due_s:
            return False
        self.due_s += self._interval_s * (math.floor((now_s - self.due_s) / self._interval_s) + 1)
        return True
