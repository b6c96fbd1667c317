"""`columns.csv`, which tells pandas and R the types that they would otherwise guess from the cells."""

from pathlib import Path

import msgspec

from edge.apps.own_file import OwnFile
from edge.experiments.groups import GroupDay
from edge.model.fields import Kind, fields_of
from edge.model.rows import SCHEMA
from edge.store.results import TABLES
from edge.store.tables import csv_header, csv_rows

ROW_TYPES = TABLES | {"groups.csv": GroupDay}

_OPENING = "\ufeffschema,table,column,type,".encode()
_TYPES: dict[Kind, str] = {"choice": "text", "flag": "boolean"}


class _Column(msgspec.Struct, frozen=True):
    schema: int
    table: str
    column: str
    type: str
    unit: str


def write_columns(folder: Path) -> None:
    columns = [
        _Column(SCHEMA, table, field.name, _TYPES.get(field.kind, field.kind), field.unit)
        for table, row_type in ROW_TYPES.items()
        for field in fields_of(row_type)
    ]
    OwnFile(folder / "columns.csv", _OPENING).write(csv_header(_Column) + csv_rows(columns))
