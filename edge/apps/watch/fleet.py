"""The live table of devices and their cameras."""

import bisect
from dataclasses import dataclass, field
from datetime import datetime

from edge.model.constants import MAX_CAMERAS
from edge.model.rows import Health, Reading
from edge.mqtt.inbox import FleetMessage

_MOST_DEVICES, _MOST_GAPS = 20_000, 1000
_COLUMNS = "DEVICE", "STATE", "BACKLOG", "CAMERA", "SEQ", "STATUS", "LEAF AREA", "COVER", "AGE", "MISSED"


@dataclass
class _CameraStatus:
    latest: Reading
    lowest_seq: int
    gaps: list[tuple[int, int]] = field(default_factory=list)
    """The first and last `seq` of each stretch of readings that has not come.

    A late reading is taken out of it.
    """

    def add(self, reading: Reading) -> None:
        seq = reading.seq
        if seq > self.latest.seq + 1:
            self.gaps = [*self.gaps, (self.latest.seq + 1, seq - 1)][-_MOST_GAPS:]
        if seq > self.latest.seq:
            self.latest = reading
        elif (reading.captured_at or "") > (self.latest.captured_at or "") and seq <= self.lowest_seq:
            self.latest, self.lowest_seq, self.gaps = reading, seq, []  # the device has been set up anew
        else:
            self._fill(seq)

    def _fill(self, seq: int) -> None:
        place = bisect.bisect_right(self.gaps, seq, key=lambda gap: gap[0]) - 1
        if place >= 0 and seq <= self.gaps[place][1]:
            first, last = self.gaps[place]
            halves = (first, seq - 1), (seq + 1, last)
            self.gaps[place : place + 1] = [(start, end) for start, end in halves if start <= end]


@dataclass
class _DeviceStatus:
    state: str = "?"
    backlog: int | None = None
    cameras: dict[str, _CameraStatus] = field(default_factory=dict)


class Fleet:
    def __init__(self) -> None:
        self._devices: dict[str, _DeviceStatus] = {}

    def add(self, message: FleetMessage) -> None:
        if message.device not in self._devices and len(self._devices) >= _MOST_DEVICES:
            return
        device = self._devices.setdefault(message.device, _DeviceStatus())
        match message.rows:
            case [Health(backlog=backlog)]:
                device.backlog = backlog
            case [Reading(seq=0)]:  # replayed from files, so not the camera's latest
                pass
            case [Reading() as reading] if message.camera in device.cameras:
                device.cameras[message.camera].add(reading)
            case [Reading() as reading] if len(device.cameras) < MAX_CAMERAS:
                device.cameras[message.camera] = _CameraStatus(reading, reading.seq)
            case [] if message.kind == "status":
                device.state = message.payload.decode()

    def offline(self) -> set[str]:
        return {name for name, device in self._devices.items() if device.state == "offline"}

    def lines(self, now: datetime) -> list[str]:
        """Return a headline and then the table, with offline devices first.

        It holds only ids and numbers, so a sender cannot put control codes on the terminal.
        """
        offline = self.offline()
        rows: list[tuple[str, ...]] = [_COLUMNS]
        for name in sorted(self._devices, key=lambda name: (name not in offline, name)):
            rows += _rows(name, self._devices[name], now)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
        return [f"{len(self._devices)} device(s), {len(offline)} offline", *table]


def area_text(reading: Reading) -> str:
    if reading.leaf_area_cm2 is not None:
        return f"{reading.leaf_area_cm2:.1f} cm²"
    return "-" if reading.leaf_area_px is None else f"{reading.leaf_area_px} px"


def _rows(name: str, device: _DeviceStatus, now: datetime) -> list[tuple[str, ...]]:
    start = name, device.state, "-" if device.backlog is None else str(device.backlog)
    if not device.cameras:
        return [start + ("-",) * (len(_COLUMNS) - len(start))]
    return [(*start, camera, *_cells(known, now)) for camera, known in sorted(device.cameras.items())]


def _cells(camera: _CameraStatus, now: datetime) -> tuple[str, ...]:
    latest = camera.latest
    cover = "-" if latest.cover is None else f"{latest.cover:.1%}"
    age = _age(latest.captured_at, now) if latest.captured_at else "-"
    missed = sum(last - first + 1 for first, last in camera.gaps)
    return str(latest.seq), latest.status, area_text(latest), cover, age, str(missed)


def _age(captured_at: str, now: datetime) -> str:
    seconds = (now - datetime.fromisoformat(captured_at)).total_seconds()
    for unit, unit_s in {"d": 86_400, "h": 3600, "min": 60}.items():
        if abs(seconds) >= 2 * unit_s:
            return f"{int(seconds / unit_s)} {unit}"
    return f"{int(seconds)} s"
