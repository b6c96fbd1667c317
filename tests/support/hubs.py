"""Configs of many cameras."""

from edge.config.camera import PiCamera
from edge.config.device import Config, Device


def hub(count, **keys):
    cameras = tuple(PiCamera(id=f"bench{place}", device=place, **keys) for place in range(count))
    return Config(device=Device(id="house1"), camera=cameras)
