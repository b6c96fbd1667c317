"""How many frames a replay measures at once."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from edge.apps.replay import work
from edge.cli.pictures import replay
from tests.support.commands import write_frames


@pytest.mark.parametrize(
    ("memory_mb", "options", "threads"),
    [(430, [], 1), (950, [], 2), (8000, [], 4), (430, ["--jobs", "3"], 3)],
)
def test_a_board_of_four_cores_uses_as_many_as_its_memory_allows(
    tmp_path, monkeypatch, memory_mb, options, threads
):
    board, sysconf, sizes = {"SC_PHYS_PAGES": memory_mb * 256, "SC_PAGE_SIZE": 4096}, os.sysconf, []
    monkeypatch.setattr(os, "sysconf", lambda name: board.get(name) or sysconf(name))
    monkeypatch.setattr(os, "process_cpu_count", lambda: 4)
    monkeypatch.setattr(
        work, "ThreadPoolExecutor", lambda size: sizes.append(size) or ThreadPoolExecutor(size)
    )
    write_frames(tmp_path / "frames")
    done = CliRunner().invoke(replay, [f"{tmp_path}/frames", "--out", f"{tmp_path}/out", *options])
    assert (done.exit_code, sizes) == (0, [threads]), done.output
