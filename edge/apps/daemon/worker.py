"""One camera's thread: it captures on schedule, and in between does what it is asked."""

import contextlib
import queue
import socket
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge.apps.daemon.feed import Feed
from edge.apps.daemon.recorder import Recorder
from edge.apps.daemon.warm_up import fill_cache, warm_up
from edge.capture.remote.pushed import PushedSource
from edge.capture.schedule import Schedule
from edge.capture.source import Shot, frame_request
from edge.capture.wire import send_shot
from edge.config.camera import Camera
from edge.config.device import Device
from edge.model.errors import CameraError
from edge.model.frames import Missing
from edge.model.messages import Message
from edge.mqtt.requests import Request
from edge.mqtt.sender import Sender
from edge.vision.survey import survey

_ANALYSIS_S = 120.0
_COMPILING_S = 900.0  # a Zero 2 W is thought to be up to 30 times slower than a desktop
_MOST_TASKS = 16
_BEHIND_INTERVALS, _SHORTEST_BEHIND_S = 3, 60.0


@dataclass(frozen=True)
class NewSettings:
    """Settings that differ from the present ones only in how frames are measured."""

    camera: Camera


class PicturePushed:
    """A camera has pushed a picture."""


type Task = Request | NewSettings | PicturePushed | socket.socket
"""A socket is the connection of a `check` or `setup` that wants a frame."""


class CameraWorker:
    def __init__(
        self, device: Device, feed: Feed, recorder: Recorder, sender: Sender, delay_s: float
    ) -> None:
        """The first slot comes after `delay_s`, so that a hub's cameras do not all capture at once."""
        self.feed, self.recorder = feed, recorder
        self.ready = threading.Event()
        self.due_s = time.monotonic() + _COMPILING_S
        """If this time passes, the worker is stuck."""
        self.missed_slots = 0
        self._device, self._sender, self._delay_s = device, sender, delay_s
        self._tasks: queue.Queue[Task] = queue.Queue()
        self._is_more_waiting = False
        self._behind_until_s = 0.0

    @property
    def is_behind(self) -> bool:
        """Whether the worker has missed a slot lately."""
        return time.monotonic() < self._behind_until_s

    def submit(self, task: Task) -> bool:
        """Queue a task. Return False if too many are waiting, or the worker is stopping."""
        if not isinstance(task, NewSettings) and self._tasks.qsize() >= _MOST_TASKS:
            return False
        try:
            self._tasks.put(task)
        except queue.ShutDown:
            return False
        return True

    def push(self, picture: bytes, *, is_old: bool) -> None:
        """Take a picture that the camera has sent by itself. Any thread may call this."""
        source = self.feed.connection.source
        assert isinstance(source, PushedSource)
        if source.offer(picture, is_old=is_old, is_paused=self.recorder.state.checkpoint.paused):
            self.submit(PicturePushed())

    def stop(self) -> None:
        self._tasks.shutdown(immediate=True)
        self.feed.interrupt()

    def run(self) -> None:
        fill_cache(self.recorder.camera)  # before the camera's process takes its share of the memory
        with contextlib.closing(self.feed), contextlib.suppress(queue.ShutDown):
            self.feed.open()
            self.begin()
            while True:
                self.step()

    def begin(self) -> None:
        """Get the kernels ready and start the schedule. Call this before `step`."""
        self.due_s = time.monotonic() + _COMPILING_S
        warm_up(self.recorder.camera)
        self._schedule = Schedule(self.recorder.camera.interval_s, time.monotonic() + self._delay_s)
        self.ready.set()

    def step(self) -> None:
        """Wait for the next task or slot, and deal with it."""
        next_s = self.feed.retry_s or self._schedule.due_s
        wait_s = 0.0 if self._is_more_waiting else max(0.0, next_s - time.monotonic())
        self._extend_deadline(wait_s)
        try:
            task = self._tasks.get(timeout=wait_s)
        except queue.Empty:
            self._take_reading(is_due=self._take_slot())
            return
        match task:
            case Request():
                self._sender.send_notice(self._carry_out(task))
            case PicturePushed():
                self._take_reading(is_due=True)
            case NewSettings(camera):
                self.recorder.camera = camera
                self.begin()
            case socket.socket():
                self._send_frame_to(task)

    def _extend_deadline(self, wait_s: float = 0.0) -> None:
        self.due_s = time.monotonic() + wait_s + self.feed.connection.longest_s + _ANALYSIS_S

    def _take_slot(self) -> bool:
        """Return whether a slot is due.

        Skipped slots count as missed, unless the camera is down or paused.
        """
        slots = self._schedule.take(time.monotonic())
        if slots > 1 and not (self.feed.is_down or self.recorder.state.checkpoint.paused):
            self.missed_slots += slots - 1
            behind_s = max(_BEHIND_INTERVALS * self.recorder.camera.interval_s, _SHORTEST_BEHIND_S)
            self._behind_until_s = time.monotonic() + behind_s
        return slots > 0

    def _take_reading(self, *, is_due: bool) -> None:
        """Capture and record a frame.

        This also runs between slots, to read pictures that are waiting or to retry a camera that is down. A
        failure is recorded only if a reading is due, so retries add no `camera_failed` readings.
        """
        self._is_more_waiting = False
        if self.recorder.state.checkpoint.paused:
            self.feed.retry_s = None
            return
        try:
            with self._capture(peek=False) as shot:
                self._is_more_waiting = shot.arrival.more_waiting
                self._record(shot, is_live=is_due)
        except CameraError as error:
            if is_due:
                self._record(Shot(Missing("camera_failed", str(error))), is_live=True)

    def _record(self, shot: Shot, *, is_live: bool) -> None:
        if shot.pixels is not None and not self._tasks.is_shutdown:
            self.recorder.record(shot, is_live=is_live)

    def _capture(self, *, peek: bool) -> contextlib.AbstractContextManager[Shot]:
        request = frame_request(self._device, self.recorder.state.checkpoint, peek=peek)
        return self.feed.capture(request, still_waiting=self._extend_deadline)

    @contextlib.contextmanager
    def _capture_or_fail(self, *, peek: bool) -> Iterator[Shot]:
        with self._capture(peek=peek) as shot:
            if shot.pixels is None:
                raise CameraError("no new picture has come from this camera")
            yield shot

    def _carry_out(self, request: Request) -> Message:
        try:
            match request.name:
                case "capture":
                    with self._capture_or_fail(peek=False) as shot:
                        return request.answer(reading_id=self.recorder.record(shot))
                case "preview":
                    self._preview()
                case "harvest":
                    self.recorder.harvest()
                case "pause" | "resume":
                    self.recorder.set_paused(request.name == "pause")
        except CameraError as error:
            return request.answer(str(error))
        return request.answer()

    def _preview(self) -> None:
        if self.recorder.camera.preview == "never":
            raise CameraError('previews are turned off for this camera; set preview = "on-request"')
        with self._capture_or_fail(peek=True) as shot:
            if isinstance(shot.pixels, Missing):
                raise CameraError(shot.pixels.reason)
            assert isinstance(shot.pixels, np.ndarray)
            self.recorder.send_preview(shot.pixels, survey(shot.pixels, self.recorder.camera))

    def _send_frame_to(self, caller: socket.socket) -> None:
        with caller, contextlib.suppress(OSError):
            caller.settimeout(_ANALYSIS_S / 4)
            try:
                with self._capture(peek=True) as shot:
                    answer: Shot | CameraError = shot
            except CameraError as error:
                answer = error
            send_shot(caller, answer)
