"""What the settings say of a frame's geometry: which part counts, where its pots are, and its true scale."""

from edge.config.analysis import Analysis
from edge.model.pictures import Mask, Picture, Size, size_of
from edge.vision.pots.tray import Tray, tray_of
from edge.vision.scale.ground import Ground, NoScale, ground_of
from edge.vision.shapes import region_of


class View:
    """Masks stay in the camera's own pixels. `ground` gives each pixel its true area."""

    def __init__(self, bgr: Picture, settings: Analysis) -> None:
        self.size, self.pots = size_of(bgr), settings.pots()
        self._bgr, self._settings = bgr, settings

    def region(self, size: Size) -> Mask | None:
        """The pixels that count in a copy of the frame at this size, or None if all do."""
        return region_of(self._settings.area, self._settings.ignore, size)

    def tray(self) -> Tray:
        return tray_of(self.pots, self.size)

    def ground(self) -> Ground | NoScale:
        """With a marker, each call searches the frame."""
        return ground_of(self._bgr, self._settings)
