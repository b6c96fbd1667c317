"""Telling systemd how the service is doing. Outside systemd this does nothing."""

import contextlib
import os
import socket


def notify(*lines: str) -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    if address.startswith("@"):  # an abstract address
        address = "\0" + address[1:]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, contextlib.suppress(OSError):
        systemd.sendto("\n".join(lines).encode(), socket.MSG_DONTWAIT, address)


def watchdog_s() -> float:
    return int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 or float("inf")
