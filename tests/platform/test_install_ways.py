"""Each way that docs/install.md gives to install on another computer. These need PyPI."""

import json

import pytest

from tests.support.commands import save, scene
from tests.support.pages import blocks
from tests.support.roots import shell

pytestmark = [pytest.mark.platform, pytest.mark.timeout(1200)]
ENVIRONMENT, WAYS = (block for block in blocks("docs/install.md", "sh") if block.startswith("uv "))


@pytest.mark.parametrize("install", WAYS.splitlines(), ids=["clone", "git", "wheel"])
def test_an_install_measures_a_picture_without_its_clone(tmp_path, install):
    save(tmp_path / "tray.png", scene().bgr)
    script = f"""
        unset PYTHONPATH
        git clone --quiet "$PROJECT" clone && cd clone
        {ENVIRONMENT.replace("~", str(tmp_path))}
        {install}
        cd .. && rm -rf clone
        "$VIRTUAL_ENV/bin/leafedge" segment tray.png --out found
    """
    shell(script, cwd=tmp_path)
    reading = json.loads((tmp_path / "found/reading.json").read_text())
    assert reading["cover"] == pytest.approx(scene().mask.mean(), rel=0.1)
