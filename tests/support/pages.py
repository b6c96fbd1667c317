"""The examples that the README and the docs show."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    """The text of each of a page's fenced blocks in this language."""
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def without_numbers(printed):
    """The lines of some output, for comparing with a sample whose measurements may differ a little."""
    return [" ".join(re.sub(r"\d[\d.]*", "N", line).split()) for line in printed.splitlines()]
