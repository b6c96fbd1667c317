"""The Telegraf file fits the payloads, and the Grafana dashboard fits the Telegraf file."""

import re
from datetime import datetime
from typing import get_args

import msgspec
import pytest

from edge.config.device import Config
from edge.model.frames import Status
from edge.mqtt.topics import topic
from tests.support.dashboards import CONSUMERS, HEALTH, QUERIES, TELEGRAF, consumer_of, kept
from tests.support.samples import sample_event, sample_outcome

EVERY_QUERY = [query for queries in QUERIES.values() for query in queries]


@pytest.fixture
def samples():
    """Each Telegraf input with a row that it would get."""
    reading, pot = sample_outcome().reading, sample_outcome().pots[0]
    event = sample_event()
    rows = {"top/stats": reading, "top/pots": pot, "top/events": event, "health": HEALTH}
    return [(consumer_of(topic("house1", name)), msgspec.to_builtins(row)) for name, row in rows.items()]


def test_telegraf_keeps_up_with_a_backlog():
    flushes_per_s = 1000 / int(TELEGRAF["agent"]["flush_interval"].removesuffix("ms"))
    assert 20 * flushes_per_s > Config().mqtt.backlog_per_s
    assert len({consumer["client_id"] for consumer in CONSUMERS}) == len(CONSUMERS)


def test_telegraf_names_fields_that_payloads_have(samples):
    assert [consumer for consumer, _ in samples] == CONSUMERS
    for consumer, row in samples:
        assert {*consumer["tag_keys"], *consumer["json_string_fields"]} <= row.keys()
        flags = {name for name, value in row.items() if isinstance(value, bool)}
        assert flags <= {*consumer["json_string_fields"]}  # Telegraf drops booleans that are not listed
        assert consumer["startup_error_behavior"] == "retry"
        if "captured_at" in row:
            assert datetime.strptime(row[consumer["json_time_key"]], "%Y-%m-%dT%H:%M:%S.%f%z")


def test_the_dashboard_names_only_what_telegraf_keeps(samples):
    # A figure that needs a scale or some days of growth is null in the samples.
    stored = {
        consumer["name_override"]: kept(consumer, {key: 1 if row[key] is None else row[key] for key in row})
        for consumer, row in samples
    }
    for query in (each.replace("${unit}", unit) for each in EVERY_QUERY for unit in ("cm2", "px")):
        [measurement] = re.findall(r'FROM "(\w+)"', query)
        tags, fields = stored[measurement]
        assert set(re.findall('"(.*?)"', query)) <= {measurement, *tags, *fields}
        assert set(re.findall(r'\("(\w+)"\)', query)) <= fields.keys()
        assert set(re.findall(r'(?:, |KEY = )"(\w+)"(?!.*FROM)', query)) <= tags.keys()


def test_names_reach_queries_only_escaped():
    for query in EVERY_QUERY:
        rest = re.sub(r'"(\w+)" =~ /\^\$\{\1:regex\}\$/', "", query)
        assert set(re.findall(r"\$[\w{}:]*", rest)) <= {"$timeFilter", "$__interval", "${unit}"}


def test_only_counts_are_filled_with_zero():
    for query in EVERY_QUERY:
        if "GROUP BY time" in query:
            assert query.endswith("fill(0)" if query.startswith("SELECT count") else "fill(null)")


def test_each_way_to_decline_a_frame_is_counted():
    counted = re.findall(r"'(\w+)'", " ".join(QUERIES["Declined and failed frames"]))
    assert ["ok", *counted] == list(get_args(Status.__value__))
