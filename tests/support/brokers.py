"""mosquitto on a free loopback port, and a subscriber that holds every payload to its schema."""

import functools
import getpass
import json
import signal
import socket
import subprocess
import threading
import uuid
from pathlib import Path

import jsonschema
from paho.mqtt import client as paho

from edge.apps.embedded_broker import free_port
from tests.support import need, wait_for

SCHEMAS = Path(__file__).parents[2] / "docs/schemas"


class Mosquitto:
    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None
        folder.mkdir(exist_ok=True)

    def start(self, *lines, acl=None, users=None):
        """Start, or start again with other settings. Sessions are kept across a clean stop."""
        self.stop()
        settings = [
            f"user {getpass.getuser()}",
            f"listener {self.port} 127.0.0.1",
            "max_queued_messages 1000000",
            "persistence true",
            f"persistence_location {self.folder}/",
            f"allow_anonymous {not users}".lower(),
        ]
        if acl is not None:
            (self.folder / "acl").write_text(acl)
            settings.append(f"acl_file {self.folder}/acl")
        if users:
            (self.folder / "users").write_text("".join(f"{name}:{word}\n" for name, word in users.items()))
            subprocess.run([need("mosquitto_passwd"), "-U", self.folder / "users"], check=True)
            settings.append(f"password_file {self.folder}/users")
        (self.folder / "conf").write_text("\n".join([*settings, *lines, ""]))
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen([need("mosquitto"), "-c", self.folder / "conf"], stderr=log)
        wait_for(self._listening)
        return self

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            self.process.wait()

    def _listening(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@functools.cache
def validator(kind):
    return jsonschema.Draft202012Validator(json.loads((SCHEMAS / f"{kind}.json").read_text()))


class Subscriber:
    """Keeps a session, so it misses nothing while the broker restarts."""

    def __init__(self, port, login=None, topics=("leafedge/#", "homeassistant/#"), ca_file=None):
        self.messages, subscribed = [], threading.Event()
        client = paho.Client(paho.CallbackAPIVersion.VERSION2, uuid.uuid4().hex, clean_session=False)
        self.client = client
        client.on_connect = lambda *_: client.subscribe([(topic, 1) for topic in topics])
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _c, _u, message: self.messages.append(message)
        client.reconnect_delay_set(0.1, 0.2)
        if login:
            client.username_pw_set(*login)
        if ca_file:
            client.tls_set(str(ca_file))
        client.connect("127.0.0.1", port)
        client.loop_start()
        assert subscribed.wait(30)

    def payloads(self, ending):
        return [bytes(message.payload) for message in list(self.messages) if message.topic.endswith(ending)]

    def json(self, ending):
        return [json.loads(payload) for payload in self.payloads(ending)]

    def readings(self, camera="top"):
        """Without repeats, in the order that they first came."""
        return list({reading["id"]: reading for reading in self.json(f"/{camera}/stats")}.values())

    def wait_for_readings(self, count, camera="top", timeout_s=60):
        """Return all that have come, once there are at least `count`."""
        wait_for(lambda: len(self.readings(camera)) >= count, timeout_s)
        return self.readings(camera)

    def wait_for_healths(self, more):
        count = len(self.payloads("/health")) + more
        wait_for(lambda: len(self.payloads("/health")) >= count)

    def health(self):
        return self.json("/health")[-1]

    def publish(self, topic, payload, retain=False):
        payload = json.dumps(payload) if isinstance(payload, dict | list) else payload
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(30)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()

    def check_schemas(self):
        for topic, payload in {(message.topic, bytes(message.payload)) for message in self.messages}:
            kind = "response" if "/response/" in topic else topic.rpartition("/")[2]
            is_ours = topic.startswith("leafedge/") and "/request/" not in topic
            if is_ours and (SCHEMAS / f"{kind}.json").exists():
                validator(kind).validate(json.loads(payload))
