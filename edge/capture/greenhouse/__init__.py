"""A simulated greenhouse: plants that grow through day and night, with their true mask."""

from edge.capture.greenhouse.crop import Greenhouse, Scene
from edge.capture.greenhouse.optics import Optics

__all__ = ["Greenhouse", "Optics", "Scene"]
