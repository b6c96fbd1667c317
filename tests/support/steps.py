"""A clock and a broker that move only when a test says so, for calling a loop's steps one at a time."""

import importlib
from types import SimpleNamespace

from edge.mqtt.link import Acknowledgement, Received

_TIMED_MODULES = (
    "edge.retry",
    "edge.mqtt.holds",
    "edge.mqtt.in_flight",
    "edge.mqtt.sender",
    "edge.mqtt.subscription",
    "edge.store.outbox",
    "edge.apps.daemon.feed",
    "edge.apps.daemon.worker",
)


class StoppedClock:
    """The monotonic clock of the sender, outbox and camera worker. Add to `now_s` to move it."""

    def __init__(self, monkeypatch):
        self.now_s = 1000.0
        for name in _TIMED_MODULES:
            time = SimpleNamespace(monotonic=lambda: self.now_s)
            monkeypatch.setattr(importlib.import_module(name), "time", time)


class ScriptedLink:
    """Stands in for a Link. It notes what is published, and `poll` gives what the test has answered."""

    def __init__(self, protocol="5", window=20, largest_packet_bytes=2**28):
        self.reports_refusals = protocol == "5"
        self.window, self.largest_packet_bytes, self.receiving_s = window, largest_packet_bytes, 0.0
        self.published, self.subscribed, self.incoming, self.waits_s = [], [], [], []
        self._acknowledged = 0

    def publish(self, message):
        self.published.append(message)
        return len(self.published)

    def subscribe(self, topic):
        self.subscribed.append(topic)

    def poll(self, timeout_s, wake=None):
        self.waits_s.append(timeout_s)
        self.wake = wake
        incoming, self.incoming = self.incoming, []
        return incoming

    def acknowledge(self, count=None, refusal=None):
        """The oldest `count` that are not yet acknowledged, or all."""
        mids = range(self._acknowledged + 1, len(self.published) + 1)[:count]
        self.incoming += [Acknowledgement(mid, refusal) for mid in mids]
        self._acknowledged += len(mids)

    def pass_on(self, topic, payload):
        self.incoming.append(Received(topic, payload, retained=False, mid=0, qos=1))
