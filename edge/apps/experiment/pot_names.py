"""Finding the pot that a spreadsheet's cell names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from edge.config.sheet import tidy

_MOST_LISTED = 8


class PotNames:
    """The pots of one camera."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._alike: defaultdict[str, list[str]] = defaultdict(list)
        for name in self._names:
            self._alike[plain_spelling(name)].append(name)

    def find(self, typed: str) -> str | None:
        """Return the pot that this text names, or None.

        Case, and the way that a whole number is written, are ignored unless they tell two pots apart.
        """
        alike = self._alike.get(plain_spelling(typed), [])
        if len(alike) == 1:
            return alike[0]
        return next((name for name in alike if tidy(name) == typed), None)

    def __str__(self) -> str:
        more = len(self._names) - _MOST_LISTED
        listed = ", ".join(self._names[:_MOST_LISTED]) or "not set: give it a grid or pots"
        return f"{listed} and {more} more" if more > 0 else listed


def plain_spelling(name: str) -> str:
    """Return a name in the form in which names are compared.

    A spreadsheet may save pot 1 as 1.0 or 1,0, and pot 01 as 1.
    """
    name = tidy(name).casefold()
    number = re.fullmatch(r"(\d+)(?:[.,]0{1,2})?", name)  # 1,000 is not 1
    if not number:
        return name
    return number[1].lstrip("0") or "0"
