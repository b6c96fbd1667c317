"""Changing one camera's keys in the text of a config. All else stays as typed, and so do the comments.

Only the characters of the changed values are replaced. Editors that rebuild the document tie a comment to the
table above it, and so part it from the lines below, which it usually describes.
"""

import copy
import difflib
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from edge.config.load import as_plain_text
from edge.config.presets import preset_of
from edge.config.toml_spans import KeyPath, Span, TomlSpans
from edge.model.errors import ConfigError

_LINE_BREAK = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")
_INDENTED_COMMENTS = re.compile(r"(?:[ \t]{8,}#[^\r\n]*(?:\r\n?|\n))*")  # a line's comment that runs on
_BLANKS = re.compile(r"[ \t]*")
_INDENT = "    "


def with_camera_keys(text: str, camera: str, values: Mapping[str, object]) -> str:
    """Return the config's text with these values in the camera's table.

    A value of None removes its key. If the text has no camera, this one is added, and the values must
    then give its source.
    """
    mark, text = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
    line_break = found[0] if (found := _LINE_BREAK.search(text)) else "\n"
    is_unended = bool(text) and not text.endswith(("\r", "\n"))
    text += line_break * is_unended
    if "camera" not in _loaded(text):
        lines = ["", "[[camera]]", f'id = "{camera}"', ""]
        text += line_break.join(lines if text else lines[1:])
    before = _loaded(text)
    wanted = _with_keys(before, camera, values)
    editor = _Editor(text, line_break)
    editor.change((), before, wanted)
    edited = editor.result()
    try:
        if _loaded(edited) == wanted:
            return mark + (edited.removesuffix(line_break) if is_unended else edited)
    except tomllib.TOMLDecodeError:
        pass
    raise ConfigError("this config's layout cannot be edited safely; put each camera's tables right below it")


def _loaded(text: str) -> dict[str, Any]:
    return tomllib.loads(as_plain_text(text))


def _with_keys(config: dict[str, Any], camera: str, values: Mapping[str, object]) -> dict[str, Any]:
    config = copy.deepcopy(config)
    table = next((table for table in config["camera"] if table.get("id") == camera), None)
    if table is None:
        raise ConfigError(f'the config no longer has a camera "{camera}"')
    shared = preset_of(table, config)
    for key, value in values.items():
        if value is None and key not in shared:
            table.pop(key, None)
        else:
            table[key] = False if value is None else value
    return config


class _Editor:
    """Gathers replacements, none of which overlap, and makes them together."""

    def __init__(self, text: str, line_break: str) -> None:
        self._text, self._line_break, self._spans = text, line_break, TomlSpans(text)
        self._replacements: list[tuple[int, int, str]] = []
        self._new_tables: list[tuple[int, int, str]] = []
        self._paths_within: dict[KeyPath, list[KeyPath]] = defaultdict(list)
        for path in [*self._spans.headings, *self._spans.values]:
            for length in range(1, len(path) + 1):
                self._paths_within[path[:length]].append(path)

    def result(self) -> str:
        pieces, done = [], 0
        # Where a key and a table are added at one place, the key goes first. It would otherwise land in the
        # table.
        for start, end, new in sorted([*self._replacements, *self._new_tables], key=lambda each: each[:2]):
            pieces += [self._text[done:start], new.replace("\n", self._line_break)]
            done = end
        return "".join([*pieces, self._text[done:]])

    def change(self, path: KeyPath, old: Any, new: Any) -> None:
        """Gather the replacements that turn the value at `path` from `old` to `new`.

        None means that the key is absent.
        """
        span = self._spans.values.get(path)
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict) and (not span or old.keys() == new.keys()):
            for key in old | new:
                self.change((*path, key), old.get(key), new.get(key))
        elif _are_tables(old) and _are_tables(new) and (not span or self._has_a_line_each(path, len(old))):
            self._change_tables(path, old, new)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                self.change((*path, index), *pair)
        elif span and new is not None:
            self._replace(path, span, new)
        else:
            self._remove(path)
            if new is not None:
                self._add_key(path, new)

    def _change_tables(self, path: KeyPath, old: list[Any], new: list[Any]) -> None:
        """Change a list of tables.

        Old and new ones are paired first, so that each pot or shape keeps its comments when others come and
        go.
        """
        matcher = difflib.SequenceMatcher(None, range(len(old)), _origins(old, new), autojunk=False)
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            paired = min(old_end - old_start, new_end - new_start)
            for step in range(paired):
                self.change((*path, old_start + step), old[old_start + step], new[new_start + step])
            for index in range(old_start + paired, old_end):
                self._remove((*path, index))
            if added := new[new_start + paired : new_end]:
                self._add_tables(path, old_end, added)

    def _replace(self, path: KeyPath, span: Span, new: object) -> None:
        self._lift_comments(span)
        is_key_of_a_line = self._begins_line(span.start) and path[:-1] not in self._spans.values
        spelt = _spelt_in_lines(new) if is_key_of_a_line else _spelt(new)
        self._replacements.append((span.value_start, span.end, spelt))

    def _remove(self, path: KeyPath) -> None:
        """Remove a key or a table, with all that is in it. Its comments stay on the lines where they were."""
        reached = 0
        spans = self._spans.headings, self._spans.values
        within = [
            (each[inner], inner) for inner in self._paths_within[path] for each in spans if inner in each
        ]
        for span, inner in sorted(within, key=lambda pair: pair[0]):
            if span.start >= reached:
                self._lift_comments(span)
                reached = self._blanks_end(self._spans.commas.get(inner, span.end - 1) + 1)
                if self._text[reached] == "#":
                    self._replacements.append((span.start, reached, ""))
                else:
                    self._replacements.append((self._line_start(span.start), self._line_end(reached), ""))

    def _lift_comments(self, span: Span) -> None:
        """Copy the comments from inside a value that is being replaced or removed to just above it."""
        start = self._line_start(span.start)
        if _LINE_BREAK.search(self._text, span.start, span.end):
            inside = (each[0] for each in self._spans.comments if span.start < each.start() < span.end)
            self._insert(start, "".join(f"{comment}\n" for comment in inside))

    def _add_key(self, path: KeyPath, value: object) -> None:
        """Add a key below the last key of its table, above any comments that introduce the next table."""
        length = max(length for length in range(len(path)) if path[:length] in self._spans.last_lines)
        last = self._spans.last_lines[path[:length]]
        line = f"{self._indent_of(last)}{'.'.join(map(str, path[length:]))} = {_spelt_in_lines(value)}\n"
        self._insert(self._below(last), line)

    def _add_tables(self, path: KeyPath, index: int, tables: list[Any]) -> None:
        """Insert tables at this index of a list, written in the same form as the others."""
        neighbour = (*path, max(index - 1, 0))
        if span := self._spans.values.get(neighbour):
            if index and neighbour not in self._spans.commas:
                self._insert(span.end, ",")
            lines = [f"{self._indent_of(span)}{_spelt(table)}," for table in tables]
            at = self._below(span) if index else self._line_start(span.start)
        else:
            heading = f"[[{'.'.join(name for name in path if isinstance(name, str))}]]"
            lines = [line for table in tables for line in ("", heading, *_spelt_keys(table))]
            at = self._below(self._spans.last_lines[neighbour if index else path[:-1]])
        self._new_tables.append((at, at, "".join(f"{line}\n" for line in lines)))

    def _has_a_line_each(self, path: KeyPath, count: int) -> bool:
        """Whether each item of a list, and its closing bracket, begins a line, and each comma directly
        follows its item.
        """
        values, commas = self._spans.values, self._spans.commas
        items = [(*path, index) for index in range(count)]
        starts = [*(values[item].start for item in items), values[path].end - 1]
        are_commas_near = all(commas.get(item, values[item].end) == values[item].end for item in items)
        return are_commas_near and all(map(self._begins_line, starts))

    def _insert(self, at: int, new: str) -> None:
        self._replacements.append((at, at, new))

    def _below(self, span: Span) -> int:
        return _end_of(_INDENTED_COMMENTS, self._text, self._line_end(span.end))

    def _begins_line(self, at: int) -> bool:
        return not self._text[self._line_start(at) : at].strip()

    def _indent_of(self, span: Span) -> str:
        return self._text[self._line_start(span.start) : span.start]

    def _line_start(self, at: int) -> int:
        after_line_feed = self._text.rfind("\n", 0, at) + 1
        return max(after_line_feed, self._text.rfind("\r", after_line_feed, at) + 1)

    def _line_end(self, at: int) -> int:
        return _end_of(_REST_OF_LINE, self._text, at)

    def _blanks_end(self, at: int) -> int:
        return _end_of(_BLANKS, self._text, at)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    return found.end() if (found := pattern.match(text, at)) else at


def _are_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _origins(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> list[int]:
    """Return, for each new table, the index of the old one with the same name, id or shape, or -1 if there is
    none.
    """

    def marks(table: dict[str, Any]) -> list[str]:
        shapes = [_spelt(table[key]) for key in ("box", "circle", "polygon") if key in table]
        return [*(_spelt(table[key]) for key in ("name", "id") if key in table), *shapes]

    index_of = {mark: index for index, table in enumerate(old) for mark in marks(table)}
    return [next((index_of[mark] for mark in marks(table) if mark in index_of), -1) for table in new]


def _spelt(value: object) -> str:
    match value:
        case dict():
            return f"{{ {', '.join(_spelt_keys(value))} }}"
        case list():
            return f"[{', '.join(map(_spelt, value))}]"
        case float() if value.is_integer():
            return str(int(value))
    return json.dumps(value, ensure_ascii=False)  # JSON's numbers, switches and strings are TOML's too


def _spelt_keys(table: dict[str, object]) -> list[str]:
    return [f"{key} = {_spelt(table[key])}" for key in sorted(table, key=lambda key: key != "name")]


def _spelt_in_lines(value: Any) -> str:
    if not _are_tables(value):
        return _spelt(value)
    return "[\n" + "".join(f"{_INDENT}{_spelt(table)},\n" for table in value) + "]"
