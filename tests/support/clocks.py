"""A wall clock that a test can set, for the processes that are given its environment."""

import os
from pathlib import Path

from tests.support import need

# libfaketime 0.9.10 fails the system call behind time.sleep.
_SLEEP_BY_SELECT = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"


class FakedClock:
    def __init__(self, folder):
        library = next(Path(need("faketime")).parents[1].glob("lib/*/faketime/libfaketimeMT.so.1"))
        self._offset = folder / "offset"
        self.jump_to(days=0)
        (folder / "site").mkdir()
        (folder / "site/sitecustomize.py").write_text(_SLEEP_BY_SELECT)
        self.environment = {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(folder / "site"), os.environ.get("PYTHONPATH")])),
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._offset),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
        }

    def jump_to(self, days):
        (draft := self._offset.with_suffix(".next")).write_text(f"{days:+}d")
        draft.replace(self._offset)
