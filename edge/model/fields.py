"""The types of the rows' fields, each with its unit and bounds.

A row declares a field once, with one of these types. Decoders enforce the bounds. Schemas, tables, the report
and Home Assistant's entities learn the rest from `fields_of`.
"""

import functools
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, inspect

_LARGEST = 2**53  # JavaScript and spreadsheets cannot tell larger integers apart


def _in(unit: str, lowest: int = 0, highest: int = _LARGEST) -> Meta:
    return Meta(ge=lowest, le=highest, extra_json_schema={"unit": unit} if unit else None)


type Count = Annotated[int, _in("")]
type Integer = Annotated[int, _in("", -_LARGEST)]
type Amount = Annotated[float, _in("")]
type Number = Annotated[float, _in("", -_LARGEST)]
type Share = Annotated[float, _in("share", highest=1)]
type WholePixels = Annotated[int, _in("px")]
type Pixels = Annotated[float, _in("px")]
type Millimetres = Annotated[float, _in("mm")]
type MillimetresPerPixel = Annotated[float, _in("mm/px")]
type SquareCentimetres = Annotated[float, _in("cm²")]
type Grams = Annotated[float, _in("g")]
type Degrees = Annotated[float, _in("°")]
type PerDay = Annotated[float, _in("1/d", -_LARGEST)]
type Days = Annotated[float, _in("d", -_LARGEST)]
type WholeSeconds = Annotated[int, _in("s")]
type Seconds = Annotated[float, _in("s", -_LARGEST)]
type Milliseconds = Annotated[float, _in("ms")]
type Microseconds = Annotated[int, _in("µs", -_LARGEST)]
type Kelvin = Annotated[int, _in("K", -_LARGEST)]
type Celsius = Annotated[float, _in("°C", -_LARGEST)]
type Lux = Annotated[float, _in("lx", -_LARGEST)]
type Bytes = Annotated[int, _in("B")]
type WholeMegabytes = Annotated[int, _in("MB")]
type Megabytes = Annotated[float, _in("MB")]

type Kind = Literal["text", "choice", "flag", "integer", "number"]
"""Text may be a user's own. A choice is one of a few fixed words."""

_KINDS: dict[type[inspect.Type], Kind] = {
    inspect.StrType: "text",
    inspect.LiteralType: "choice",
    inspect.BoolType: "flag",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
}


class Field(NamedTuple):
    """`unit` and `title` are empty unless the field declares them."""

    name: str
    kind: Kind
    unit: str
    title: str


@functools.cache
def fields_of(row_type: type[msgspec.Struct]) -> tuple[Field, ...]:
    described = inspect.type_info(row_type)
    assert isinstance(described, inspect.StructType)
    return tuple(_field(field.name, field.type, {}) for field in described.fields)


def _field(name: str, declared: inspect.Type, notes: dict[str, Any]) -> Field:
    match declared:
        case inspect.Metadata():
            return _field(name, declared.type, notes | (declared.extra_json_schema or {}))
        case inspect.UnionType():  # the rest is None
            return _field(name, declared.types[0], notes)
        case _:
            return Field(name, _KINDS[type(declared)], notes.get("unit", ""), notes.get("title", ""))
