"""Living with a part that is down: wait longer each time, and say so once."""

import logging
import random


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
