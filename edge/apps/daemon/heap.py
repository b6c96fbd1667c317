"""Keeping glibc's heap from growing on a hub, where many threads make and free frames in turn."""

import contextlib
import ctypes

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8  # from malloc.h


def share_heaps() -> None:
    """Threads otherwise get up to eight heaps for each core, and each keeps the room of its largest frame."""
    with contextlib.suppress(AttributeError):  # another C library
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def return_free_memory() -> None:
    """glibc keeps freed memory that lies between long-lived objects, unless it is asked to give it back."""
    with contextlib.suppress(AttributeError):
        _LIBC.malloc_trim(0)
