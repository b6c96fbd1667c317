"""The sender on a link that breaks at the worst moments."""

import contextlib
import select
import socket
import threading

from edge.config.broker import Mqtt
from edge.model.constants import MB
from edge.model.messages import Message
from edge.mqtt.sender import Presence, Sender
from edge.mqtt.topics import OFFLINE, ONLINE, status
from edge.store.outbox import Outbox
from tests.support import wait_for


class Greeter(Presence):
    will = status("house1", OFFLINE)

    def greeting(self):
        return [status("house1", ONLINE)]


def relay(listener, port, drops):
    """Like bad Wi-Fi: the first connections break at the first thing said after the login."""
    for attempt in range(drops + 1):
        device, _ = listener.accept()
        with device, socket.create_connection(("127.0.0.1", port)) as broker, contextlib.suppress(OSError):
            said = 0
            while data := (source := select.select([device, broker], [], [])[0][0]).recv(65_536):
                said += source is device
                if said > 1 and attempt < drops:
                    break
                (broker if source is device else device).sendall(data)


def test_a_status_blamed_for_a_bad_link_is_still_sent_in_the_end(tmp_path, mosquitto, subscribe):
    heard, outbox = subscribe(mosquitto.start().port), Outbox(tmp_path, MB, 0)
    outbox.put([Message("leafedge/house1/x", b"1")], {})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=[listener, mosquitto.port, 4], daemon=True).start()
        through_relay = Mqtt(url=f"mqtt://127.0.0.1:{listener.getsockname()[1]}")
        sender = Sender(through_relay, "house1", outbox, Greeter())
        thread = threading.Thread(target=sender.run, daemon=True)
        thread.start()
        wait_for(lambda: heard.payloads("/x") and heard.payloads("/status")[-1] == ONLINE)
        sender.stop()
        thread.join()
    assert sender.holds.refusals == 1
