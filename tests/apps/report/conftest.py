import functools
import math

import pytest

from tests.support.reports import Reader, hours, made_up, report_of


@pytest.fixture
def read(open_page, screen):
    """Opens the report of a results folder."""
    return functools.partial(Reader, open_page, screen)


@pytest.fixture(scope="session")
def crop(tmp_path_factory):
    """Six pots of rising size grow by 20% a day for 14 days, but pot 2 stops on 8 March."""

    def areas(day):
        return [
            (900 + 100 * pot) * math.exp(0.2 * (min(int(day), 7) if pot == 2 else int(day)))
            for pot in range(1, 7)
        ]

    frames = [made_up(day, areas(day)) for day in hours(range(14))]
    return report_of(tmp_path_factory.mktemp("crop"), frames)
