"""Loads tables in real pandas and R, and says what each made of every column."""

import contextlib
import os
import subprocess
from pathlib import Path

import pandas as pd

from tests.support import need
from tests.support.pages import blocks

_PANDAS_TYPES = {"str": "text", "Int64": "integer", "int64": "integer", "float64": "number"}
_R_TYPES = {"character": "text", "integer": "number", "numeric": "number", "logical": "flag"}
_FROM_R = {"text": lambda cell: bytes.fromhex(cell).decode(), "number": float, "flag": "TRUE".__eq__}
# A line for each column: its table, name, class and cells. Text is in hexadecimal, so any of it survives.
_R_DUMP = r"""
hex <- function(text) paste(charToRaw(text), collapse = "")
for (path in commandArgs(TRUE)) {
  rows <- read_table(dirname(path), basename(path))
  for (name in names(rows)) {
    column <- rows[[name]]
    cells <- if (is.character(column)) vapply(column, hex, "") else as.character(column)
    writeLines(paste(c(path, name, class(column), ifelse(is.na(column), "null", cells)), collapse = "\t"))
  }
}
"""
_PLAIN = {
    "python": "import pandas as pd\nread_table = lambda folder, name: pd.read_csv(f'{folder}/{name}')",
    "r": "read_table <- function(folder, name) read.csv(file.path(folder, name))",
}


def in_pandas(folder, paths, *, plain=False):
    """By path and name, each column's type and cells. The docs' example reads `folder`/results."""
    names = {}
    with contextlib.chdir(folder):
        exec(_script("python", plain), names)
    tables = {path: names["read_table"](path.parent, path.name) for path in paths}
    return {path: {name: _column(table[name]) for name in table} for path, table in tables.items()}


def in_r(folder, paths, *, plain=False, locale="C.UTF-8"):
    """As `in_pandas`. A warning is an error."""
    (folder / "load.R").write_text("\n".join(["options(warn = 2)", _script("r", plain), _R_DUMP]))
    command, env = [need("Rscript"), "--vanilla", "load.R", *paths], os.environ | {"LC_ALL": locale}
    tables = {path: {} for path in paths}
    for line in subprocess.check_output(command, cwd=folder, env=env, text=True).splitlines():
        path, name, r_class, *cells = line.split("\t")
        kind = _R_TYPES[r_class]
        tables[Path(path)][name] = kind, [None if cell == "null" else _FROM_R[kind](cell) for cell in cells]
    return tables


def _script(language, plain):
    return _PLAIN[language] if plain else blocks("docs/tables.md", language)[0]


def _column(series):
    kind = "flag" if pd.api.types.infer_dtype(series) == "boolean" else _PANDAS_TYPES[str(series.dtype)]
    return kind, [None if pd.isna(cell) else cell for cell in series.tolist()]
