"""What all fetches from the network share: limits of time and size, and errors that hold no secret."""

import os
import socket
import threading
import time
from collections.abc import Callable

from edge.model.constants import MB
from edge.model.errors import CameraError

MAX_PICTURE_BYTES = 32 * MB  # a 12 MP camera's best JPEG is under 10 MB
TOO_LONG = f"the picture is over the limit of {MAX_PICTURE_BYTES // MB} MB, or never ends; check url"
REFUSED_LOGIN = "the camera refused the login; check the user's name and the password"
NO_LOGIN = "the camera wants a login; give username and password_file"
WRONG_PATH = "the camera has nothing at this path; check url"


class Deadline:
    def __init__(self, allowed_s: float) -> None:
        self._end_s = time.monotonic() + allowed_s

    def left_s(self) -> float:
        """Return the seconds that are left. Raises TimeoutError if there are none."""
        if (left_s := self._end_s - time.monotonic()) <= 0:
            raise TimeoutError
        return left_s


class Fetcher:
    """Runs a camera's fetches one at a time, each in a thread that is abandoned if it takes too long.

    Nothing can interrupt the look-up of a host's name, so only a thread can keep the caller to its time-out.
    """

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._turn = threading.Lock()
        self._changed = threading.Condition()
        self._is_interrupted = False

    def interrupt(self) -> None:
        """From another thread, make this fetch and all later ones fail at once."""
        with self._changed:
            self._is_interrupted = True
            self._changed.notify_all()

    def run[T](self, fetch: Callable[[Deadline], T]) -> T:
        """Return what `fetch` returns.

        Any failure becomes a new CameraError that is not chained to its cause, since libraries put the url,
        which may be secret, into their errors.
        """
        deadline = Deadline(self._timeout_s)
        late = f"the camera gave no picture within {self._timeout_s:g} s; check it, or raise timeout_s"
        results: list[T] = []
        problems: list[str] = []

        def attempt() -> None:
            try:
                results.append(fetch(deadline))
            except Exception as error:  # noqa: BLE001 - a thread's edge
                problems.append(late if isinstance(error, TimeoutError) else _explained(error))
            finally:
                self._turn.release()
                with self._changed:
                    self._changed.notify_all()

        if not self._turn.acquire(timeout=self._timeout_s):
            raise CameraError(late)
        thread = threading.Thread(target=attempt, name="fetch", daemon=True)
        try:
            thread.start()
            with self._changed:
                self._changed.wait_for(lambda: results or problems or self._is_interrupted, deadline.left_s())
        except TimeoutError:
            pass
        except RuntimeError:
            self._turn.release()
            problems.append("the system allows no more threads; free some memory, or raise its limit")
        if self._is_interrupted:
            raise CameraError("the daemon is stopping or reloading; try again")
        if not results:
            raise CameraError(problems[0] if problems else late)
        return results.pop()


def _explained(error: Exception) -> str:
    """Describe a failure. Only a CameraError's own text is used, since any other error may hold the url."""
    match error:
        case CameraError():
            return str(error)
        case socket.gaierror():
            return "the camera's host name cannot be looked up; check url"
        case OSError(errno=int(number)):
            return f"cannot reach the camera ({os.strerror(number)}); check that it is on, and url's address"
    return f"the camera's answer cannot be read ({type(error).__name__}); check url"
