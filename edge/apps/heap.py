"""Telling glibc when to keep the memory that frames have used, and when to give it back."""

import contextlib
import ctypes

_LIBC = ctypes.CDLL(None)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_LARGEST_IN_HEAP_BYTES = 32 * 2**20  # glibc allows no more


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


def keep_free_memory() -> None:
    """For frames that follow each other at once. Asking for each one's memory anew takes 5% of a replay."""
    with contextlib.suppress(AttributeError):
        _LIBC.mallopt(_M_MMAP_THRESHOLD, _LARGEST_IN_HEAP_BYTES)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 4 * _LARGEST_IN_HEAP_BYTES)
