"""configs/telegraf.conf and configs/grafana.json, with stand-ins for the programs that read them."""

import json
import re
import tomllib
from pathlib import Path

from paho.mqtt.client import topic_matches_sub

from edge.model.rows import Health

CONFIGS = Path(__file__).parents[2] / "configs"
TELEGRAF = tomllib.loads((CONFIGS / "telegraf.conf").read_text())
DASHBOARD = json.loads((CONFIGS / "grafana.json").read_text())

CONSUMERS = TELEGRAF["inputs"]["mqtt_consumer"]
QUERIES = {
    **{each["title"]: [target["query"] for target in each["targets"]] for each in DASHBOARD["panels"]},
    **{each["name"]: [each["target"]["query"]] for each in DASHBOARD["annotations"]["list"]},
    **{each["name"]: [each["query"]] for each in DASHBOARD["templating"]["list"] if each["type"] == "query"},
}
"""By the name of their panel, annotation or variable."""

HEALTH = dict.fromkeys(Health.__struct_fields__, 1) | {
    "device": "house1",
    "version": "1.0",
    **dict.fromkeys(["clock_synced", "outbox_in_memory", "behind"], False),
}


def consumer_of(topic):
    """The Telegraf input that takes this topic, if any does."""
    return next((each for each in CONSUMERS if topic_matches_sub(each["topics"][0], topic)), None)


def kept(consumer, row):
    """The tags and fields that Telegraf's JSON parser keeps: no nulls, and only listed text and booleans."""
    tags = {name: row[name] for name in consumer["tag_keys"] if row[name] is not None}
    fields = {name: float(value) for name, value in row.items() if type(value) in (int, float)}
    return tags, fields | {
        name: row[name] for name in consumer["json_string_fields"] if row[name] is not None
    }


def with_names(query, **chosen):
    """Fill in `${name:regex}` as Grafana does. A variable that is not chosen stands at All."""

    def pattern(match):
        escaped = [re.sub(r"[\\^$*+?.()|[\]{}/]", r"\\\g<0>", name) for name in chosen.get(match[1], [])]
        return f"({'|'.join(escaped)})" if escaped else ".*"

    return re.sub(r"\$\{(\w+):regex\}", pattern, query)
