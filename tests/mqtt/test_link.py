"""One connection, and the threads that keep one up, against a real broker."""

import contextlib
import logging
import threading

import pytest

from edge.config.broker import Mqtt
from edge.model.constants import MB
from edge.model.errors import BrokerError
from edge.model.messages import Message
from edge.mqtt.link import Acknowledgement, Received, connect
from edge.mqtt.sender import Presence, Sender
from edge.mqtt.subscription import PictureListener, Subscription, first_message
from edge.store.outbox import Outbox
from tests.support import wait_for
from tests.support.steps import ScriptedLink, StoppedClock

WILL = Message("leafedge/house1/status", b"offline", retain=True)


def settings_for(broker, **keys):
    return Mqtt(url=f"mqtt://127.0.0.1:{broker.port}", **keys)


def next_from(link):
    return wait_for(lambda: link.poll(0.05))


def publish(settings, *messages):
    with connect(settings, "publisher") as link:
        for message in messages:
            mid = link.publish(message)
            assert next_from(link) == [Acknowledgement(mid, None)]


@contextlib.contextmanager
def running(part):
    thread = threading.Thread(target=part.run, daemon=True)
    thread.start()
    try:
        yield part
    finally:
        part.stop()
        thread.join(30)
    assert not thread.is_alive()


def test_a_session_gives_each_message_again_until_it_is_confirmed(mosquitto, protocol):
    settings = settings_for(mosquitto.start(), protocol=protocol)
    with connect(settings, "recorder", session=True) as link:
        link.subscribe("readings")
        next_from(link)
    for payload in b"first", b"second":
        publish(settings, Message("readings", payload))
        for is_confirmed in False, True:
            with connect(settings, "recorder", session=True) as link:
                [message] = next_from(link)
                assert message.payload == payload
                if is_confirmed:
                    link.confirm(message)
                    link.subscribe("anything")  # the answer shows that the broker has read this far
                    next_from(link)


def test_the_brokers_limits_and_refusals_are_passed_on(mosquitto):
    mosquitto.start("max_packet_size 5000", "max_inflight_messages 3", acl="topic readwrite allowed\n")
    with connect(settings_for(mosquitto), "house1") as link:
        assert (link.reports_refusals, link.largest_packet_bytes, link.window) == (True, 5000, 3)
        mid = link.publish(Message("forbidden", b"1"))
        assert next_from(link) == [Acknowledgement(mid, "Not authorized")]


def test_the_will_is_sent_only_if_the_connection_does_not_end_cleanly(mosquitto, subscribe):
    heard, settings = subscribe(mosquitto.start().port), settings_for(mosquitto)
    with connect(settings, "clean", will=Message(WILL.topic, b"never")):
        pass
    with contextlib.suppress(BrokerError), connect(settings, "broken", will=WILL):
        raise BrokerError("as if it had fallen silent")
    assert wait_for(lambda: heard.payloads("/status")) == [b"offline"]
    assert first_message(settings, WILL.topic, timeout_s=30).retained


def test_a_wrong_login_and_a_lost_connection_are_named(mosquitto):
    with pytest.raises(BrokerError, match="nothing is listening"):
        connect(settings_for(mosquitto), "house1")
    with connect(settings_for(mosquitto.start()), "house1") as link:
        mosquitto.start(users={"house1": "secret"})
        with pytest.raises(BrokerError, match="connection was lost"):
            next_from(link)
    with pytest.raises(BrokerError, match="refused the login"):
        connect(settings_for(mosquitto, username="stranger"), "house1")


def test_a_subscription_waits_for_its_broker(mosquitto, caplog):
    heard = []
    with running(PictureListener(settings_for(mosquitto), ["camera"], heard.append)):
        wait_for(lambda: "cannot be heard" in caplog.text)
        publish(settings_for(mosquitto.start()), Message("camera", b"picture", retain=True))
        assert wait_for(lambda: heard)[0].payload == b"picture"


def test_a_kept_session_gives_a_message_again_unless_its_listener_has_handled_it(mosquitto):
    settings = settings_for(mosquitto.start())
    subscription = Subscription(settings, ["readings"], "recorder", session=True)

    def first_payload(*, is_handled):
        with contextlib.closing(subscription.listen(lambda: False)) as listening:
            [message, *_] = next(filter(None, listening))
            if is_handled:
                next(listening)
            return message.payload

    next(subscription.listen(lambda: False))  # which begins the session
    publish(settings, Message("readings", b"1"))
    assert [first_payload(is_handled=False), first_payload(is_handled=True)] == [b"1", b"1"]
    publish(settings, Message("readings", b"2"))
    assert first_payload(is_handled=True) == b"2"


def test_an_outage_of_a_subscription_lasts_until_a_connection_gives_a_message_or_stays_up(
    monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    clock, waits_s = StoppedClock(monkeypatch), []
    picture = Received("camera", b"picture", retained=False, mid=1, qos=1)
    connections = [[[]], [[]], [[picture]], [[]], [[]] * 10]

    class BreakingLink(ScriptedLink):
        def poll(self, timeout_s, wake=None):
            clock.now_s += 1
            if not connections[0]:
                del connections[0]
                raise BrokerError("it hung up")
            return connections[0].pop(0)

        def confirm(self, message):
            assert message is picture

    monkeypatch.setattr(
        "edge.mqtt.subscription.connect", lambda *_, **__: contextlib.nullcontext(BreakingLink())
    )
    listening = Subscription(Mqtt(), ["camera"]).keep_listening(
        lambda: not connections, waits_s.append, lost="Lost: %s.", restored="Back."
    )
    assert [messages for messages in listening if messages != []] == [None, None, [picture], None, None, None]
    assert caplog.messages == ["Lost: it hung up.", "Back."] * 2 + ["Lost: it hung up."]
    assert [wait_s > 0.5 for wait_s in waits_s] == [False, True, False, True, False]


def test_a_sender_waits_for_its_broker_and_on_stopping_sends_the_rest_and_its_will(
    tmp_path, mosquitto, subscribe
):
    presence, last = Presence(), Message("leafedge/house1/last", b"1")
    presence.will = WILL
    with contextlib.closing(Outbox(tmp_path, MB, 0)) as outbox:
        with running(Sender(settings_for(mosquitto), "house1", outbox, presence)) as sender:
            assert "nothing is listening" in wait_for(lambda: sender.connection_error)
            heard = subscribe(mosquitto.start().port)
            wait_for(sender.caught_up.is_set)
            outbox.put([last], {})
        wait_for(lambda: heard.payloads("/status"))
    assert [message.topic for message in heard.messages] == [last.topic, WILL.topic]
