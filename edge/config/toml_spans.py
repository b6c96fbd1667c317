"""Where each table, key and list item stands in the text of a valid TOML file."""

import re
import tomllib
from collections import Counter
from typing import NamedTuple

type KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
      "{3} (?: \\. | [^\\] )*? "{3,5} | '{3} .*? '{3,5} | " (?: \\. | [^"\\] )* " | '[^']*'
    | \# [^\r\n]* | [\r\n\[\]{},=] | [^\s\[\]{},="'\#]+
    """,
    re.VERBOSE | re.DOTALL,
)
_LINE_BREAKS = "\r", "\n"


class Span(NamedTuple):
    """A heading, a key with its value, or an item of a list. `end` lies before any comma or comment."""

    start: int
    value_start: int
    end: int


class TomlSpans:
    """The position of each heading and value in a TOML text.

    The text must be valid, and may have any line endings.
    """

    def __init__(self, text: str) -> None:
        self.headings: dict[KeyPath, Span] = {}
        self.values: dict[KeyPath, Span] = {}
        self.last_lines: dict[KeyPath, Span] = {(): Span(0, 0, 0)}
        """For each heading, the last key below it, or else the heading itself."""
        self.commas: dict[KeyPath, int] = {}
        """The position of the comma that follows each item."""
        tokens = list(_TOKEN.finditer(text))
        self.comments = [token for token in tokens if token[0].startswith("#")]
        self._text, self._next = text, 0
        self._tokens = [token for token in tokens if not token[0].startswith("#")]
        self._tables_seen: Counter[KeyPath] = Counter()
        table: KeyPath = ()
        while token := self._upcoming():
            if token == "[":
                table = self._read_heading()
            else:
                self.last_lines[table] = self.values[self._read_key(table)]

    def _upcoming(self) -> str:
        """The next token that is not a line break. It is empty at the end."""
        while self._next < len(self._tokens) and self._tokens[self._next][0] in _LINE_BREAKS:
            self._next += 1
        return self._tokens[self._next][0] if self._next < len(self._tokens) else ""

    def _take_until(self, *stops: str) -> tuple[int, int]:
        start = self._tokens[self._next].start()
        while self._next < len(self._tokens) and self._tokens[self._next][0] not in stops:
            self._next += 1
        return start, self._tokens[self._next - 1].end()

    def _read_heading(self) -> KeyPath:
        start, end = self._take_until(*_LINE_BREAKS)
        heading = self._text[start:end]
        *parents, name = _names_in(heading.strip("[]"))
        path: KeyPath = ()
        for parent in parents:
            path = (*path, parent)
            if path in self._tables_seen:
                path = (*path, self._tables_seen[path] - 1)
        path = (*path, name)
        if heading.startswith("[["):
            self._tables_seen[path] += 1
            path = (*path, self._tables_seen[path] - 1)
        self.headings[path] = self.last_lines[path] = Span(start, start, end)
        return path

    def _read_key(self, table: KeyPath) -> KeyPath:
        start, end = self._take_until("=")
        self._next += 1
        return self._read_value((*table, *_names_in(self._text[start:end])), start)

    def _read_value(self, path: KeyPath, start: int) -> KeyPath:
        first = self._tokens[self._next]
        if first[0] in ("[", "{"):
            end = self._read_items(path, is_list=first[0] == "[")
        else:
            _, end = self._take_until(",", "]", "}", *_LINE_BREAKS)
        self.values[path] = Span(start, first.start(), end)
        return path

    def _read_items(self, path: KeyPath, *, is_list: bool) -> int:
        self._next += 1
        count = 0
        while self._upcoming() not in ("]", "}"):
            start = self._tokens[self._next].start()
            item = self._read_value((*path, count), start) if is_list else self._read_key(path)
            count += 1
            if self._upcoming() == ",":
                self.commas[item] = self._tokens[self._next].start()
                self._next += 1
        self._next += 1
        return self._tokens[self._next - 1].end()


def _names_in(dotted_key: str) -> list[str]:
    names, table = [], tomllib.loads(f"{dotted_key} = 0")
    while table:
        [(name, table)] = table.items()
        names.append(name)
    return names
