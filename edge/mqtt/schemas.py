"""JSON Schemas of the payloads. `python -m edge.mqtt.schemas docs/schemas` writes them out."""

import json
import sys
from pathlib import Path

import msgspec

from edge.mqtt.requests import RequestBody, Response
from edge.mqtt.topics import PAYLOADS


def schemas() -> dict[str, str]:
    """The text of each file, by its name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.json": json.dumps(dialect | msgspec.json.schema(kind), indent=1) + "\n"
        for name, kind in (PAYLOADS | {"request": RequestBody, "response": Response}).items()
    }


if __name__ == "__main__":
    for file_name, text in schemas().items():
        Path(sys.argv[1], file_name).write_text(text)
