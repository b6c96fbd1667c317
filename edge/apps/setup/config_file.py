"""The config as it is on disk at one moment, and the files that the page keeps beside it."""

import contextlib
import os
import stat
import tomllib
from collections.abc import Mapping
from pathlib import Path

from edge.apps.daemon.control import with_service_state_dir
from edge.config.analysis import Analysis
from edge.config.camera import Camera
from edge.config.colours import ColourTable
from edge.config.edit import with_camera_keys
from edge.config.lens import Lens
from edge.config.load import as_plain_text, parse_config, read_config_text, with_usual_password
from edge.config.network import Network
from edge.config.presets import with_presets_applied
from edge.model.errors import ConfigError, LeafedgeError
from edge.store.files import write_whole

_NEW_CONFIG_MODE = 0o644  # whatever sudo's umask is; the page writes no secrets
_FINGERPRINT_DIGITS = 8


def own_name(camera: str, content: ColourTable | Lens | Network, suffix: str) -> str:
    """Return the name under which the page saves this content.

    It has a digest of the content, so saving never overwrites a file that the old config still uses.
    """
    return f"{camera}-{content.fingerprint()[:_FINGERPRINT_DIGITS]}{suffix}"


def strokes_name(camera: str, settings: Analysis) -> str | None:
    """Return the name of the camera's strokes file, or None if nothing was taught.

    It is named after the colour table or network, so that old strokes do not come back once that is removed.
    """
    taught = settings.colour_table or settings.network
    return own_name(camera, taught, ".strokes") if taught else None


class ConfigFile:
    def __init__(self, path: Path, camera_if_none: str) -> None:
        """The file need not exist, nor have a camera."""
        self.path, self.folder = path, path.absolute().parent
        self._text = self._read()
        self.config = with_service_state_dir(with_usual_password(parse_config(self._text, path), path), path)
        self.camera_ids = [camera.id for camera in self.config.camera] or [camera_if_none]

    def camera(self, name: str) -> Camera | None:
        if name not in self.camera_ids:
            raise ConfigError(f'{self.path} no longer has a camera "{name}"')
        return self.config.choose(name)

    def settings(self, camera: str) -> Analysis:
        return self.camera(camera) or Analysis()

    def file_named(self, camera: str, key: str) -> str | None:
        """Return the camera's `lens` or `network` as it is typed, or None if that key is not set."""
        if not getattr(self.settings(camera), key):
            return None
        tables = with_presets_applied(tomllib.loads(as_plain_text(self._text)))["camera"]
        return str(tables[self.camera_ids.index(camera)][key])

    def files_beside(self, suffix: str) -> list[str]:
        return sorted(path.name for path in self.folder.glob(f"[!.]*{suffix}") if path.name.isprintable())

    def write(self, camera: str, values: Mapping[str, object], files: Mapping[str, bytes]) -> None:
        """Write the files, and then the config with these values for the camera.

        If anything fails, the new files are removed again.
        """
        text = with_camera_keys(self._text, camera, values)
        new_paths = [self.folder / name for name in files if not (self.folder / name).exists()]
        try:
            for name, data in files.items():
                write_whole(self.folder / name, data)
                self._share_as_config(self.folder / name)
            parse_config(text, self.path)
            if self._read() != self._text:
                raise LeafedgeError(f"{self.path} was changed just as it was being saved; save again")
            if not self.path.exists():
                write_whole(self.path, text.encode())
                self.path.chmod(_NEW_CONFIG_MODE)
            elif text != self._text:
                write_whole(self.path, text.encode())
        except OSError, LeafedgeError:
            for path in new_paths:
                with contextlib.suppress(OSError):
                    path.unlink()
            raise
        self._text = text

    def remove_unused(self, camera: str, strokes_in_use: str | None) -> None:
        """Delete the files that the page saved earlier, and that no config in the folder mentions."""
        with contextlib.suppress(OSError, ConfigError):  # the save stands, and the next one tries again
            others = (path for path in self.folder.glob("*.toml*") if path.is_file())
            mentions = "\n".join([self._text, *map(read_config_text, others)])
            for path in self._own_files(camera):
                if path.name != strokes_in_use and path.stem not in mentions:
                    path.unlink(missing_ok=True)

    def _own_files(self, camera: str) -> list[Path]:
        """Return the files that the page saved for this camera.

        Each one's name is checked against its content, since a user's own top-20260515.lens looks like one of
        the page's.
        """
        strokes = strokes_name(camera, self.settings(camera))  # as it was before the save
        paths = [self.folder / strokes] if strokes else []
        for suffix, read in (".colours", ColourTable.read), (".lens", Lens.read):
            for path in self.folder.glob(f"{camera}-{'?' * _FINGERPRINT_DIGITS}{suffix}"):
                with contextlib.suppress(ValueError):
                    if path.name == own_name(camera, read(path), suffix):
                        paths += [path.with_suffix(".strokes"), path]
        return paths

    def _read(self) -> str:
        return read_config_text(self.path) if self.path.exists() else ""

    def _share_as_config(self, path: Path) -> None:
        """Give a file the config's owner and permissions, so that the service can read it too."""
        with contextlib.suppress(PermissionError):  # only root may give a file away
            if not self.path.exists():
                path.chmod(_NEW_CONFIG_MODE)
                return
            config = self.path.stat()
            path.chmod(stat.S_IMODE(config.st_mode))
            os.chown(path, config.st_uid if os.geteuid() == 0 else -1, config.st_gid)
