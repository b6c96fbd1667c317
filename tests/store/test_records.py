import os

import pytest

from edge.config.analysis import Analysis
from edge.model.errors import LeafedgeError
from edge.store.scale_size import ScaleSize
from edge.store.sequence import SeqCeilings


@pytest.mark.parametrize(
    ("name", "read"),
    [("seq-ceilings.json", SeqCeilings), ("scale-size-top.json", lambda folder: ScaleSize(folder, "top"))],
)
def test_state_from_a_later_release_is_refused(tmp_path, name, read):
    (tmp_path / name).write_text('{"format": 99}')
    with pytest.raises(LeafedgeError, match="newer leafedge"):
        read(tmp_path)


@pytest.mark.parametrize(("size", "known"), [("[640, 480]", (640, 480)), ("[0, 0]", None), ("[640", None)])
def test_a_damaged_scale_size_is_learnt_again(tmp_path, size, known):
    stored = f'{{"format": 1, "mm_per_px": 0.5, "scale": null, "scale_size": {size}}}'
    (tmp_path / "scale-size-top.json").write_text(stored)
    assert ScaleSize(tmp_path, "top").of(Analysis(mm_per_px=0.5)) == known


def test_an_odd_first_frame_does_not_set_the_scale_but_a_settled_size_stays(tmp_path):
    def learnt(size):
        return ScaleSize(tmp_path, "top").learn(Analysis(mm_per_px=0.5), size)

    half, full = (320, 240), (640, 480)
    assert [learnt(size) for size in [half, *[full] * 20, *[half] * 50]] == [half, *[full] * 70]


@pytest.mark.parametrize(("lead", "usual"), [(11, (640, 480)), (12, (320, 240))])
def test_a_size_is_settled_by_a_lead_of_twelve_frames(tmp_path, lead, usual):
    scale_size, sizes = ScaleSize(tmp_path, "top"), [(320, 240)] * lead + [(640, 480)] * 20
    assert [scale_size.learn(Analysis(mm_per_px=0.5), size) for size in sizes][-1] == usual


def test_every_seq_is_covered_across_restarts(tmp_path):
    for seq in 1, 1000, 1001, 5000:
        SeqCeilings(tmp_path).cover("top", seq)
        SeqCeilings(tmp_path).cover("side", 1)
        assert seq <= SeqCeilings(tmp_path).of("top") < seq + 1000


@pytest.mark.parametrize(
    "stored",
    [
        b'{"format": 1, "ceilings": {"\xff": 9}}',
        b'{"format": 1, "ceilings": {"top": -9}}',
        b'{"a":' * 100_000,
    ],
    ids=["not UTF-8", "negative", "deep"],
)
def test_damaged_ceilings_count_as_none(tmp_path, stored):
    (tmp_path / "seq-ceilings.json").write_bytes(stored)
    assert SeqCeilings(tmp_path).of("top") == 0


def test_a_pipe_in_place_of_a_record_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "seq-ceilings.json")
    assert SeqCeilings(tmp_path).of("top") == 0
