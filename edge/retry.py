"""Backoff between retries, logging an outage only once, and limiting a rate."""

import logging
import random
import time


class Backoff:
    """Doubling waits, jittered so that a fleet does not come back in step."""

    def __init__(self, first_s: float, longest_s: float) -> None:
        self._first_s = self._next_s = first_s
        self._longest_s = longest_s

    def next_s(self) -> float:
        wait_s, self._next_s = self._next_s, min(2 * self._next_s, self._longest_s)
        return wait_s * random.uniform(0.7, 1.0)

    def reset(self) -> None:
        self._next_s = self._first_s


class Outage:
    """Logs the start and the end of a fault, however often either is reported."""

    def __init__(self, log: logging.Logger) -> None:
        self.active = False
        self._log = log

    def begin(self, message: str, *values: object) -> None:
        if not self.active:
            self._log.warning(message, *values)
        self.active = True

    def end(self, message: str, *values: object) -> None:
        if self.active:
            self._log.info(message, *values)
        self.active = False


class RateLimit:
    """Lets things through at a steady rate, after a first burst."""

    def __init__(self, burst: float, per_s: float) -> None:
        self._burst = self._left = burst
        self._per_s, self._counted_s = per_s, time.monotonic()

    def wait_s(self) -> float:
        """How long until the next may go."""
        now_s = time.monotonic()
        self.grant((now_s - self._counted_s) * self._per_s)
        self._counted_s = now_s
        return max(0.0, (1 - self._left) / self._per_s)

    def take(self) -> bool:
        """Return whether one may go now, and count it if so."""
        if self.wait_s():
            return False
        self._left -= 1
        return True

    def grant(self, count: float) -> None:
        self._left = min(self._burst, self._left + count)
