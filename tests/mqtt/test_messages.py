"""What a frame is published as, and which requests are accepted."""

import dataclasses
import json

import pytest

from edge.model.messages import Priority
from edge.mqtt.link import Received
from edge.mqtt.requests import Request, RequestReader
from edge.mqtt.topics import messages_of
from tests.support.samples import sample_event, sample_outcome


def request(payload, name="pause", retained=False):
    return Received(f"leafedge/house1/request/{name}", payload, retained, mid=1, qos=1)


@pytest.mark.parametrize("mask", [True, False])
def test_every_part_of_a_frame_is_published_with_its_priority(mask):
    outcome = dataclasses.replace(sample_outcome(), events=[sample_event()])
    expected = [("stats", Priority.STATS), ("events", Priority.STATS), ("pots", Priority.POTS)]
    expected += [("mask", Priority.MASKS)] if mask else []
    found = [
        (each.topic.removeprefix("leafedge/house1/top/"), each.priority)
        for each in messages_of(outcome, mask=mask)
    ]
    assert found == expected


def test_the_camera_may_be_left_out_only_where_there_is_one():
    assert RequestReader("house1", ["top"]).read(request(b"{}")) == Request("house1", "pause", "top")
    hub = RequestReader("house1", ["top", "side"])
    assert hub.read(request(b'{"camera": "side", "transaction": 7}')) == Request("house1", "pause", "side", 7)
    for body in b'{"transaction": 7}', b'{"transaction": 7, "camera": "other"}':
        response = json.loads(hub.read(request(body)).payload)
        assert (response["status"], response["transaction"]) == ("error", 7)
        assert response["error"] == "camera must be one of top, side"


@pytest.mark.parametrize("message", [request(b""), request(b"{}", "reboot"), request(b"{}", retained=True)])
def test_empty_unknown_and_retained_requests_are_ignored(message):
    assert RequestReader("house1", ["top"]).read(message) is None
