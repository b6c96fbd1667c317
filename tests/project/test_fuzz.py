"""A few seeded cases for each parser. `python -m benchmarks.fuzz` runs many more."""

import pytest

from tests.support.fuzz.runner import fuzz
from tests.support.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_spoilt_input_causes_no_traceback_crash_or_hang(tmp_path, name):
    if faults := fuzz(name, tmp_path, cases=TARGETS[name].quick_cases).faults:
        pytest.fail("\n".join(faults), pytrace=False)
