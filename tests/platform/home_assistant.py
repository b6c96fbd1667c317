"""Runs inside Home Assistant's own test harness, on the messages that test_platform.py recorded."""

import json
from pathlib import Path

import pytest
from homeassistant.components.image import async_get_image
from pytest_homeassistant_custom_component.common import async_fire_mqtt_message

MESSAGES = [
    (topic, bytes.fromhex(payload)) for topic, payload in json.loads(Path("messages.json").read_text())
]


@pytest.fixture
def expected_lingering_timers():
    return True


def sent(ending):
    return [message for message in MESSAGES if message[0].endswith(ending)]


async def test_entities(hass, mqtt_mock, caplog):
    async def deliver(*messages):
        for message in messages:
            async_fire_mqtt_message(hass, *message)
            await hass.async_block_till_done()

    def shown(name):
        [state] = [state for state in hass.states.async_all() if state.name == f"house1 {name}"]
        return state.state, state.attributes.get("unit_of_measurement")

    (first, without_pot), online = sent("/config"), sent("/status")[0]
    day, night = ([sent("/stats")[place], sent("/pots")[place]] for place in (2, 3))
    await deliver(first, online, sent("/health")[0], *day, sent("/mask")[-1])
    reading, [pot] = (json.loads(payload) for _, payload in day)
    odd_pot = "top pot it's {{ 1/0 }} é leaf area"
    assert shown("top leaf area") == (str(reading["leaf_area_cm2"]), "cm²")
    assert shown("top cover") == (str(round(100 * reading["cover"], 3)), "%")
    assert shown("top growth rate") == (str(round(100 * reading["growth_rate_per_day"], 3)), "%/d")
    assert shown("top days to target") == (str(reading["days_to_target"]), "d")
    assert shown(odd_pot) == (str(pot["leaf_area_cm2"]), "cm²")
    assert (shown("top status")[0], shown("Backlog")[0]) == ("ok", "0")
    assert shown("top pot gone leaf area")[0] == "unknown"
    assert (await async_get_image(hass, "image.house1_top_mask")).content == sent("/mask")[-1][1]

    button = {"entity_id": "button.house1_top_capture"}
    await hass.services.async_call("button", "press", button, blocking=True)
    topic, payload = mqtt_mock.async_publish.call_args.args[:2]
    assert (topic, payload) == ("leafedge/house1/request/capture", '{"camera": "top"}')

    await deliver(*night)
    assert {shown(name)[0] for name in ("top leaf area", "top cover", odd_pot)} == {"unknown"}
    assert shown("top status")[0] == "dark"

    count = len(hass.states.async_all())
    await deliver(without_pot, without_pot)
    assert len(hass.states.async_all()) == count - 1
    await deliver(sent("/status")[-1])
    assert shown("top status")[0] == "unavailable"
    await deliver((first[0], b""))
    assert hass.states.async_all() == []
    await deliver(without_pot)  # as a Home Assistant that never knew the removed pot finds it
    assert len(hass.states.async_all()) == count - 1
    complaints = [record for record in caplog.records if record.levelname in ("WARNING", "ERROR")]
    assert [record.message for record in complaints if "mqtt" in record.name] == []
