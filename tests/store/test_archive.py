from datetime import timedelta

import numpy as np

from edge.capture.pictures import read_header, read_picture
from edge.model.frames import Capture
from edge.store.archive import Archive
from tests.support.commands import scene
from tests.support.samples import START, origin


def nth(seq):
    return origin(seq=seq, captured_at=START + timedelta(hours=9 * seq), capture=Capture(file="葉.png"))


def test_the_newest_frames_are_kept_whole_within_the_quota_across_restarts(tmp_path):
    for seq in range(1, 21):
        Archive(tmp_path, 200_000, 0).keep(scene().bgr, nth(seq))
    kept = sorted(tmp_path.glob("*/*"))
    assert 150_000 < sum(path.stat().st_size for path in kept) <= 200_000
    assert [read_header(path).origin for path in kept] == [nth(seq) for seq in range(21 - len(kept), 21)]
    assert set(tmp_path.iterdir()) == {path.parent for path in kept}
    assert np.array_equal(read_picture(kept[-1]), scene().bgr)


def test_below_the_floor_frames_are_skipped_and_counted(tmp_path):
    archive = Archive(tmp_path, 1e9, 1e18)
    archive.keep(scene().bgr, nth(1))
    assert (archive.skips, list(tmp_path.iterdir())) == (1, [])


def test_a_moment_of_full_disk_costs_one_old_frame_and_is_counted(disk, caplog):
    archive = Archive(disk.folder / "top", 100e6, floor_bytes=3e6)
    for seq in range(1, 32):
        if seq == 31:
            disk.fill(leaving_bytes=100_000)
        archive.keep(scene().bgr, origin(seq=seq + 100))
    assert sorted(int(path.name[:9]) for path in disk.folder.glob("top/*/*.png")) == [*range(102, 132)]
    assert (archive.drops, archive.skips) == (1, 0)
    assert "replace old ones" in caplog.text
