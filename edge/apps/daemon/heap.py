"""Keeping glibc's heap from growing on a hub, where many threads make and free frames in turn."""

import contextlib
import ctypes

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8  # from malloc.h


def share_heaps() -> None:
    """Limit glibc to two heaps.

    It otherwise makes up to eight for each core, and each stays as large as the largest frame that it has
    held.
    """
    with contextlib.suppress(AttributeError):  # another C library
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def return_free_memory() -> None:
    """Give freed memory back to the system. glibc otherwise keeps what lies between long-lived objects."""
    with contextlib.suppress(AttributeError):
        _LIBC.malloc_trim(0)
