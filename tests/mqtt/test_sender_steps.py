"""The sender a step at a time, with a real outbox and a broker that answers as each test says."""

import contextlib
import logging
import select

import pytest

from edge.config.broker import Mqtt
from edge.model.constants import MB
from edge.model.errors import BrokerError
from edge.model.messages import Message
from edge.mqtt.discovery import announcement
from edge.mqtt.discovery_parts import in_parts
from edge.mqtt.sender import Presence, Sender
from edge.store.outbox import Outbox
from tests.support.disks import everything
from tests.support.hubs import hub
from tests.support.steps import ScriptedLink, StoppedClock


class Greeter(Presence):
    subscriptions = ("request",)

    def greeting(self):
        return [Message("status", b"online", retain=True), Message("health", b"well")]

    def receive(self, message):
        return [Message("response", b"re " + message.payload)]


class Device:
    def __init__(self, outbox, presence, settings):
        self.outbox, self.sender = outbox, Sender(settings, "house1", outbox, presence)

    def connect(self, protocol="5", **limits):
        self.link = ScriptedLink(protocol, **limits)
        self.in_flight = self.sender.begin(self.link)
        return self.link

    def reconnect(self):
        self.sender.connection_lost(self.in_flight.deliveries())
        return self.connect()

    def put(self, *payloads, topic="stats"):
        self.outbox.put([Message(topic, payload) for payload in payloads], {})

    def step(self):
        """Two steps, so that it also acts on what the first one heard. Return the payloads that it sent."""
        before = len(self.link.published)
        for _ in range(2):
            self.sender.step(self.link, self.in_flight)
        return [message.payload for message in self.link.published[before:]]

    def deliver_all(self):
        self.link.acknowledge()
        sent = self.step()
        return sent + self.deliver_all() if sent else []

    def waiting(self):
        return [self.outbox.payload(each.id) for each in everything(self.outbox)]


@pytest.fixture
def clock(monkeypatch):
    return StoppedClock(monkeypatch)


@pytest.fixture
def make_device(tmp_path, clock):
    devices = []

    def make_device(presence=Presence, folder=tmp_path, **settings):
        devices.append(Device(Outbox(folder, 100 * MB, 0), presence(), Mqtt(**settings)))
        return devices[-1]

    yield make_device
    for device in devices:
        device.sender.stop()
        device.sender.run()  # which only closes its sockets
        device.outbox.close()


@pytest.fixture
def device(make_device):
    return make_device()


def numbered(count):
    return [b"%d" % number for number in range(count)]


def test_a_message_leaves_the_outbox_only_once_it_is_acknowledged(device):
    device.put(b"1", b"2", b"3")
    link = device.connect()
    assert device.step() == device.waiting() == [b"1", b"2", b"3"]
    link.acknowledge(2)
    assert (device.step(), device.waiting(), device.sender.caught_up.is_set()) == ([], [b"3"], False)
    link.acknowledge()
    assert (device.step(), device.waiting(), device.sender.caught_up.is_set()) == ([], [], True)
    device.put(b"4")
    assert (device.step(), device.sender.caught_up.is_set(), link.subscribed) == ([b"4"], False, [])


def test_the_greeting_goes_first_then_notices_then_the_backlog(make_device):
    device = make_device(Greeter)
    device.put(b"1")
    device.sender.send_notice(Message("preview", b"picture"))
    link = device.connect()
    assert (device.step(), link.subscribed) == ([b"online", b"well", b"picture", b"1"], ["request"])
    link.pass_on("request", b"pause")
    assert device.step() == [b"re pause"]


def test_a_notice_is_dropped_only_while_the_broker_is_away(device):
    device.sender.connection_error = "nothing is listening"
    device.sender.send_notice(Message("health", b"old"))
    device.connect()
    device.sender.send_notice(Message("health", b"new"))
    assert device.step() == [b"new"]


def test_no_more_is_in_flight_than_the_broker_takes(device):
    device.put(*numbered(9))
    link = device.connect(window=3)
    assert device.step() == [b"0", b"1", b"2"]
    link.acknowledge(1)
    assert device.step() == [b"3"]


def test_large_messages_go_a_few_at_a_time(device):
    device.put(*[bytes(100_000)] * 5)
    device.connect()
    assert len(device.step()) == 3


def test_a_backlog_is_paced_and_live_messages_come_on_top(device, clock):
    device.put(*numbered(400))
    link = device.connect()
    assert (device.deliver_all(), device.sender.caught_up.is_set()) == (numbered(300), False)
    assert link.waits_s[-1] == pytest.approx(1 / 50)
    clock.now_s += 1
    assert len(device.deliver_all()) == 50
    device.sender.wake(live_messages=3)
    assert len(device.deliver_all()) == 3
    clock.now_s += 1
    assert (device.deliver_all(), link.waits_s[-1]) == (numbered(400)[353:], 1)


def test_a_message_that_was_dropped_after_it_was_listed_is_passed_over(device):
    device.put(b"1", b"2", b"3")
    device.connect(window=1)
    assert device.step() == [b"1"]
    device.outbox.remove([2])
    assert device.deliver_all() == [b"3"]


def test_a_refused_message_stays_and_is_tried_after_ever_longer_waits(device, clock):
    device.put(b"mask", topic="mask")
    link = device.connect()
    device.step()
    for wait_s in [10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600]:
        link.acknowledge(refusal="Not authorized")
        device.step()
        clock.now_s += wait_s - 0.5
        assert (device.step(), device.waiting()) == ([], [b"mask"])
        clock.now_s += 0.5
        assert device.step() == [b"mask"]
    assert device.sender.holds.refusals == 11
    assert device.sender.holds.last_refusal == "the broker refused 4 bytes on mask: Not authorized"
    assert (device.deliver_all(), device.waiting()) == ([], [])
    device.put(b"next", topic="mask")
    device.step()
    link.acknowledge(refusal="Not authorized")
    device.step()
    clock.now_s += 10
    assert device.step() == [b"next"]


def test_a_refusal_holds_back_only_its_topics_messages_of_that_size_or_more(device):
    device.put(b"large", b"much larger", topic="mask")
    link = device.connect()
    device.step()
    link.acknowledge(refusal="Packet too large")
    device.step()
    device.put(b"tiny", b"equal", b"larger", topic="mask")
    device.put(b"another topic")
    assert device.deliver_all() == [b"tiny", b"another topic"]
    assert device.waiting() == [b"large", b"much larger", b"equal", b"larger"]
    assert device.sender.caught_up.is_set()


def test_a_hold_that_runs_out_does_not_repeat_what_is_in_flight(device, clock):
    device.put(b"mask", topic="mask")
    device.put(b"1")
    link = device.connect()
    device.step()
    link.acknowledge(1, refusal="Not authorized")
    device.step()
    clock.now_s += 10
    assert (device.step(), device.deliver_all()) == ([], [b"mask"])


def test_a_message_over_the_brokers_stated_limit_is_kept_and_never_sent(device):
    device.put(bytes(86), bytes(85))
    device.connect(largest_packet_bytes=100)
    assert (device.deliver_all(), device.waiting()) == ([bytes(85)], [bytes(86)])
    assert "up to 100 bytes" in device.sender.holds.last_refusal


@pytest.mark.parametrize(
    ("retain", "meanwhile", "later"),
    [
        (True, [], [b"old"]),
        (True, [b"new", b"newest"], [b"newest"]),
        (True, [b"x"], []),
        (False, [b"new"], []),
    ],
    ids=["retained", "replaced", "replaced by one that passes", "not retained"],
)
def test_of_refused_notices_only_the_last_retained_one_is_sent_again(device, clock, retain, meanwhile, later):
    link = device.connect()
    device.sender.send_notice(Message("health", b"old", retain=retain))
    device.step()
    link.acknowledge(refusal="Quota exceeded")
    device.step()
    for payload in meanwhile:
        device.sender.send_notice(Message("health", payload, retain=retain))
    device.deliver_all()
    clock.now_s += 10
    assert device.deliver_all() == later


def announce(device, cameras):
    """Send a hub's discovery message, and return the payloads of its parts."""
    parts = in_parts(announcement(hub(cameras), {}))
    for part in parts:
        device.sender.send_notice(part)
    return [part.payload for part in parts]


@pytest.mark.parametrize("taken", [0, 1, 3])
def test_every_part_of_a_discovery_message_arrives_after_a_refusal(device, clock, taken):
    link = device.connect(window=1)
    payloads = announce(device, cameras=80)
    arrived = []
    for _ in range(taken):
        arrived += device.step()
        link.acknowledge()
    device.step()
    link.acknowledge(refusal="Quota exceeded")
    arrived += device.step() + device.deliver_all()
    assert len(arrived) < len(payloads)
    clock.now_s += 10
    arrived += device.step() + device.deliver_all()
    assert sorted(arrived) == sorted(payloads)
    clock.now_s += 3600
    assert device.step() == []


def test_a_new_discovery_message_replaces_every_refused_part_of_the_last(device, clock):
    link = device.connect(window=1)
    announce(device, cameras=80)
    device.step()
    link.acknowledge(refusal="Quota exceeded")
    device.step()
    device.deliver_all()
    payloads = announce(device, cameras=1)
    arrived = device.step() + device.deliver_all()
    clock.now_s += 10
    assert arrived + device.step() + device.deliver_all() == payloads


def test_a_refused_notice_is_not_sent_again_after_a_newer_one_has_arrived(device, clock):
    link = device.connect()
    for payload in b"old", b"new":
        device.sender.send_notice(Message("health", payload, retain=True))
    assert device.step() == [b"old", b"new"]
    link.acknowledge(1, refusal="Quota exceeded")
    device.deliver_all()
    clock.now_s += 10
    assert device.step() == []


def test_what_was_in_flight_is_sent_again_singly_and_then_the_rest_at_full_speed(make_device):
    device = make_device(Greeter)
    device.put(*numbered(5))
    link = device.connect(window=4)
    device.step()
    link.acknowledge(2)
    device.sender.step(link, device.in_flight)
    link = device.reconnect()
    for expected in [b"online"], [b"well"], [b"0"], [b"1"], [b"2", b"3", b"4"]:
        assert device.step() == expected
        link.acknowledge()


def test_a_message_that_the_broker_hangs_up_on_three_times_is_held(device):
    device.put(b"poison", topic="mask")
    device.put(b"1")
    device.connect()
    assert device.step() == [b"poison", b"1"]
    for _ in range(3):
        device.reconnect()
        assert (device.step(), device.sender.holds.refusals) == ([b"poison"], 0)
    device.reconnect()
    assert (device.deliver_all(), device.waiting(), device.sender.holds.refusals) == ([b"1"], [b"poison"], 1)


def test_hang_ups_on_messages_that_then_arrive_do_not_add_up(device):
    device.connect()
    for payload in numbered(4):
        device.put(payload)
        device.step()
        device.reconnect()
        assert device.deliver_all() == [payload]


def test_a_silent_broker_is_given_up_later_for_more_bytes_and_not_for_idle_time(device, clock):
    device.connect()
    clock.now_s += 1000
    device.step()
    assert device.sender.due_s > clock.now_s
    device.put(bytes(40_000))
    device.step()
    clock.now_s += 39
    device.step()
    clock.now_s += 2
    with pytest.raises(BrokerError, match="stopped acknowledging"):
        device.step()
    assert len(device.waiting()) == 1


def test_an_acknowledgement_counts_while_an_earlier_one_is_still_awaited(device):
    device.put(b"1", b"2")
    link = device.connect()
    device.step()
    link.acknowledge()
    del link.incoming[0]
    assert (device.step(), device.waiting()) == ([], [b"1"])


def test_a_postponed_notice_does_not_outlive_its_connection(device, clock):
    link = device.connect()
    device.sender.send_notice(Message("health", b"old", retain=True))
    device.step()
    link.acknowledge(refusal="Quota exceeded")
    device.step()
    device.reconnect()
    clock.now_s += 10
    assert device.step() == []


def test_waking_ends_one_wait_for_the_broker(device):
    link = device.connect()
    device.step()
    device.sender.wake()
    assert select.select([link.wake], [], [], 0)[0]
    device.step()
    assert not select.select([link.wake], [], [], 0)[0]


def test_a_lost_connection_is_one_outage_until_a_new_one_has_lasted(make_device, clock, monkeypatch, caplog):
    """Also, a broker that has once spoken MQTT 5 is never tried with 3.1.1, which hides refusals."""
    caplog.set_level(logging.INFO)
    device, lifetimes_s, protocols = make_device(timeout_s=600), [5, 5, 5, 5, 60], []

    class BreakingLink(ScriptedLink):
        def poll(self, timeout_s, wake=None):
            clock.now_s += 1
            lifetimes_s[0] -= 1
            if lifetimes_s[0] == 0:
                del lifetimes_s[0]
                if not lifetimes_s:
                    device.sender.stop()
                raise BrokerError("the connection was lost")
            return []

    def connect(settings, client_id, will):
        protocols.append(settings.protocol)
        return contextlib.nullcontext(BreakingLink())

    monkeypatch.setattr("edge.mqtt.sender.connect", connect)
    monkeypatch.setattr("edge.retry.Backoff.next_s", lambda _: 0)
    device.put(b"never acknowledged")
    device.sender.run()
    said = [record.message.split(":")[0] for record in caplog.records if record.name == "edge.mqtt.sender"]
    assert said == ["No broker", "The broker is back.", "No broker"]
    assert protocols == ["auto", "5", "5", "5", "5"]
    assert "it hangs up" in device.sender.holds.last_refusal


def test_over_3_1_1_a_message_leaves_the_outbox_only_once_it_has_come_back(make_device):
    device = make_device(Greeter)
    device.put(b"1", b"2")
    device.put(b"2", topic="pots")
    link = device.connect("3.1.1")
    assert device.deliver_all() == [b"online", b"well", b"1", b"2", b"2"]
    assert (link.subscribed, device.waiting()) == (["request", "stats", "pots"], [b"1", b"2", b"2"])
    link.pass_on("stats", b"2")
    link.pass_on("stats", b"from someone else")
    assert device.step() == []
    assert [each.id for each in everything(device.outbox)] == [1, 3]


def test_over_3_1_1_the_acknowledgement_is_enough_if_the_settings_say_so(make_device):
    device = make_device(confirm_by_echo=False)
    device.put(b"1")
    link = device.connect("3.1.1")
    assert (device.deliver_all(), device.waiting(), link.subscribed) == ([b"1"], [], [])


@pytest.mark.parametrize(("case", "wait_s"), [("alone", 5), ("overtaken", 1), ("on a slow line", 8)])
def test_over_3_1_1_a_message_that_does_not_come_back_counts_as_refused(device, clock, case, wait_s):
    device.put(b"mask", topic="mask")
    device.put(b"1")
    link = device.connect("3.1.1")
    device.deliver_all()
    if case == "overtaken":
        link.pass_on("stats", b"1")
    link.receiving_s = clock.now_s + (3 if case == "on a slow line" else 0)
    clock.now_s += wait_s - 0.1
    device.step()
    assert device.sender.holds.refusals == 0
    clock.now_s += 0.2
    device.step()
    assert "confirm_by_echo" in device.sender.holds.last_refusal
    assert device.waiting() == ([b"mask"] if case == "overtaken" else [b"mask", b"1"])


@pytest.mark.parametrize("after_a_refused_notice", [False, True])
def test_older_messages_are_sent_when_their_disk_comes_back(disk, make_device, clock, after_a_refused_notice):
    """Of a read-only outbox only the first few MB are read, so later messages overtake the rest."""
    old = [bytes([number]) * 500_000 for number in range(11)]
    outbox = Outbox(disk.folder, 100 * MB, 0)
    for payload in old:
        outbox.put([Message("mask", payload)], {})
    outbox.close()
    disk.set_writable(False)
    device = make_device(folder=disk.folder)
    link = device.connect()
    if after_a_refused_notice:
        device.sender.send_notice(Message("preview", b"picture"))
        device.step()
        link.acknowledge(1, refusal="Not authorized")
        device.deliver_all()
    clock.now_s += 600
    device.put(b"new")
    device.deliver_all()
    assert sum(message.topic == "mask" for message in link.published) < len(old)
    disk.set_writable(True)
    clock.now_s += 600
    device.put(b"newer")
    device.deliver_all()
    assert sorted(message.payload[0] for message in link.published if message.topic == "mask") == [*range(11)]
