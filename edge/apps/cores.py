"""How many frames are decoded and measured at once: one for each core, as far as memory allows."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator

from edge.model.constants import MB

# So a 512 MB board measures one frame at a time, and a 1 GB board two.
_MEMORY_FOR_EACH_BYTES = 400 * MB
_STILL_WAITING_S = 5.0


class Cores:
    def __init__(self) -> None:
        memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        self.count = max(1, min(os.process_cpu_count() or 1, memory_bytes // _MEMORY_FOR_EACH_BYTES))
        self._free = threading.Semaphore(self.count)

    @contextlib.contextmanager
    def one(self, still_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Hold a core for the block. `still_waiting` is called every few seconds until one is free."""
        while not self._free.acquire(timeout=_STILL_WAITING_S):
            still_waiting()
        try:
            yield
        finally:
            self._free.release()
