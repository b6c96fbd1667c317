"""[preset.NAME] tables: settings that several cameras share."""

from typing import Any

from edge.model.errors import ConfigError


def with_presets_applied(config: dict[str, Any]) -> dict[str, Any]:
    """Return the config with each camera's preset merged into it.

    A camera's own key replaces the preset's value as a whole. `false` removes a preset's key, unless that key
    is itself true or false.
    """
    presets, cameras = config.get("preset", {}), config.get("camera")
    if not (isinstance(presets, dict) and all(isinstance(keys, dict) for keys in presets.values())):
        raise ConfigError("preset: write each one as a table with a name, such as [preset.bench]")
    rest = {key: value for key, value in config.items() if key != "preset"}
    if not isinstance(cameras, list):
        return rest
    return rest | {"camera": [_applied(camera, presets, number) for number, camera in enumerate(cameras, 1)]}


def preset_of(camera: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    """Return the keys of the camera's preset. The config must already have been checked."""
    return dict(config.get("preset", {}).get(camera.get("preset"), {}))


def _applied(camera: object, presets: dict[str, dict[str, Any]], number: int) -> object:
    if not (isinstance(camera, dict) and "preset" in camera):
        return camera
    own = dict(camera)
    if not isinstance(name := own.pop("preset"), str) or name not in presets:
        known = ", ".join(presets) or "none is defined"
        raise ConfigError(f"camera #{number}, preset: this must name a [preset.NAME] table ({known})")
    removed = {
        key for key, shared in presets[name].items() if own.get(key) is False and not isinstance(shared, bool)
    }
    return {key: value for key, value in (presets[name] | own).items() if key not in removed}
