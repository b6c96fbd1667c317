"""What the set-up page works on: a config file, one of its cameras, a frame and what has been taught."""

import base64
from pathlib import Path
from typing import Annotated, Any, get_args

import cv2
import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from edge.apps.daemon.control import take_frame
from edge.capture.pictures import read_picture
from edge.config.analysis import Analysis
from edge.config.choices import Method
from edge.config.colours import ColourTable
from edge.config.convert import convert
from edge.config.edit import with_camera_keys
from edge.config.layout import Fraction, Point
from edge.config.load import parse_config, read_config_text, with_usual_password
from edge.config.table import as_typed
from edge.model.errors import CameraError, ConfigError, LeafedgeError
from edge.model.pictures import Picture, Size, size_of
from edge.store.files import write_whole
from edge.store.scale_size import ScaleSize
from edge.vision.channel import channel_of
from edge.vision.drawing import jpeg, overlay, shrunk
from edge.vision.pots.proposal import propose_grid
from edge.vision.survey import Survey, survey
from edge.vision.teaching.colour_table import checked_table
from edge.vision.teaching.lesson import Lesson

_EDITABLE = "method", "grid", "pot", "area", "ignore", "mm_per_px", "scale", "scale_size"
_FACTS = (
    "status",
    "reason",
    "confidence",
    "threshold",
    "leaf_area_px",
    "leaf_area_cm2",
    "cover",
    "mm_per_px",
    "scale_reason",
)
_LEAF, _BACKGROUND = 1, 2
_SHOWN_PX = 1400
_LESSONS_KEPT = 3


class Stroke(msgspec.Struct):
    leaf: bool
    width: Fraction
    points: Annotated[list[Point], Meta(min_length=1)]


class Draft(msgspec.Struct):
    """What the page holds that is not yet saved."""

    settings: dict[str, Any] = {}
    taught: bool = False
    strokes: list[Stroke] = []


class Session:
    def __init__(self, config: Path, camera: str | None, picture: Path | None) -> None:
        self._path, self._picture = config, picture
        loaded = parse_config(self._text() if picture else read_config_text(config), config)
        self._config, self._camera = with_usual_password(loaded, config), loaded.choose(camera)
        if not (picture or self._camera):
            raise ConfigError(f"{config} has no [[camera]]; add one, or give --picture")
        self._name = self._camera.id if self._camera else camera or "top"
        self._saved: Analysis = self._camera or Analysis()
        self._table = self._saved.colour_table
        self._frame = read_picture(picture) if picture else None
        self._lessons: list[Lesson] = []

    def start(self, _: Draft) -> dict[str, object]:
        settings = {key: as_typed(getattr(self._saved, key)) for key in _EDITABLE}
        taught = bool(self._saved.colour_table)
        return {"camera": self._name, "live": not self._picture, "settings": settings, "taught": taught}

    def capture(self, draft: Draft) -> dict[str, object]:
        if not self._picture and self._camera:
            self._frame, _ = take_frame(self._config, self._camera)
        frame = self._present_frame()
        return {"size": size_of(frame), "plain": _data_url(shrunk(frame, _SHOWN_PX))} | self.measure(draft)

    def measure(self, draft: Draft) -> dict[str, object]:
        frame = self._present_frame()
        settings = ScaleSize(self._config.device.state_dir, self._name).filled_in(self._settings(draft))
        methods = {
            method: survey(frame, replace(settings, method=method)) for method in get_args(Method.__value__)
        }
        picture = overlay(frame, methods[settings.method].leaf(), settings.pots(), _SHOWN_PX, with_pots=False)
        return {
            "overlay": _data_url(picture),
            "methods": {name: _facts(found) for name, found in methods.items()},
        }

    def propose(self, draft: Draft) -> dict[str, object]:
        mask = survey(self._present_frame(), replace(self._settings(draft), grid=None, pot=())).mask
        if mask is None or not (grid := propose_grid(mask)):
            raise LeafedgeError("there are no plants to go by; drag the grid over the tray")
        return {"grid": grid}

    def teach(self, draft: Draft) -> dict[str, object]:
        """Strokes on earlier frames still count, so that several kinds of light can be taught."""
        frame = self._present_frame()
        marks = _painted(draft.strokes, size_of(frame))
        if not marks.any():
            raise LeafedgeError("paint some leaf and some background first")
        earlier = [lesson for lesson in self._lessons if lesson.bgr is not frame]
        levels = channel_of(frame, Analysis()).levels
        latest = Lesson.from_strokes(frame, levels, marks == _LEAF, marks == _BACKGROUND)
        lessons = [*earlier, latest][-_LESSONS_KEPT:]
        self._table, check = checked_table(lessons)
        self._lessons = lessons
        return self.measure(replace(draft, taught=True)) | {"check": str(check)}

    def save(self, draft: Draft) -> dict[str, object]:
        """The table gets a name of its own, so the old config stays whole until the new one replaces it."""
        settings = self._settings(draft)
        changed = [key for key in _EDITABLE if getattr(settings, key) != getattr(self._saved, key)]
        values = {key: as_typed(getattr(settings, key) or None) for key in changed}
        if (table := settings.colour_table) != self._saved.colour_table:
            values["colour_table"] = table and self._keep(table)
        text = with_camera_keys(self._text(), self._name, values)
        self._saved = parse_config(text, self._path).choose(self._name) or settings
        write_whole(self._path, text.encode())
        return {"saved": str(self._path)}

    def _keep(self, table: ColourTable) -> str:
        name = f"{self._name}-{table.fingerprint()[:8]}.colours"
        write_whole(self._path.parent / name, table.encode())
        return name

    def _settings(self, draft: Draft) -> Analysis:
        values = self._saved.measuring_keys()
        values |= {key: draft.settings.get(key) for key in _EDITABLE}
        values["colour_table"] = self._table if draft.taught else None
        return convert({key: value for key, value in values.items() if value is not None}, Analysis, Path())

    def _text(self) -> str:
        return read_config_text(self._path) if self._path.exists() else ""

    def _present_frame(self) -> Picture:
        if self._frame is None:
            raise CameraError("there is no picture yet")
        return self._frame


def _facts(found: Survey) -> dict[str, object]:
    return {name: getattr(found, name) for name in _FACTS}


def _painted(strokes: list[Stroke], size: Size) -> Picture:
    """A picture that is _LEAF or _BACKGROUND under the last stroke there, and elsewhere 0."""
    width, height = size
    marks = np.zeros((height, width), np.uint8)
    for stroke in strokes:
        points = [stroke.points[0], *stroke.points]  # so that a tap makes a dot
        line = np.rint(np.multiply(points, size)).astype(np.int32)
        mark = _LEAF if stroke.leaf else _BACKGROUND
        cv2.polylines(marks, [line], False, [mark], max(1, round(stroke.width * width)))
    return marks


def _data_url(picture: Picture) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg(picture)).decode()
