from datetime import timedelta

import numpy as np

from edge.capture.pictures import read_header, read_picture
from edge.model import Capture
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
    assert np.array_equal(read_picture(kept[-1]), scene().bgr)


def test_below_the_floor_frames_are_skipped_and_counted(tmp_path):
    archive = Archive(tmp_path, 1e9, 1e18)
    archive.keep(scene().bgr, nth(1))
    assert (archive.skips, list(tmp_path.iterdir())) == (1, [])
