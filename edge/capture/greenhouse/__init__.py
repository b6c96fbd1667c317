"""A simulated greenhouse: lettuce that grows through day and night, with its true mask."""

from edge.capture.greenhouse.crop import Greenhouse, Scene

__all__ = ["Greenhouse", "Scene"]
