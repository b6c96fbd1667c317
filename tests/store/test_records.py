import pytest

from edge.config.analysis import Analysis
from edge.model import LeafedgeError
from edge.store.scale_size import ScaleSize
from edge.store.sequence import SeqCeilings


@pytest.mark.parametrize(
    ("name", "read"),
    [("seq-ceilings.json", SeqCeilings), ("scale-size-top.json", lambda folder: ScaleSize(folder, "top"))],
)
def test_state_from_a_later_release_is_refused(tmp_path, name, read):
    (tmp_path / name).write_text('{"format": 2}')
    with pytest.raises(LeafedgeError, match="newer leafedge"):
        read(tmp_path)


@pytest.mark.parametrize(("size", "known"), [("[640, 480]", (640, 480)), ("[0, 0]", None), ("[640", None)])
def test_a_damaged_scale_size_is_learnt_again(tmp_path, size, known):
    stored = f'{{"format": 1, "mm_per_px": 0.5, "scale": null, "scale_size": {size}}}'
    (tmp_path / "scale-size-top.json").write_text(stored)
    assert ScaleSize(tmp_path, "top").of(Analysis(mm_per_px=0.5)) == known
