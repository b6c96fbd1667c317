"""The actions behind the set-up page. The config is read afresh for each, so a hand edit counts at once."""

import contextlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from edge.apps.daemon.control import is_hidden_from_service, is_root_beside_service, take_frame
from edge.apps.marker import marker_svg
from edge.apps.setup.config_file import ConfigFile
from edge.apps.setup.draft import PageRequest
from edge.apps.setup.measurement import measured, plain_picture
from edge.apps.setup.pictures import NamedFrame, Pictures, pictures_in, series_of
from edge.apps.setup.strokes import MOST_PAINTED, zipped_for_teach
from edge.apps.setup.translator import FILE_KEYS, Changes, DraftTranslator
from edge.capture.finder import printable
from edge.config.analysis import Analysis
from edge.config.camera import FolderCamera
from edge.config.load import read_config_text
from edge.config.table import is_id
from edge.model.errors import CameraError, ConfigError, LeafedgeError
from edge.model.pictures import size_of
from edge.store.scale_size import ScaleSize
from edge.vision.pots.proposal import propose_grid
from edge.vision.scale.calibration import Board, calibrate, find_board, odd_boards
from edge.vision.survey import survey

type PageReply = dict[str, object]


class Session:
    def __init__(self, config: Path, camera: str | None, picture: Path | None) -> None:
        self._path, self._given_pictures, self._first_camera = config, picture, camera or "top"
        self._pictures = Pictures()
        self._translator = DraftTranslator(self._pictures)
        self._series: dict[str, list[Path]] = {}
        self._boards: dict[str, Board] = {}
        if not picture:
            read_config_text(config)  # to say so if it is missing
        file = self._file()
        if not (picture or file.config.camera):
            raise ConfigError(f"{config} has no [[camera]]; add one, or give --picture")
        if camera and not (file.config.choose(camera) or is_id(camera)):
            raise ConfigError("a camera's id is up to 64 letters, digits, - and _")
        if picture and not picture.is_dir():
            self._pictures.read(picture)
        elif picture and not pictures_in(picture):
            raise LeafedgeError(f"there are no pictures in {picture}")
        self._first_camera = camera or file.camera_ids[0]

    def actions(self) -> dict[str, Callable[[PageRequest], PageReply]]:
        every = (
            *(self.open, self.list_files, self.picture, self.measure, self.save),
            *(self.propose_grid, self.marker, self.add_board, self.calibrate_lens, self.export_strokes),
        )
        return {action.__name__: action for action in every}

    def open(self, request: PageRequest) -> PageReply:
        """Return a camera's saved settings, and all else that the page needs to start."""
        file, name = self._file(), self._name(request)
        camera, draft = file.camera(name), self._translator.saved_draft(file, name)
        return {
            "config": printable(str(self._path)),
            "cameras": file.camera_ids,
            "camera": name,
            "channel": file.settings(name).channel,
            "is_live": not (self._given_pictures or isinstance(camera, FolderCamera)),
            "most_painted": MOST_PAINTED,
            "painted_names": {key: copy.name for key, copy in self._translator.teaching(draft).pictures},
            "files": self._translator.offer_files(file),
            "draft": draft,
            "version": draft.version(),
        }

    def list_files(self, _: PageRequest) -> PageReply:
        return {"files": self._translator.offer_files(self._file())}

    def picture(self, request: PageRequest) -> PageReply:
        """Return the picture with the request's key or index, or else the newest one."""
        with contextlib.suppress(LeafedgeError):  # `measure` reports the same error to the user
            self._translator.teaching(request.draft)  # so that the picture that was just painted is kept
        file, name, index = self._file(), self._name(request), request.index
        camera, is_newest = file.camera(name), not request.picture and index is None
        if is_newest or name not in self._series:
            given = pictures_in(self._given_pictures) if self._given_pictures else []
            self._series[name] = given or (series_of(camera, file.config.device) if camera else [])
        series = self._series[name]
        if request.picture:
            return _shown(self._pictures.get(request.picture)) | {"index": None, "count": len(series)}
        if is_newest and camera and not (self._given_pictures or isinstance(camera, FolderCamera)):
            bgr, _ = take_frame(file.config, camera)
            frame = self._pictures.add(f"Taken {datetime.now(file.config.device.timezone):%d %b %X}", bgr)
            return _shown(frame) | {"index": None, "count": len(series)}
        if not series:
            raise CameraError("there is no picture in this camera's folder yet")
        index = len(series) - 1 if index is None else max(0, min(index, len(series) - 1))
        try:
            return _shown(self._pictures.read(series[index])) | {"index": index, "count": len(series)}
        except LeafedgeError as error:  # the page can then step on past a damaged file
            return {"unreadable": printable(str(error)), "index": index, "count": len(series)}

    def measure(self, request: PageRequest) -> PageReply:
        file, name = self._file(), self._name(request)
        settings, fit = self._translator.settings(file, name, request.draft)
        settings = ScaleSize(file.config.device.state_dir, name).filled_in(settings)
        bgr = self._pictures.get(request.picture).bgr
        before_strokes = replace(settings, colour_table=self._translator.teaching(request.draft).earlier)
        return measured(bgr, settings, compare_methods=request.compare_methods) | {
            "cover_before": survey(bgr, before_strokes).cover if fit.check else None,
            "check": fit.check and fit.check._asdict(),
            "teaching_problem": fit.problem,
        }

    def save(self, request: PageRequest) -> PageReply:
        """Save the draft, unless the camera has been changed elsewhere since the page read it.

        Either way, reply with what is now on disk.
        """
        file, name = self._file(), self._name(request)
        is_current = request.version == self._translator.saved_draft(file, name).version()
        if is_current:
            changes = self._translator.changes(file, name, request.draft)
            _refuse_hidden_files(file, changes)
            file.write(name, self._source_if_new(file) | changes.values, changes.files)
            file.remove_unused(name, changes.strokes_file)
        return self.open(request) | {"is_saved": is_current}

    def propose_grid(self, request: PageRequest) -> PageReply:
        bgr = self._pictures.get(request.picture).bgr
        mask = survey(bgr, replace(self._settings(request), grid=None, pot=())).mask
        if mask is None or not (grid := propose_grid(mask)):
            raise LeafedgeError(
                "this picture shows no plants to go by; add a grid, and drag it over the tray"
            )
        return {"grid": grid}

    def marker(self, request: PageRequest) -> PageReply:
        scale = self._settings(request).scale
        if not (scale and scale.marker_mm):
            raise LeafedgeError("give the marker's side first")
        return {"file": marker_svg(scale.marker_mm).encode()}

    def add_board(self, request: PageRequest) -> PageReply:
        """Looks for a checkerboard in the picture, which must be like the boards so far."""
        if not (board := find_board(self._pictures.get(request.picture).bgr)):
            raise LeafedgeError("no checkerboard was found; show all of it, sharp and evenly lit")
        if fault := odd_boards(self._boards_of(request) | {"new": board}).get("new"):
            raise LeafedgeError(f"this picture is left out: {fault}")
        self._boards[request.picture] = board
        corners = board.corners[[0, 0, -1, -1], [0, -1, -1, 0]]
        return {"outline": ((corners + 0.5) / board.frame_size).tolist()}

    def calibrate_lens(self, request: PageRequest) -> PageReply:
        name, boards = self._name(request), self._boards_of(request)
        odd = odd_boards(boards)
        found = calibrate({key: board for key, board in boards.items() if key not in odd})
        return {
            "lens": self._translator.add_lens(name, found.lens),
            "boards_used": len(found.errors_px),
            "error_px": found.error_px(),
            "frame_share": found.frame_share(),
        }

    def export_strokes(self, request: PageRequest) -> PageReply:
        return {"file": zipped_for_teach(self._translator.teaching(request.draft))}

    def _file(self) -> ConfigFile:
        return ConfigFile(self._path, self._first_camera)

    def _source_if_new(self, file: ConfigFile) -> dict[str, object]:
        """Return the keys by which a config's first camera reads the folder of the given pictures."""
        if file.config.camera or not self._given_pictures:
            return {}
        given, beside = self._given_pictures, file.folder.resolve()
        folder = (given if given.is_dir() else given.parent).resolve()
        path = folder.relative_to(beside) if folder.is_relative_to(beside) else folder
        text = f"./{path}" if str(path).startswith("~") else str(path)  # or it would name a home folder
        return {"source": "folder", "path": printable(text)}

    def _name(self, request: PageRequest) -> str:
        if request.camera and not is_id(request.camera):  # it becomes part of files' names
            raise LeafedgeError("there is no such camera")
        return request.camera or self._first_camera

    def _settings(self, request: PageRequest) -> Analysis:
        return self._translator.settings(self._file(), self._name(request), request.draft)[0]

    def _boards_of(self, request: PageRequest) -> dict[str, Board]:
        return {key: self._boards[key] for key in request.boards if key in self._boards}


def _shown(frame: NamedFrame) -> PageReply:
    return {"key": frame.key, "name": frame.name, "size": size_of(frame.bgr), "url": plain_picture(frame.bgr)}


def _refuse_hidden_files(file: ConfigFile, changes: Changes) -> None:
    """Refuse a lens or network that the service's user cannot read, since its next start would fail.

    That can happen when root has copied the file in.
    """
    device = file.config.device
    if is_root_beside_service(device) and not is_hidden_from_service(file.path.absolute(), device):
        for name in (changes.values.get(key) for key in FILE_KEYS):
            path = file.folder / str(name)
            if name and name not in changes.files and is_hidden_from_service(path, device):
                raise LeafedgeError(f"the service cannot read {path}; first run: sudo chmod a+r {path}")
