"""What is announced to Home Assistant. tests/platform shows what the real one makes of it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import get_args

import msgspec
import pytest
from jinja2 import Template

from edge.config.broker import HomeAssistant
from edge.config.layout import Grid
from edge.config.weighings import Weighings
from edge.model.rows import EventKind
from edge.mqtt import topics
from edge.mqtt.discovery import announcement, platforms_of
from edge.mqtt.discovery_parts import in_parts
from edge.mqtt.link import Received
from edge.mqtt.requests import Request, RequestReader
from tests.support.hubs import hub
from tests.support.samples import sample_event, sample_outcome


def components(message, platform=None):
    found = json.loads(message.payload)["components"]
    return {key: each for key, each in found.items() if platform in (None, each["platform"])}


def test_each_kind_of_event_has_an_entity():
    events = components(announcement(hub(1), {}), "event").values()
    assert [each["event_types"] for each in events] == [[kind] for kind in get_args(EventKind.__value__)]
    assert {each["state_topic"] for each in events} == {"leafedge/house1/bench0/events"}


def test_each_button_sends_a_request_that_the_device_understands():
    reader = RequestReader("house1", ["bench0", "bench1"])
    buttons = components(announcement(hub(2, preview="on-request"), {}), "button").values()
    presses = [
        Received(each["command_topic"], each["payload_press"].encode(), False, 1, 1) for each in buttons
    ]
    assert list(map(reader.read, presses)) == [
        Request("house1", name, camera)
        for camera in ("bench0", "bench1")
        for name in ("capture", "harvest", "preview")
    ]


@pytest.mark.parametrize("preview", ["on-request", "always"])
def test_the_photograph_goes_when_the_config_stops_allowing_it(preview):
    after = components(announcement(hub(1), platforms_of(hub(1, preview=preview))))
    removed = {key: each["platform"] for key, each in after.items() if len(each) == 1}
    assert removed == {"bench0_photograph": "image", "bench0_preview": "button"}


def test_weights_and_targets_in_grams_have_sensors_for_the_view_and_each_pot():
    keys = {"grid": Grid(rows=2, columns=3), "weighings": Weighings(Path("weighings.csv"))}
    config = hub(1, **keys, target_g=900, pot_target_g=150)
    config = msgspec.structs.replace(config, home_assistant=HomeAssistant(pots=True))
    outcome = sample_outcome()
    rows = [
        msgspec.structs.replace(row, fresh_g=10.0 + place, days_to_target=place)
        for place, row in enumerate([outcome.reading, *outcome.pots])
    ]
    messages = topics.messages_of(replace(outcome, reading=rows[0], pots=rows[1:]), mask=False)
    sent = {each.topic.replace("/top/", "/bench0/"): json.loads(each.payload) for each in messages}
    shown = {
        each[
            "name"
        ]: f"{Template(each['value_template']).render(value_json=sent[each['state_topic']])} {unit}"
        for each in components(announcement(config, {}), "sensor").values()
        if (unit := each.get("unit_of_measurement")) in ("g", "d")
    }
    assert len(shown) == 14
    assert [shown["bench0 fresh weight"], shown["bench0 days to target"]] == ["10.0 g", "0 d"]
    assert [shown["bench0 pot 4 fresh weight"], shown["bench0 pot 4 days to target"]] == ["14.0 g", "4 d"]


def test_a_small_device_is_announced_in_one_message():
    whole = announcement(hub(8, preview="always", target_cm2=900), {})
    assert in_parts(whole) == [whole]


def test_a_hub_is_announced_in_parts_that_fit_a_broker_and_add_up():
    whole = announcement(hub(256, preview="always", target_cm2=900), {"gone_cover": "sensor"})
    first, *rest = parts = in_parts(whole)
    assert max(len(part.topic) + len(part.payload) for part in parts) < 127_000
    assert [each for part in parts for each in components(part).items()] == list(components(whole).items())
    assert {part.topic for part in parts} == {whole.topic}
    assert first.retain
    assert not any(part.retain for part in rest)


def test_events_are_left_out_of_what_is_sent_again():
    event = sample_event()
    messages = topics.messages_of(replace(sample_outcome(), events=[event]))
    assert topics.without_events(messages) == topics.messages_of(sample_outcome()) != messages
