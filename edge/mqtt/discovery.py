"""The message from which Home Assistant builds a device and its entities."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import get_args

import msgspec

from edge import __version__
from edge.config.camera import Camera, MqttCamera
from edge.config.device import Config
from edge.model.fields import fields_of
from edge.model.ids import digest
from edge.model.messages import Message
from edge.model.rows import EventKind, Health
from edge.mqtt.topics import topic

type Component = dict[str, object]

_READINGS_MISSED = 3
_DEVICE_CLASSES = {"MB": "data_size", "°C": "temperature"}

# A message fires an entity at most once, so each kind has its own entity, which lists all the pots.
# A message that comes twice is known by its id. Details are cut short, as the recorder takes only 16 kB.
_EVENT_TEMPLATE = (
    "{% set rows = value_json | selectattr('event', 'eq', 'KIND') | list %}"
    "{% if rows and rows[0].id != this.attributes.get('id') %}"
    "{{ dict(event_type='KIND', id=rows[0].id, captured_at=rows[0].captured_at,"
    " pots=rows | map(attribute='pot') | list, details=rows[:50] | map(attribute='detail') | list)"
    " | to_json }}{% endif %}"
)


def birth_topic(config: Config) -> str:
    return f"{config.home_assistant.prefix}/status"


def platforms_of(config: Config) -> dict[str, str]:
    return {key: str(component["platform"]) for key, component in _components_of(config).items()}


def _components_of(config: Config) -> dict[str, Component]:
    device = config.device.id
    components = dict(_diagnostics(device))
    for camera in config.camera:
        components |= _sensors(device, camera, with_pots=config.home_assistant.pots)
        components |= _pictures(device, camera)
        components |= _buttons(device, camera)
        components |= _events(device, camera)
    for key, component in components.items():
        component["unique_id"] = f"leafedge:{device}:{key}"
    return components


def announcement(config: Config, announced: Mapping[str, str]) -> Message:
    """Return the discovery message.

    `announced` has the platform of every component that was ever sent. Those that are no longer in the config
    are sent with only their platform, which tells Home Assistant to remove them.
    """
    device, settings = config.device.id, config.home_assistant
    removals = {key: {"platform": platform} for key, platform in announced.items()}
    payload = {
        "device": {
            "identifiers": [f"leafedge_{device}"],
            "name": device,
            "model": "leafedge",
            "sw_version": __version__,
        },
        "origin": {"name": "leafedge", "sw_version": __version__},
        "availability_topic": topic(device, "status"),
        "components": removals | _components_of(config),
    }
    encoded = msgspec.json.encode(payload) if settings.discovery else b""
    return Message(f"{settings.prefix}/device/{device}/config", encoded, retain=True)


def _diagnostics(device: str) -> Iterator[tuple[str, Component]]:
    for field in fields_of(Health):
        if field.title:
            entity_of = _problem if field.kind == "flag" else _number
            entity = entity_of(field.title, topic(device, "health"), f"value_json.get('{field.name}')")
            if field.unit:
                entity |= {"device_class": _DEVICE_CLASSES[field.unit], "unit_of_measurement": field.unit}
            yield f"health_{field.name}", entity | {"entity_category": "diagnostic"}


def _sensors(device: str, camera: Camera, *, with_pots: bool) -> Iterator[tuple[str, Component]]:
    stats, name = topic(device, camera.id, "stats"), camera.id
    fresh = {"expire_after": math.ceil(_READINGS_MISSED * camera.interval_s + 2 * camera.capture_limit_s)}
    yield f"{name}_leaf_area", _area(f"{name} leaf area", stats, "value_json", camera) | fresh
    yield f"{name}_cover", _percent(f"{name} cover", stats, "value_json.cover", "%") | fresh
    rate = "value_json.growth_rate_per_day"
    yield f"{name}_growth_rate", _percent(f"{name} growth rate", stats, rate, "%/d") | fresh
    yield f"{name}_status", _sensor(f"{name} status", stats, "value_json.status") | fresh
    if camera.weighings:
        yield f"{name}_fresh_weight", _weight(name, stats, "value_json") | fresh
    if camera.target_cm2 or camera.target_g:
        yield f"{name}_days_to_target", _days_to_target(name, stats, "value_json") | fresh
    for pot in camera.pots() if with_pots else ():
        # Escaped throughout, so that no name can end the string or the template that holds it.
        quoted = "".join(letter if letter.isalnum() else f"\\U{ord(letter):08x}" for letter in pot.name)
        row = f"(value_json | selectattr('pot', 'eq', '{quoted}') | first | default({{}}))"
        key, title = f"{name}_pot_{digest(pot.name)[:12]}", f"{name} pot {pot.name}"
        pots = topic(device, name, "pots")
        yield key, _area(f"{title} leaf area", pots, row, camera) | fresh
        if camera.weighings:
            yield f"{key}_fresh_weight", _weight(title, pots, row) | fresh
        if camera.pot_target_cm2 or camera.pot_target_g:
            yield f"{key}_days_to_target", _days_to_target(title, pots, row) | fresh


def _pictures(device: str, camera: Camera) -> Iterator[tuple[str, Component]]:
    name = camera.id
    if camera.masks:
        yield f"{name}_mask", _image(f"{name} mask", topic(device, name, "mask"), "image/png")
    if camera.preview != "never":
        yield f"{name}_photograph", _image(f"{name} photograph", topic(device, name, "preview"), "image/jpeg")


def _buttons(device: str, camera: Camera) -> Iterator[tuple[str, Component]]:
    labels = {"capture": "capture", "harvest": "harvest"}
    if isinstance(camera, MqttCamera):  # it cannot be asked for a picture
        del labels["capture"]
    if camera.preview != "never":
        labels["preview"] = "take photograph"
    for request, label in labels.items():
        press = {
            "command_topic": topic(device, "request", request),
            "payload_press": json.dumps({"camera": camera.id}),
        }
        yield f"{camera.id}_{request}", {"platform": "button", "name": f"{camera.id} {label}", **press}


def _events(device: str, camera: Camera) -> Iterator[tuple[str, Component]]:
    for kind in get_args(EventKind.__value__):
        event: Component = {
            "platform": "event",
            "name": f"{camera.id} {kind.replace('_', ' ')}",
            "state_topic": topic(device, camera.id, "events"),
            "event_types": [kind],
            "value_template": _EVENT_TEMPLATE.replace("KIND", kind),
        }
        yield f"{camera.id}_{kind}_event", event


def _image(name: str, image_topic: str, content_type: str) -> Component:
    return {"platform": "image", "name": name, "image_topic": image_topic, "content_type": content_type}


def _problem(name: str, state_topic: str, flag: str) -> Component:
    states = {"device_class": "problem", "payload_on": "True", "payload_off": "False"}
    return _sensor(name, state_topic, flag) | {"platform": "binary_sensor", **states}


def _area(name: str, state_topic: str, row: str, camera: Camera) -> Component:
    if camera.has_scale:
        in_cm2 = {"device_class": "area", "unit_of_measurement": "cm²", "suggested_display_precision": 1}
        return _number(name, state_topic, f"{row}.get('leaf_area_cm2')") | in_cm2
    return _number(name, state_topic, f"{row}.get('leaf_area_px')") | {"unit_of_measurement": "px"}


def _weight(whose: str, state_topic: str, row: str) -> Component:
    in_g = {"device_class": "weight", "unit_of_measurement": "g"}
    return _number(f"{whose} fresh weight", state_topic, f"{row}.get('fresh_g')") | in_g


def _days_to_target(whose: str, state_topic: str, row: str) -> Component:
    days = _number(f"{whose} days to target", state_topic, f"{row}.get('days_to_target')")
    return days | {"unit_of_measurement": "d"}


def _percent(name: str, state_topic: str, fraction: str, unit: str) -> Component:
    value = f"none if {fraction} is none else (100 * {fraction}) | round(3)"
    return _number(name, state_topic, value) | {"unit_of_measurement": unit, "suggested_display_precision": 1}


def _number(name: str, state_topic: str, value: str) -> Component:
    return _sensor(name, state_topic, value) | {"state_class": "measurement"}


def _sensor(name: str, state_topic: str, value: str) -> Component:
    return {
        "platform": "sensor",
        "name": name,
        "state_topic": state_topic,
        "value_template": f"{{{{ {value} }}}}",
    }
