"""The progress bar of the long commands."""

import threading

from tqdm import tqdm

__all__ = ["tqdm"]

# tqdm's own lock works between processes, so Python would start another process just to track it.
tqdm.set_lock(threading.RLock())
