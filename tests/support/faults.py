"""Random faults against a real daemon and mosquitto."""

import contextlib
import random
import signal
import time
from collections import Counter, defaultdict

import psutil

from tests.support import wait_for
from tests.support.brokers import Mosquitto, Subscriber
from tests.support.commands import Process, write_config

FAULTS = "kill daemon", "restart broker", "freeze broker", "freeze camera", "kill camera"


def run_faults(folder, count, seed):
    """Assert that nothing is lost or renamed, and return what happened."""
    rng, broker = random.Random(seed), Mosquitto(folder / "broker").start()
    heard = Subscriber(broker.port)
    config = write_config(folder, broker.port, {"timeout_s": 1, "interval_s": 0.05}, mqtt={"timeout_s": 1})
    daemon = Process(folder / "log", "run", "--config", config)
    faults = rng.sample(FAULTS * (count // len(FAULTS)), count)
    try:
        for fault in faults:
            # Half of the faults wait for the last one to heal, and half land on top of it.
            if rng.random() < 0.5 or fault is faults[0]:
                _wait_for_news(heard)
            time.sleep(rng.uniform(0, 0.3))
            if fault == "kill daemon":
                daemon.kill()
                daemon = Process(folder / "log", "run", "--config", config)
            elif fault == "restart broker":
                broker.start()
            elif fault == "freeze broker":
                broker.process.send_signal(signal.SIGSTOP)
                time.sleep(rng.uniform(0.2, 3))
                broker.process.send_signal(signal.SIGCONT)
            else:
                _wait_for_news(heard)
                with contextlib.suppress(psutil.NoSuchProcess):
                    child = wait_for(daemon.cameras)[0]
                    child.send_signal(signal.SIGSTOP if fault == "freeze camera" else signal.SIGKILL)
                    wait_for(lambda child=child: not child.is_running())
        _wait_for_news(heard)
        last = max(reading["seq"] for reading in heard.readings())
        wait_for(lambda: {reading["seq"] for reading in heard.readings()} >= set(range(1, last + 1)))
    finally:
        daemon.stop()
        heard.close()
        broker.stop()
    ids = defaultdict(set)
    for reading in heard.json("/stats"):
        ids[reading["seq"]].add(reading["id"])
    assert all(len(named) == 1 for named in ids.values())
    assert "Traceback" not in daemon.log
    return {
        "faults": Counter(faults),
        "readings": len(ids),
        "repeats": len(heard.payloads("/stats")) - len(ids),
    }


def _wait_for_news(heard):
    before = len(heard.payloads("/mask"))
    wait_for(lambda: len(heard.payloads("/mask")) > before + 1, timeout_s=120)
