"""Turns a failed check of the settings into a message with the key and what is allowed."""

import difflib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import inspect


def explain(error: msgspec.ValidationError, values: Mapping[str, object], table: type) -> str:
    problem, place = _problem_and_place(error, values)
    steps = [int(index) if index else key for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", place)]
    kind, value = _follow(inspect.type_info(table), values, steps)

    if error.__cause__:
        advice = problem
    elif unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        advice = _unknown_key(unknown[1], list(_keys(kind, value)))
    elif missing := re.fullmatch(r"Object missing required field `(\w+)`", problem):
        advice = f"the key {missing[1]} is missing; it must be {_allowed(_keys(kind, value)[missing[1]])}"
    elif isinstance(value, dict) and steps and isinstance(_plain(kind), inspect.VarTupleType):
        advice = f"write each of these tables with double brackets, [[{'.'.join(map(str, steps[::2]))}]]"
    else:
        advice = f"{_shown(value, steps)} is not allowed; it must be {_allowed(kind)}"
    return f"{_spelt(steps)}: {advice}" if steps else advice


def _problem_and_place(error: msgspec.ValidationError, keys: Iterable[str]) -> tuple[str, str]:
    """Split msgspec's message into the problem and the path of its key.

    A problem at the top level has no path, even if the user's own text in the message looks like one.
    """
    at_the_top = [str(error.__cause__), *(f"Object contains unknown field `{key}`" for key in keys)]
    problem, mark, place = str(error).rpartition(" - at `$")
    return (problem, place) if mark and str(error) not in at_the_top else (str(error), "")


def _shown(value: object, steps: list[str | int]) -> str:
    """Return the value as a message may show it.

    Anything like a url or a secret is hidden, whatever its key.
    """
    text = json.dumps(value, default=str)
    return "this" if "url" in steps or re.search("://|@|passw|token", text, re.IGNORECASE) else text[:60]


def _spelt(steps: list[str | int]) -> str:
    """Return the path of a key in words, as in "camera #1, grid.box #3"."""
    text = "".join(f" #{step + 1}" if isinstance(step, int) else f".{step}" for step in steps)
    return re.sub(r"(#\d+)\.", r"\1, ", text).removeprefix(".")


def _unknown_key(key: str, known: list[str]) -> str:
    guess = "".join(f"did you mean {close}? " for close in difflib.get_close_matches(key, known, n=1))
    return f"unknown key {json.dumps(key)}: {guess}The keys here are {', '.join(sorted(known))}"


def _follow(kind: inspect.Type, value: Any, steps: Iterable[str | int]) -> tuple[inspect.Type, Any]:
    """Follow a path of keys and indices, and return the declared type and the given value at its end."""
    for step in steps:
        plain = _plain(kind)
        if isinstance(step, str):
            kind = _keys(kind, value)[step]
        elif isinstance(plain, inspect.TupleType):
            kind = plain.item_types[step]
        elif isinstance(plain, inspect.VarTupleType):
            kind = plain.item_type
        value = value[step]
    return kind, value


def _choices(kind: inspect.Type) -> list[inspect.Type]:
    """Return the types that a key allows. None is left out, since TOML has no null."""
    members = kind.types if isinstance(kind, inspect.UnionType) else [kind]
    return [member for member in members if not isinstance(member, inspect.NoneType)]


def _plain(kind: inspect.Type) -> inspect.Type:
    first = _choices(kind)[0]
    return first.type if isinstance(first, inspect.Metadata) else first


def _keys(kind: inspect.Type, value: dict[str, object]) -> dict[str, inspect.Type]:
    """The keys of a table. Those of a camera depend on its `source`."""
    tables = [choice for choice in _choices(kind) if isinstance(choice, inspect.StructType)]
    keys: dict[str, inspect.Type] = {}
    for table in tables:
        if table.tag_field:
            keys[table.tag_field] = inspect.LiteralType(tuple(str(other.tag) for other in tables))
        if table.tag_field is None or value.get(table.tag_field) == table.tag:
            keys |= {field.encode_name: field.type for field in table.fields}
    return keys


def _allowed(kind: inspect.Type) -> str:
    return " or ".join(dict.fromkeys(map(_describe, _choices(kind))))


def _describe(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata(extra_json_schema={"description": description}):
            return str(description)
        case inspect.LiteralType(values=values):
            return "one of " + ", ".join(json.dumps(value) for value in values)
        case inspect.IntType() | inspect.FloatType():
            bounds = {"above": kind.gt, "at least": kind.ge, "below": kind.lt, "at most": kind.le}
            limits = " and ".join(f"{word} {at:.10g}" for word, at in bounds.items() if at is not None)
            number = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            return f"{number}, {limits}, without quotes"
        case inspect.BoolType():
            return "true or false, without quotes"
        case inspect.StructType():
            return "a table, written with single brackets"
        case inspect.VarTupleType():
            return f"a list of up to {kind.max_length} tables"
    return "text in quotes"
