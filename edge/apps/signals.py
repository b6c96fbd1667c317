"""Signals as something that a loop can wait for."""

import select
import signal
import socket
from typing import Self


class Signals:
    """Within this context SIGTERM and SIGINT set `stop`, and SIGHUP sets `reload`."""

    def __init__(self) -> None:
        self.stop = self.reload = False
        self._wakeup_writer, self.wakeup_reader = socket.socketpair()
        """The reader becomes readable when a signal comes, so a loop can pass it to `select`."""
        self._wakeup_writer.setblocking(False)

    def __enter__(self) -> Self:
        signal.set_wakeup_fd(self._wakeup_writer.fileno())
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._set_flags)
        return self

    def __exit__(self, *_: object) -> None:
        signal.set_wakeup_fd(-1)
        self._wakeup_writer.close()
        self.wakeup_reader.close()

    def wait(self, timeout_s: float, other: socket.socket | None = None) -> bool:
        """Wait for a signal or the other socket. Return whether that is readable."""
        sockets = [self.wakeup_reader, other] if other else [self.wakeup_reader]
        readable, _, _ = select.select(sockets, [], [], timeout_s)
        if self.wakeup_reader in readable:
            self.wakeup_reader.recv(4096)
        return other in readable

    def _set_flags(self, number: int, _frame: object) -> None:
        self.reload |= number == signal.SIGHUP
        self.stop |= number != signal.SIGHUP
