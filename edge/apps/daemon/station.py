"""One camera's thread: capture on schedule, analyse, and put the result in the outbox."""

import contextlib
import queue
import socket
import threading
import time
import uuid
from dataclasses import dataclass

from msgspec.structs import replace

from edge.apps.analyse import analyse, say_scale_size
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.feed import Feed
from edge.apps.daemon.logbook import Logbook
from edge.apps.daemon.warm_up import fill_cache, warm_up
from edge.capture.schedule import Schedule
from edge.capture.source import Shot, ask_for
from edge.capture.wire import send_shot
from edge.config.camera import AnyCamera
from edge.config.device import Device
from edge.model import MB, CameraError, Message, Missing, Origin, Picture, Size, digest, size_of
from edge.mqtt import topics
from edge.mqtt.requests import Request
from edge.mqtt.sender import Sender
from edge.store.archive import Archive
from edge.store.scale_size import ScaleSize
from edge.vision.drawing import jpeg, overlay
from edge.vision.survey import Survey, survey

_ANALYSIS_S = 120.0
_COMPILING_S = 900.0  # a Zero 2 W is thought to be up to 30 times slower than a desktop
_PREVIEW_PX = 640
_MOST_ORDERS = 16

# Frames are analysed one at a time, so that several cameras need no more memory than one.
_analysing = threading.Lock()


@dataclass(frozen=True)
class Retune:
    camera: AnyCamera


type Order = Request | Retune | socket.socket
"""A request from the broker, new analysis settings, or a caller who wants a frame."""


class Station:
    def __init__(
        self, device: Device, camera: AnyCamera, book: Logbook, sender: Sender, clock: Clock
    ) -> None:
        self.camera, self.book = camera, book
        self.ready = threading.Event()
        self.feed = Feed(camera)
        self.latest: list[Message] = []
        self.due_s = time.monotonic() + _COMPILING_S
        """If this time passes, the station is stuck."""
        self.archive = _archive_of(device, camera)
        self._device, self._sender, self._clock = device, sender, clock
        self._orders: queue.Queue[Order] = queue.Queue()
        self._scale_size = ScaleSize(device.state_dir, camera.id)
        self._is_more_waiting = False
        self._said_sizes: tuple[Size, Size] | None = None

    def order(self, order: Order) -> bool:
        """Return False if too many are waiting, or the station is stopping."""
        if not isinstance(order, Retune) and self._orders.qsize() >= _MOST_ORDERS:
            return False
        try:
            self._orders.put(order)
        except queue.ShutDown:
            return False
        return True

    def stop(self) -> None:
        self._orders.shutdown(immediate=True)
        self.feed.interrupt()

    def run(self) -> None:
        with _analysing:
            fill_cache(self.camera)  # before the camera's process takes its share of the memory
        with contextlib.closing(self.feed), contextlib.suppress(queue.ShutDown):
            self.feed.open()
            self._begin()
            while True:
                self._step()

    def _begin(self) -> None:
        self.due_s = time.monotonic() + _COMPILING_S
        with _analysing:
            warm_up(self.camera)
        self._schedule = Schedule(self.camera.interval_s, time.monotonic())
        self.ready.set()

    def _step(self) -> None:
        next_s = self.feed.retry_s if self.feed.is_down else self._schedule.due_s
        wait_s = 0.0 if self._is_more_waiting else max(0.0, next_s - time.monotonic())
        self.due_s = time.monotonic() + wait_s + self.feed.longest_s + _ANALYSIS_S
        try:
            order = self._orders.get(timeout=wait_s)
        except queue.Empty:
            self._take_reading()
            return
        match order:
            case Request():
                self._sender.tell(self._obey(order))
            case Retune(camera):
                self.camera = camera
                self._begin()
            case socket.socket():
                self._lend(order)

    def _take_reading(self) -> None:
        """A camera that is down is also tried between slots, but only a slot gets a failed reading."""
        on_schedule = self._schedule.take(time.monotonic())
        self._is_more_waiting = False
        if self.book.place.paused:
            self.feed.retry_s = self._schedule.due_s
            return
        try:
            shot = self._capture(peek=False)
        except CameraError as error:
            shot = Shot(Missing("camera_failed", str(error)) if on_schedule else None)
        self._is_more_waiting = shot.arrival.more_waiting
        if shot.pixels is not None and not self._orders.is_shutdown:
            self._record(shot, is_live=on_schedule)

    def _capture(self, *, peek: bool) -> Shot:
        return self.feed.capture(ask_for(self._device, self.book.place, peek=peek))

    def _record(self, shot: Shot, *, is_live: bool = True) -> str:
        assert shot.pixels is not None
        origin = self._origin(shot)
        with _analysing:
            outcome, found = analyse(shot.pixels, origin, self.camera)
        messages = topics.messages_of(self.book.tracker.follow(outcome), mask=self.camera.masks)
        self.book.place.seq = origin.seq
        self.book.place.last_file = shot.capture.file or self.book.place.last_file
        self.book.place.receipt = shot.arrival.receipt or self.book.place.receipt
        self.book.save(messages)
        self.latest = messages
        self._sender.wake(live_messages=len(messages) if is_live else 0)
        if not isinstance(shot.pixels, Missing):
            if self.camera.preview == "always":
                self._send_preview(shot.pixels, found)
            if self.archive:
                self.archive.keep(shot.pixels, origin)
        return outcome.reading.id

    def _origin(self, shot: Shot) -> Origin:
        now_s, arrival = round(time.monotonic(), 3), shot.arrival
        identity = arrival.identity and digest(self._device.id, self.camera.id, arrival.identity)
        return Origin(
            frame_id=identity or uuid.uuid4().hex,
            device=self._device.id,
            camera=self.camera.id,
            seq=self.book.place.seq + 1,
            clock_synced=self._clock.is_synced() if arrival.time_source in ("clock", "modified") else None,
            captured_at=arrival.captured_at or self._clock.now(),
            time_source=arrival.time_source,
            scale_size=self._scale_size_for(shot.pixels),
            capture=replace(shot.capture, boot_id=self._clock.boot_id, monotonic_s=now_s),
        )

    def _scale_size_for(self, pixels: Picture | Missing | None) -> Size | None:
        if pixels is None or isinstance(pixels, Missing) or not self.camera.follows_resolution:
            return None
        scale_size = self._scale_size.learn(self.camera, size_of(pixels))
        if (sizes := (scale_size, size_of(pixels))) != self._said_sizes:
            say_scale_size(self.camera.id, scale_size)
            self._said_sizes = sizes
        return scale_size

    def _obey(self, request: Request) -> Message:
        try:
            match request.name:
                case "capture":
                    return request.answer(reading_id=self._record(self._present_view(peek=False)))
                case "preview":
                    self._preview()
                case "harvest":
                    self._harvest()
                case "pause" | "resume":
                    self.book.place.paused = request.name == "pause"
                    self.book.save([])
        except CameraError as error:
            return request.answer(str(error))
        return request.answer()

    def _harvest(self) -> None:
        self.book.tracker.harvest(self._clock.now())
        days, events = self.book.tracker.collect()
        self.book.save(topics.history_of(self._device.id, self.camera.id, days, events))

    def _present_view(self, *, peek: bool) -> Shot:
        if (shot := self._capture(peek=peek)).pixels is not None:
            return shot
        raise CameraError("the folder has no new picture")

    def _preview(self) -> None:
        if self.camera.preview == "never":
            raise CameraError('previews are turned off for this camera; set preview = "on-request"')
        pixels = self._present_view(peek=True).pixels
        assert pixels is not None
        if isinstance(pixels, Missing):
            raise CameraError(pixels.reason)
        with _analysing:
            found = survey(pixels, self.camera)
        self._send_preview(pixels, found)

    def _send_preview(self, bgr: Picture, found: Survey) -> None:
        picture = jpeg(overlay(bgr, found.leaf(), self.camera.pots(), _PREVIEW_PX))
        self._sender.tell(Message(topics.topic(self._device.id, self.camera.id, "preview"), picture))

    def _lend(self, caller: socket.socket) -> None:
        with caller, contextlib.suppress(OSError):
            caller.settimeout(_ANALYSIS_S / 4)
            try:
                send_shot(caller, self._capture(peek=True))
            except CameraError as error:
                send_shot(caller, error)


def _archive_of(device: Device, camera: AnyCamera) -> Archive | None:
    if not camera.archive_mb:
        return None
    floor_bytes = (device.min_free_mb + device.outbox_mb) * MB  # readings come before frames
    return Archive(device.state_dir / "archive" / camera.id, camera.archive_mb * MB, floor_bytes)
