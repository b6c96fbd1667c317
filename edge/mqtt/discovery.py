"""The message from which Home Assistant builds a device and its entities."""

import json
import math
from collections.abc import Iterator, Mapping

import msgspec

from edge import __version__
from edge.config.camera import Camera
from edge.config.device import Config
from edge.model import Message, digest
from edge.mqtt.topics import topic

type Component = dict[str, object]

_READINGS_MISSED = 3
_DIAGNOSTICS: list[tuple[str, str, Component]] = [
    ("backlog", "Backlog", {}),
    ("dropped_stats", "Dropped readings", {}),
    ("dropped_masks", "Dropped masks", {}),
    ("camera_restarts", "Camera restarts", {}),
    ("cameras_down", "Cameras down", {}),
    ("cameras_quiet", "Cameras quiet", {}),
    ("memory_mb", "Memory", {"device_class": "data_size", "unit_of_measurement": "MB"}),
    ("free_disk_mb", "Free disk", {"device_class": "data_size", "unit_of_measurement": "MB"}),
    ("cpu_temperature_c", "CPU temperature", {"device_class": "temperature", "unit_of_measurement": "°C"}),
]


def birth_topic(config: Config) -> str:
    return f"{config.home_assistant.prefix}/status"


def platforms_of(config: Config) -> dict[str, str]:
    return {key: str(component["platform"]) for key, component in _components_of(config).items()}


def _components_of(config: Config) -> dict[str, Component]:
    device = config.device.id
    components = {
        f"health_{field}": _number(name, topic(device, "health"), f"value_json.{field}")
        | {"entity_category": "diagnostic", **extra}
        for field, name, extra in _DIAGNOSTICS
    }
    for camera in config.camera:
        components |= _camera_components(device, camera, with_pots=config.home_assistant.pots)
    for key, component in components.items():
        component["unique_id"] = f"leafedge:{device}:{key}"
    return components


def announcement(config: Config, announced: Mapping[str, str]) -> Message:
    """`announced` gives the platform of every component ever sent: naming only that removes one."""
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


def _camera_components(device: str, camera: Camera, *, with_pots: bool) -> Iterator[tuple[str, Component]]:
    stats, name = topic(device, camera.id, "stats"), camera.id
    fresh = {"expire_after": math.ceil(_READINGS_MISSED * camera.interval_s + 2 * camera.timeout_s)}
    yield f"{name}_leaf_area", _area(f"{name} leaf area", stats, "value_json", camera) | fresh
    yield f"{name}_cover", _percent(f"{name} cover", stats, "value_json.cover", "%") | fresh
    rate = "value_json.growth_rate_per_day"
    yield f"{name}_growth_rate", _percent(f"{name} growth rate", stats, rate, "%/d") | fresh
    yield f"{name}_status", _sensor(f"{name} status", stats, "value_json.status") | fresh
    if camera.target_cm2:
        days = _number(f"{name} days to target", stats, "value_json.days_to_target")
        yield f"{name}_days_to_target", days | {"unit_of_measurement": "d"} | fresh
    if camera.masks:
        image = {"image_topic": topic(device, name, "mask"), "content_type": "image/png"}
        yield f"{name}_mask", {"platform": "image", "name": f"{name} mask", **image}
    press = {
        "command_topic": topic(device, "request", "capture"),
        "payload_press": json.dumps({"camera": name}),
    }
    yield f"{name}_capture", {"platform": "button", "name": f"{name} capture", **press}
    for pot in camera.pots() if with_pots else ():
        # Escaped throughout, so that no name can end the string or the template that holds it.
        quoted = "".join(letter if letter.isalnum() else f"\\U{ord(letter):08x}" for letter in pot.name)
        row = f"(value_json | selectattr('pot', 'eq', '{quoted}') | first | default({{}}))"
        area = _area(f"{name} pot {pot.name} leaf area", topic(device, name, "pots"), row, camera)
        yield f"{name}_pot_{digest(pot.name)[:12]}", area | fresh


def _area(name: str, state_topic: str, row: str, camera: Camera) -> Component:
    if camera.has_scale:
        in_cm2 = {"device_class": "area", "unit_of_measurement": "cm²", "suggested_display_precision": 1}
        return _number(name, state_topic, f"{row}.get('leaf_area_cm2')") | in_cm2
    return _number(name, state_topic, f"{row}.get('leaf_area_px')") | {"unit_of_measurement": "px"}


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
