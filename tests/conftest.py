import contextlib
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from edge.store import kernel_cache

os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".numba_cache"))
kernel_cache.prepare()
pytest.register_assert_rewrite("tests.support")

from edge.apps.embedded_broker import embedded_broker, free_port  # noqa: E402
from tests.support import find_program, need  # noqa: E402
from tests.support.brokers import Mosquitto, Subscriber  # noqa: E402
from tests.support.browsers import SCREENS, Tabs  # noqa: E402
from tests.support.commands import Process, leafedge, save, scene, write_config  # noqa: E402
from tests.support.disks import SmallDisk  # noqa: E402

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--platform", action="store_true", help="also test on real picamera2, systemd and more")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("platform"):
        items[:] = [item for item in items if not item.get_closest_marker("platform")]


def pytest_sessionstart(session):
    """Compile once, before the workers and their daemons all would."""
    if not hasattr(session.config, "workerinput"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            config = write_config(folder, 1, {"grid": {"rows": 2, "columns": 3}})
            for method in ("qga-fcm", "kaco"):
                picture = save(folder / f"{method}.png", scene().bgr)
                leafedge("segment", picture, "--config", config, "--method", method, cwd=folder)


@pytest.fixture
def mosquitto(tmp_path):
    """Not yet started, so that a test can choose its settings."""
    need("mosquitto")
    broker = Mosquitto(tmp_path / "broker")
    yield broker
    broker.stop()


@pytest.fixture
def disk(tmp_path):
    """8 MB, where the daemon keeps its state."""
    with contextlib.closing(SmallDisk(tmp_path / "state", size_mb=8)) as disk:
        yield disk


@pytest.fixture
def embedded():
    with embedded_broker(port := free_port()):
        yield port


@pytest.fixture
def port(request):
    """A running broker: mosquitto, or the embedded one where that is absent."""
    if find_program("mosquitto"):
        return request.getfixturevalue("mosquitto").start().port
    return request.getfixturevalue("embedded")


@pytest.fixture(params=["5", "3.1.1"])
def protocol(request):
    return request.param


@pytest.fixture
def subscribe():
    subscribers = []

    def subscribe(port, *, trusted=True, **options):
        subscribers.append((Subscriber(port, **options), trusted))
        return subscribers[-1][0]

    yield subscribe
    for subscriber, trusted in subscribers:
        subscriber.close()
        if trusted:
            subscriber.check_schemas()


@pytest.fixture
def start(tmp_path):
    processes = []

    def start(*arguments, **options):
        processes.append(Process(tmp_path / f"log{len(processes)}", *arguments, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        print(process.log)
        assert "Traceback" not in process.log


@pytest.fixture
def daemon(tmp_path, start):
    """Write a config, and run the daemon on it."""

    def daemon(port, camera=None, env=None, **tables):
        return start("run", "--config", write_config(tmp_path, port, camera, **tables), env=env)

    return daemon


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture(params=SCREENS)
def screen(request):
    """Runs a test on a phone and on a desktop."""
    return SCREENS[request.param]


@pytest.fixture
def open_page(browser, screen):
    """Opens an address in a new tab. An error in any page, or a request to another host, fails the test."""
    tabs = Tabs(browser, screen)
    yield tabs.open
    tabs.close()
    assert tabs.faults == []
