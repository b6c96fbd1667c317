"""An RTSP camera on loopback: GStreamer's server, in a process of its own."""

import json
import signal
import subprocess
from pathlib import Path

from tests.support import _lack, need
from tests.support.http_cameras import PASSWORD, USER, crop_jpeg

_SYSTEM_PYTHON = "/usr/bin/python3"
_PROGRAM = Path(__file__).with_name("rtsp_server.py")


class RtspCameras:
    """Serves /h264, /h265 and /jpeg. `login` is None, "basic" or "digest"."""

    def __init__(self, folder, *, size=(320, 240), login=None):
        self.login, self.port, self.process = login, 0, None
        self._picture = folder / "rtsp.jpg"
        self._picture.write_bytes(crop_jpeg(size))
        probe = [need(_SYSTEM_PYTHON), "-I", "-c", "import gi; gi.require_version('GstRtspServer', '1.0')"]
        if subprocess.run(probe, capture_output=True, check=False).returncode:
            _lack("GStreamer's RTSP server")

    def url(self, path="h264"):
        return f"rtsp://127.0.0.1:{self.port}/{path}"

    def start(self):
        """Start, or start again on the same port."""
        self.stop()
        login = self.login and [self.login, USER, PASSWORD]
        command = [_SYSTEM_PYTHON, "-I", _PROGRAM]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        with self.process.stdin as settings:
            json.dump({"port": self.port, "login": login, "picture": str(self._picture)}, settings)
        self.port = int(self.process.stdout.readline())
        return self

    def hang(self):
        """Connections are still accepted, and never answered."""
        self.process.send_signal(signal.SIGSTOP)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
        self.process = None

    __enter__ = start

    def __exit__(self, *_):
        self.stop()
