"""Random faults against a real daemon and mosquitto."""

import contextlib
import io
import itertools
import json
import random
import shutil
import signal
import sqlite3
import time
from collections import Counter, defaultdict

import psutil
from PIL import Image

from tests.support import wait_for
from tests.support.brokers import Mosquitto, Subscriber
from tests.support.clocks import FakedClock
from tests.support.commands import Process, write_config
from tests.support.disks import PAGE_BYTES, flip_bit, zero_page

CAMERA = {"id": "top", "source": "simulated", "size": [96, 72], "timeout_s": 1, "interval_s": 0.1}
FAULTS = ["kill_daemon", "restart_broker", "freeze_broker", "freeze_camera", "kill_camera"]
FAULTS += ["jump_clock", "flip_bit", "zero_page"]


class Rig:
    def __init__(self, folder, protocol, disk, seed):
        self.rng, self.folder, self.disk, self.clock = random.Random(seed), folder, disk, FakedClock(folder)
        self.broker = Mosquitto(folder / "broker").start()
        self.heard = Subscriber(self.broker.port)
        self.stored = {}
        """The messages that lay in the outbox just before it was damaged, by their id."""
        mqtt = {"timeout_s": 1, "protocol": protocol}
        self.config = write_config(folder, self.broker.port, cameras=[CAMERA], mqtt=mqtt)
        self.outbox = folder / "state/outbox.sqlite"
        self._start_daemon()

    def kill_daemon(self):
        self.daemon.kill()
        self._start_daemon()

    def restart_broker(self):
        self.broker.start()

    def freeze_broker(self):
        with frozen(self.broker.process):
            time.sleep(self.rng.uniform(0.2, 2))

    def freeze_camera(self):
        self._signal_camera(signal.SIGSTOP)

    def kill_camera(self):
        self._signal_camera(signal.SIGKILL)

    def jump_clock(self):
        self.clock.jump_to(self.rng.randint(-14, 14))

    def fill_disk(self):
        """It stays full, under other faults, until this comes round again."""
        if (self.disk.folder / "filler").exists():
            self.disk.free()
        else:
            self.disk.fill()

    def flip_bit(self):
        self._damage(lambda place: flip_bit(self.outbox, place, self.rng.randrange(8)))

    def zero_page(self):
        self._damage(lambda place: zero_page(self.outbox, place // PAGE_BYTES))

    def _damage(self, strike):
        """Messages wait meanwhile. Half of the time the daemon goes on, and half it starts again."""
        self.wait_for_news()
        with frozen(self.broker.process):
            time.sleep(0.6)
            with frozen(self.daemon.process):
                payloads, data = self._note_what_waits(), self.outbox.read_bytes()
                places = [data.find(payload[:200]) + self.rng.randrange(-40, 200) for payload in payloads]
                places = [place for place in places if place > 200] + [self.rng.randrange(100)]
                strike(self.rng.choice([self.rng.choice(places), self.rng.randrange(8 * PAGE_BYTES)]))
                if self.rng.random() < 0.5:
                    self.kill_daemon()

    def _note_what_waits(self):
        for ending in ("", "-journal"):
            shutil.copy(f"{self.outbox}{ending}", self.folder / f"copy.sqlite{ending}")
        payloads = []
        # An earlier fault may lie unnoticed in a page that the daemon still has in memory.
        copy = sqlite3.connect(self.folder / "copy.sqlite")
        with contextlib.closing(copy), contextlib.suppress(sqlite3.Error, ValueError):
            payloads = [payload for [payload] in copy.execute("SELECT payload FROM messages")]
        for payload in payloads:
            with contextlib.suppress(ValueError, KeyError, TypeError):
                self.stored.setdefault(json.loads(payload)["id"], payload)
        return [payload for payload in payloads if isinstance(payload, bytes)]

    def _signal_camera(self, number):
        self.wait_for_news()
        with contextlib.suppress(psutil.NoSuchProcess):
            child = wait_for(self.daemon.cameras)[0]
            child.send_signal(number)
            wait_for(lambda: not child.is_running())

    def _start_daemon(self):
        self.daemon = Process(self.folder / "log", "run", "--config", self.config, env=self.clock.environment)

    def wait_for_news(self):
        """Until a reading comes that was taken after this call."""
        now_s, messages = time.monotonic(), self.heard.messages

        def latest_stats():
            return [json.loads(each.payload) for each in messages[-6:] if each.topic.endswith("/stats")]

        wait_for(lambda: any(each["monotonic_s"] > now_s for each in latest_stats()), timeout_s=120)

    def close(self):
        self.daemon.stop()
        self.heard.close()
        self.broker.stop()


@contextlib.contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def run_faults(folder, count, seed, protocol, disk=None):
    """Assert that nothing is altered, and nothing lost without being counted. Return what happened."""
    kinds = [*FAULTS, "fill_disk"] if disk else FAULTS
    with contextlib.closing(Rig(folder, protocol, disk, seed)) as rig:
        faults, heard = list(itertools.islice(itertools.cycle(kinds), count)), rig.heard
        rig.rng.shuffle(faults)
        rig.wait_for_news()
        for fault in faults:
            time.sleep(rig.rng.uniform(0, 0.3))
            getattr(rig, fault)()
            if rig.rng.random() < 0.5:  # the other half land on top of the last
                rig.wait_for_news()
        rig.wait_for_news()
        seqs = set(range(1, max(reading["seq"] for reading in heard.readings()) + 1))
        heard.wait_for_healths(2)
        wait_for(
            lambda: len(seqs - {each["seq"] for each in heard.readings()}) <= heard.health()["dropped_stats"]
        )
    assert "Traceback" not in rig.daemon.log
    _assert_unaltered(heard, rig.stored)
    return {
        "faults": Counter(faults),
        "readings": len(seqs),
        "lost": len(seqs - {each["seq"] for each in heard.readings()}),
        "counted_as_lost": heard.health()["dropped_stats"],
        "salvages": heard.health()["outbox_resets"],
        "repeats": len(heard.payloads("/stats")) - len(heard.readings()),
        "compared_with_the_disk": len(rig.stored),
    }


def _assert_unaltered(heard, stored):
    by_seq = defaultdict(set)
    for payload in heard.payloads("/stats"):
        reading = json.loads(payload)
        by_seq[reading["seq"]].add(payload)
        assert payload == stored.get(reading["id"], payload)
    assert all(len(payloads) == 1 for payloads in by_seq.values())
    for png in heard.payloads("/mask"):
        Image.open(io.BytesIO(png)).verify()  # its checksums
    assert {message.topic.split("/", 2)[2] for message in heard.messages} <= {
        *("status", "health", "house1/config"),
        *(f"top/{kind}" for kind in ("stats", "mask", "daily", "events")),
    }
