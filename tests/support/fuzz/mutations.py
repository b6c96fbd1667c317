"""Ways to spoil a valid input. Each takes the input and a random generator, and returns new bytes."""

import contextlib
import copy
import json
import math
import sqlite3
import tomllib
import zlib

import msgspec
import tomlkit

from edge.model.ids import digest

_WHOLE = [0, 1, -1, 2, 255, 256, 20_001, 2**31, 2**53 + 1, 2**63 - 1, -(2**63), 2**64 - 1, 10**400]
_REAL = [-0.0, 0.5, 1.0, -1.5, 5e-324, 1e-300, 1e-9, 1e9, 1e308, -1e308, math.inf, -math.inf, math.nan]
_TEXT = ["", " ", "0", "..", "a/b", "~x", "\0", "\n", "é²٣", "\ud800", "%", "x" * 5000, " - at `$.x[9]`"]
_TIMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2027-03-01"]
_ODD_VALUES = [*_WHOLE, *_REAL, *_TEXT, *_TIMES, None, True, False, b"", b"\0\xff", [], [[]], {}, [{}]]
_ODD_BYTES = [
    *(bytes([byte]) for byte in b"\0\x01\x7f\x80\xff\n\r\"'\\#%,.-/:=[]{}"),
    *(bytes([byte]) * length for byte in b"\0\xff9" for length in (2, 4, 8, 4096)),
    *(opening * 100_000 for opening in (b"[", b"\x91", b'{"a":')),
    *(text.encode() for text in ("1e999", "\\ud800", "\\u0000", "\ufeff", "\u202f", "٣", "²")),
]


def in_bytes(data, random):
    """As a bad card, a cut copy or a slip in an editor would. Headers, at the start, are hit most."""
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 1, 2, 4, 16])):
        at = random.randint(0, min(len(data), random.choice([200, len(data), len(data)])))
        length, odd = random.choice([1, 2, 4, 16, 256]), random.choice(_ODD_BYTES)
        piece = data[random.randint(0, len(data)) :][:length]
        flipped = bytes(byte ^ 1 << random.randrange(8) for byte in data[at : at + 1])
        overwrites = [(1, flipped)] * 3 + [(len(new), new) for new in (odd, piece, random.randbytes(length))]
        removed, added = random.choice([*overwrites, (0, odd), (0, piece), (length, b""), (len(data), b"")])
        data[at : at + removed] = added
    return bytes(data)


def in_value(value, random):
    """Replace, remove or repeat a few of the parts of nested lists and dicts."""
    root = [value]
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        places = list(_places(root))
        # A level is chosen first, or the many numbers in long lists would crowd out the few keys above them.
        level = random.choice(sorted({depth for depth, _, _ in places}))
        _, parent, key = random.choice([place for place in places if place[0] in (level, level + 1)])
        _, other_parent, other_key = random.choice(places)
        other, action = copy.deepcopy(other_parent[other_key]), random.randrange(8)
        if action == 0 and parent is not root:
            del parent[key]
        elif action == 1 and isinstance(parent, list):
            parent.insert(key, copy.deepcopy(parent[key]))
        elif action == 1:
            parent[random.choice([*_TEXT, str(other_key)])] = other
        elif action == 2:
            parent[key] = other
        else:
            parent[key] = _instead_of(parent[key], random)
    return root[0]


def _places(parent, depth=0):
    for key, child in parent.items() if isinstance(parent, dict) else enumerate(parent):
        yield depth, parent, key
        if isinstance(child, dict | list):
            yield from _places(child, depth + 1)


def _instead_of(value, random):
    """Mostly of the same type, to get past a decoder's own checks."""
    if random.random() < 0.7:
        match value:
            case int():
                return random.choice([value + 1, value - 1, value * 2, *_WHOLE])
            case float():
                return random.choice([value * random.uniform(0, 2), value + random.gauss(), *_REAL])
            case str():
                spoilt = in_bytes(value.encode(errors="replace"), random).decode(errors="replace")
                return random.choice([spoilt, random.choice(_TEXT + _TIMES)])
            case bytes():
                return in_bytes(value, random)
    return copy.deepcopy(random.choice(_ODD_VALUES))


def _in_format(decode, encode):
    def mutate(data, random):
        while True:
            value = in_value(decode(data), random)
            with contextlib.suppress(TypeError, ValueError, OverflowError):  # the format cannot hold it
                return encode(value)

    return mutate


in_json = _in_format(json.loads, lambda value: json.dumps(value).encode())
in_msgpack = _in_format(msgspec.msgpack.decode, msgspec.msgpack.encode)
in_toml = _in_format(lambda data: tomllib.loads(data.decode()), lambda keys: tomlkit.dumps({**keys}).encode())


def in_network(data, random):
    """Spoils the layers, and makes their checksum right again."""
    stored = msgspec.msgpack.decode(data)
    layers = in_msgpack(msgspec.msgpack.encode(stored["layers"]), random)
    return msgspec.msgpack.encode(stored | {"layers": msgspec.Raw(layers), "checksum": digest(layers)})


def in_record(data, random):
    """Spoils the JSON in a camera process's record, and makes its length right again."""
    end = 4 + int.from_bytes(data[:4])
    record = random.choice([in_json, in_bytes])(data[4:end], random)
    return len(record).to_bytes(4) + record + data[end:]


def in_png(data, random):
    """Spoils one chunk, and makes its length and checksum right again."""
    spans, start = [], 8
    while start < len(data):
        spans.append((start, start := start + 12 + int.from_bytes(data[start : start + 4])))
    start, end = random.choice(spans)
    kind, body = data[start + 4 : start + 8], in_bytes(data[start + 8 : end - 4], random)
    chunk = len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
    return data[:start] + chunk + data[end:]


def in_sqlite(data, random):
    """Spoils one cell of any table, and leaves a database that SQLite finds sound."""
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(data)
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        cells = [
            (table, column, value)
            for [table] in tables
            for _, column, *_ in database.execute(f"PRAGMA table_info({table})").fetchall()
            for [value] in database.execute(f'SELECT "{column}" FROM {table}')
        ]
        while not database.total_changes:
            table, column, value = random.choice(cells)
            change = f'UPDATE {table} SET "{column}" = ? WHERE "{column}" IS ?'
            with contextlib.suppress(sqlite3.Error, ValueError, OverflowError), database:
                database.execute(change, [_instead_of(value, random), value])
        return database.serialize()
