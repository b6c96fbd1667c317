"""Runs inside Home Assistant's own test harness, on what test_home_assistant.py gives it."""

import asyncio
import json
from pathlib import Path

import pytest
from homeassistant.components import mqtt
from homeassistant.components.image import async_get_image
from homeassistant.helpers import entity_registry
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_capture_events,
    async_fire_mqtt_message,
)

GIVEN = json.loads(Path("given.json").read_text())
MESSAGES = [(topic, bytes.fromhex(payload)) for topic, payload in GIVEN["messages"]]
RECORDER_BYTES = 16_384
# These warn of a busy machine, of the harness's mock of MQTT, and of a library that it leaves out.
HARNESS_LOGS = "asyncio", "homeassistant.helpers.frame", "aiohttp_fast_zlib"


@pytest.fixture
def expected_lingering_timers():
    return True


@pytest.fixture(autouse=True)
def no_complaints(caplog):
    yield
    records = [record for record in caplog.get_records("call") if record.name not in HARNESS_LOGS]
    assert [record.getMessage() for record in records if record.levelname in ("WARNING", "ERROR")] == []


def sent(ending):
    return [message for message in MESSAGES if message[0].endswith(ending)]


def shown(hass, name):
    [state] = [state for state in hass.states.async_all() if state.name == f"house1 {name}"]
    return state.state, state.attributes.get("unit_of_measurement")


async def deliver(hass, *messages):
    for message in messages:
        async_fire_mqtt_message(hass, *message)
        await hass.async_block_till_done()


async def press(hass, name):
    await hass.services.async_call(
        "button", "press", {"entity_id": f"button.house1_top_{name}"}, blocking=True
    )


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


async def test_entities(hass, mqtt_mock):
    (first, without_pot), online = sent("/config"), sent("/status")[0]
    day, night = ([sent("/stats")[place], sent("/pots")[place]] for place in (2, 3))
    await deliver(hass, first, online, sent("/health")[0], *day, sent("/mask")[-1])
    reading, [pot] = (json.loads(payload) for _, payload in day)
    odd_pot = "top pot it's {{ 1/0 }} é leaf area"
    assert shown(hass, "top leaf area") == (str(reading["leaf_area_cm2"]), "cm²")
    assert shown(hass, "top cover") == (str(round(100 * reading["cover"], 3)), "%")
    assert shown(hass, "top growth rate") == (str(round(100 * reading["growth_rate_per_day"], 3)), "%/d")
    assert shown(hass, "top days to target") == (str(reading["days_to_target"]), "d")
    assert shown(hass, odd_pot) == (str(pot["leaf_area_cm2"]), "cm²")
    assert (shown(hass, "top status")[0], shown(hass, "Backlog")[0]) == ("ok", "0")
    assert shown(hass, "top pot gone leaf area")[0] == "unknown"
    assert (await async_get_image(hass, "image.house1_top_mask")).content == sent("/mask")[-1][1]
    assert hass.states.get("image.house1_top_photograph") is None

    health_topic, health = sent("/health")[0]
    for fields, states in [
        ({"outbox_in_memory": True, "behind": False, "missed_slots": 0}, ["on", "off", "0"]),
        ({"outbox_in_memory": False, "behind": True, "missed_slots": 7}, ["off", "on", "7"]),
        ({"outbox_in_memory": None, "behind": None, "missed_slots": None}, ["unknown"] * 3),
    ]:
        await deliver(hass, (health_topic, json.dumps(json.loads(health) | fields)))
        assert [
            shown(hass, name)[0] for name in ("Outbox in memory", "Falling behind", "Missed slots")
        ] == states
    await deliver(hass, (health_topic, "{}"))
    assert shown(hass, "Backlog")[0] == "unknown"

    await press(hass, "capture")
    topic, payload = mqtt_mock.async_publish.call_args.args[:2]
    assert (topic, payload) == ("leafedge/house1/request/capture", '{"camera": "top"}')

    await deliver(hass, *night)
    assert {shown(hass, name)[0] for name in ("top leaf area", "top cover", odd_pot)} == {"unknown"}
    assert shown(hass, "top status")[0] == "dark"

    count = len(hass.states.async_all())
    await deliver(hass, without_pot, without_pot)
    assert len(hass.states.async_all()) == count - 1
    await deliver(hass, sent("/status")[-1])
    assert shown(hass, "top status")[0] == "unavailable"
    await deliver(hass, (first[0], b""))
    assert hass.states.async_all() == []
    await deliver(hass, without_pot)  # as a Home Assistant that never knew the removed pot finds it
    assert len(hass.states.async_all()) == count - 1


async def automate(hass):
    """Return a list that grows whenever an automation hears one of the camera's events."""
    states = hass.states.async_all("event")
    trigger = {
        "trigger": "event.received",
        "target": {"entity_id": [state.entity_id for state in states]},
        "options": {"event_type": [state.attributes["event_types"][0] for state in states]},
    }
    data = {
        name: f"{{{{ trigger.to_state.attributes.{name} }}}}" for name in ("event_type", "pots", "details")
    }
    action = {"event": "heard", "event_data": data}
    automation = {"triggers": trigger, "actions": action, "mode": "queued"}
    assert await async_setup_component(hass, "automation", {"automation": automation})
    return async_capture_events(hass, "heard")


async def test_live(hass, socket_enabled, mock_hass_config):
    def is_known(entity):
        return (state := hass.states.get(entity)) and state.state not in ("unknown", "unavailable")

    async def harvest():
        """Its event comes after anything that was published before."""
        before = hass.states.get("event.house1_top_harvested").state
        await press(hass, "harvest")
        await until(lambda: hass.states.get("event.house1_top_harvested").state != before)
        await hass.async_block_till_done()

    def fired():
        attributes = [event.data for event in heard]
        heard.clear()
        assert all(len(json.dumps(each)) < RECORDER_BYTES for each in attributes)
        return sorted((each["event_type"], each["pots"], each["details"][0]) for each in attributes)

    broker = {"broker": "127.0.0.1", "port": GIVEN["port"], "protocol": "5"}
    entry = MockConfigEntry(domain="mqtt", data=broker, version=1, minor_version=2)
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    await until(lambda: is_known("sensor.house1_top_status"))
    heard, harvested = await automate(hass), ("harvested", [None], "by request")

    await press(hass, "take_photograph")
    await until(lambda: is_known("image.house1_top_photograph"))
    photograph = await async_get_image(hass, "image.house1_top_photograph")
    assert (photograph.content_type, photograph.content[:2]) == ("image/jpeg", b"\xff\xd8")

    [events] = MESSAGES
    for _ in range(2):
        await mqtt.async_publish(hass, *events)
    await harvest()
    assert fired() == [
        ("canopy_closed", [None], "detail 1"),
        ("emerged", [str(pot) for pot in range(1000)], "detail 3"),
        harvested,
        ("picked", ["1", 'it\'s "{{ 1/0 }}" é'], "detail 0"),
    ]

    assert await hass.config_entries.async_reload(entry.entry_id)
    await until(lambda: is_known("sensor.house1_top_status") and is_known("event.house1_top_picked"))
    await mqtt.async_publish(hass, *events)
    await harvest()
    assert fired() == [harvested]
    assert await hass.config_entries.async_unload(entry.entry_id)


async def test_hub(hass, mqtt_mock):
    def registered():
        return {(each.id, each.entity_id) for each in entity_registry.async_get(hass).entities.values()}

    (topic, _), *parts = MESSAGES
    await deliver(hass, MESSAGES[0])
    before = registered()
    for part in parts:  # without a pause, as they come from the broker
        async_fire_mqtt_message(hass, *part)
    await deliver(hass, ("leafedge/house1/status", "online"))
    assert before < registered()
    assert len(registered()) == sum(len(json.loads(payload)["components"]) for _, payload in parts)
    await deliver(hass, *parts, ("leafedge/house1/status", "online"))
    assert [shown(hass, f"bench{place} harvested")[0] for place in (0, 255)] == ["unknown"] * 2
    await deliver(hass, (topic, b""))
    assert registered() == set()
