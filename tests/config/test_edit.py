"""Editing a config's text: the right values come out, and every comment stays in its place."""

import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.edit import with_camera_keys

CAMERA = '[[camera]]\nid = "top"\n'
BASIL, MINT, DILL = (
    {"name": name, "circle": [x, 0.5, 0.1]} for name, x in [("basil", 0.2), ("mint", 0.5), ("dill", 0.8)]
)
LISTED = """\
pot = [  # herbs
  # on the left
  { name = "basil", circle = [0.2, 0.5, 0.1] },  # sweet
  { name = "mint", circle = [0.5, 0.5, 0.1] }  # spreads
]
"""
TABLES = """
# on the left
[[camera.pot]]  # sweet
name = 'basil'
circle = [0.2, 0.5, 0.1]

# in the middle
[[camera.pot]]
name = "mint"  # spreads
circle = [0.5, 0.5, 0.1]
"""
LAYOUTS = [
    "",
    LISTED,
    TABLES,
    'pot = [{ name = "#]", box = [0, 0, 1, 1] }]  # one line\n',
    'pot = [\n  { name = "a", box = [0, 0, 1, 1] }  # no comma\n  , { name = "b", box = [0, 0, 1, 1] }\n]\n',
    'grid.rows = 3  # deep\n"grid" . columns = 2\nnote = """\n# no comment\n[x]"""\n',
    "grid = {\n  rows = 3,  # deep\n  columns = 2,\n}\n",
    "\n  [camera.grid]  # tray\n  rows = 3\n  columns = 2\n  box = [\n    0,  # left\n    0, 1, 1,\n  ]\n",
    "[mqtt]\n# late\n[camera.grid]\nrows = 3\ncolumns = 2\n",
]
NEXT = '\n# the other one\n[[camera]]\nid = "side"\n[[camera.pot]]\nname = "basil"\nbox = [0, 0, 1, 1]  # end'

shapes = st.sampled_from([{"circle": [0.2, 0.5, 0.1]}, {"circle": [0.5, 0.5, 0.1]}, {"box": [0, 0, 1, 0.5]}])
names = st.sampled_from(["basil", "mint", "a", 'é "\\ 🌱'])
pots = st.lists(st.builds(lambda name, shape: {"name": name} | shape, names, shapes), min_size=1, max_size=4)
grids = st.fixed_dictionaries(
    {"rows": st.integers(2, 3), "columns": st.just(2)}, optional={"box": st.just([0.1, 0, 1, 1e-05])}
)
changes = st.fixed_dictionaries(
    {}, optional={"pot": st.none() | pots, "grid": st.none() | grids, "area": shapes}
)


@pytest.mark.parametrize("keys", LAYOUTS)
@given(changes, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", NEXT]))
def test_any_edit_of_any_layout_keeps_the_rest(keys, values, line_break, rest):
    text = CAMERA + keys + rest
    edited = with_camera_keys(text.replace("\n", line_break), "top", values)
    assert set(re.findall(r"\r\n?|\n", edited)) == {line_break}
    edited, expected = edited.replace(line_break, "\n"), tomllib.loads(text)
    expected["camera"][0] = {key: value for key, value in (expected["camera"][0] | values).items() if value}
    assert tomllib.loads(edited) == expected
    assert sorted(re.findall("# .*", edited)) == sorted(re.findall("# .*", text))
    assert edited.endswith(rest)


def test_a_listed_pot_keeps_its_comment_when_others_go_and_come():
    assert with_camera_keys(CAMERA + LISTED, "top", {"pot": [MINT | {"name": "sage"}, DILL]}) == CAMERA + (
        "pot = [  # herbs\n"
        "  # on the left\n"
        "  # sweet\n"
        '  { name = "sage", circle = [0.5, 0.5, 0.1] },  # spreads\n'
        '  { name = "dill", circle = [0.8, 0.5, 0.1] },\n'
        "]\n"
    )


def test_a_new_table_goes_above_the_comment_of_the_next_camera():
    edited = with_camera_keys(CAMERA + TABLES + NEXT, "top", {"pot": [BASIL, MINT, DILL], "method": "kaco"})
    added = '\n[[camera.pot]]\nname = "dill"\ncircle = [0.8, 0.5, 0.1]\n'
    assert edited == CAMERA + 'method = "kaco"\n' + TABLES + added + NEXT


def test_a_changed_value_keeps_the_spacing_and_comment_of_its_line():
    text = CAMERA + "[camera.grid]\nrows    = 3   # front to back\ncolumns = 2\n"
    assert with_camera_keys(text, "top", {"grid": {"rows": 4, "columns": 2}}) == text.replace("3", "4")
