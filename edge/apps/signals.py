"""Signals as something that a loop can wait for."""

import select
import signal
import socket
from typing import Self


class Signals:
    """Within this context SIGTERM and SIGINT set `stop`, and SIGHUP sets `reload`."""

    def __init__(self) -> None:
        self.stop = self.reload = False
        self._bell, self.ear = socket.socketpair()
        self._bell.setblocking(False)

    def __enter__(self) -> Self:
        signal.set_wakeup_fd(self._bell.fileno())
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        signal.set_wakeup_fd(-1)
        self._bell.close()
        self.ear.close()

    def wait(self, timeout_s: float, other: socket.socket | None = None) -> bool:
        """Wait for a signal or the other socket. Return whether that is readable."""
        readable, _, _ = select.select([self.ear, other] if other else [self.ear], [], [], timeout_s)
        if self.ear in readable:
            self.ear.recv(4096)
        return other in readable

    def _note(self, number: int, _frame: object) -> None:
        self.reload |= number == signal.SIGHUP
        self.stop |= number != signal.SIGHUP
