"""When the next frame is due, on the monotonic clock, which no change of date can move."""

import math


class Schedule:
    """Slots are evenly spaced from the start. One that is missed is skipped, never made up in a burst."""

    def __init__(self, interval_s: float, now_s: float) -> None:
        self._interval_s = interval_s
        self.due_s = now_s

    def take(self, now_s: float) -> int:
        """Return how many slots have come since the last call, and move on past them."""
        slots = max(0, math.floor((now_s - self.due_s) / self._interval_s) + 1)
        self.due_s += slots * self._interval_s
        return slots
