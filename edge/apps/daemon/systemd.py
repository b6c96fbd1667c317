"""Telling systemd how the service is doing. Outside systemd this does nothing."""

import contextlib
import os
import socket


def notify(*lines: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, contextlib.suppress(OSError):
            abstract = address.startswith("@")
            systemd.sendto(
                "\n".join(lines).encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if abstract else address
            )


def watchdog_s() -> float:
    return int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 or float("inf")
