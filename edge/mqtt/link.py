"""One connection to the broker, driven by its owner's thread.

paho's own thread and reconnection are not used: it would send a refused message again for ever, and can die
unnoticed. Each connection has a new client, and what is unacknowledged stays the owner's to send again.
"""

import contextlib
import math
import os
import select
import socket
import ssl
import time
import uuid
from dataclasses import dataclass, replace
from typing import Self

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from edge.config.broker import Mqtt
from edge.model.constants import MAX_MESSAGE_BYTES, MB
from edge.model.errors import BrokerError
from edge.model.messages import Message
from edge.mqtt.tls import tls_context

_WINDOW = 20  # messages in flight at most, as in mosquitto's default
_LARGEST_PACKET_BYTES = 2**28
_SESSION_KEPT_S = 30 * 86_400
_READS_AT_ONCE, _BYTES_AT_ONCE = 200, 4 * MB
_READ_BYTES, _LONGEST_TOPIC_BYTES = 262_144, 65_536
_VERSION_PROBE_S = 5.0  # some brokers meet MQTT 5 with silence
_NO_QOS_1 = (
    "it does not take QoS 1, without which nothing shows that a reading has arrived; raise its max_qos"
)
_LOGIN_REFUSED = {"Not authorized", "Bad user name or password"}


@dataclass(frozen=True)
class Acknowledgement:
    """The broker's acknowledgement of a publication or subscription."""

    mid: int
    refusal: str | None


@dataclass(frozen=True)
class Received:
    topic: str
    payload: bytes
    retained: bool
    mid: int
    qos: int


type Incoming = Acknowledgement | Received


class _VersionError(BrokerError):
    """The broker may not speak this version of MQTT."""


class _RetainError(BrokerError):
    """The broker keeps no retained messages, and so refuses a retained will."""


class _Client(paho.Client):
    """Drops the end of a huge message as it comes, leaving enough to show that it is over the limit.

    paho would hold all of it, up to 256 MB, and MQTT 3.1.1 cannot ask a broker for less.
    """

    def _sock_recv(self, bufsize: int) -> bytes:
        del self._in_packet["packet"][MAX_MESSAGE_BYTES + 2 * _LONGEST_TOPIC_BYTES :]
        return super()._sock_recv(min(bufsize, _READ_BYTES))


def connect(settings: Mqtt, client_id: str, *, will: Message | None = None, session: bool = False) -> Link:
    """Connect with the newest version of MQTT that the settings and the broker allow.

    With `session`, the broker keeps messages while this client is away, and until it has confirmed each.
    """
    if settings.protocol != "3.1.1":
        try:
            return Link(settings, client_id, paho.MQTTv5, will, session)
        except _RetainError:
            return Link(settings, client_id, paho.MQTTv5, will and replace(will, retain=False), session)
        except _VersionError:
            if settings.protocol == "5":
                raise
    return Link(settings, client_id, paho.MQTTv311, will, session)


def unique_id(purpose: str) -> str:
    """A client id that no one else has, since the broker throws off whoever held it before."""
    return f"leafedge-{purpose}-{uuid.uuid4().hex[:7]}"


class Link:
    def __init__(
        self,
        settings: Mqtt,
        client_id: str,
        version: MQTTProtocolVersion,
        will: Message | None,
        session: bool,
    ) -> None:
        self.reports_refusals = version == paho.MQTTv5
        """Whether an acknowledgement says if the message was refused."""
        self.largest_packet_bytes = _LARGEST_PACKET_BYTES
        self.window = _WINDOW
        self.retains = True
        self.receiving_s = 0.0
        """When bytes last came that were not an acknowledgement."""
        self._settings = settings
        self._incoming: list[Incoming] = []
        self._unread_bytes = 0
        self._connack_code: ReasonCode | None = None
        self._disconnect_reason = ""
        self._takes_qos_1 = True
        self._client = client = _Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            clean_session=None if self.reports_refusals else not session,
            protocol=version,
            transport="websockets" if settings.websocket_path else "tcp",
            reconnect_on_failure=False,
            manual_ack=session,
        )
        client.on_connect = lambda _c, _u, _flags, code, properties: self._connected(code, properties)
        client.on_disconnect = lambda _c, _u, flags, code, _p: self._disconnected(flags, code)
        client.on_publish = lambda _c, _u, mid, code, _p: self._acknowledged(mid, code)
        client.on_subscribe = lambda _c, _u, mid, codes, _p: self._acknowledged(mid, codes[0])
        client.on_message = lambda _c, _u, message: self._received(message)
        client.on_socket_open = lambda _c, _u, connection: _disable_nagle(connection)
        client.connect_timeout = settings.timeout_s
        if settings.websocket_path:
            client.ws_set_options(settings.websocket_path)
        if settings.username:
            client.username_pw_set(settings.username, settings.password())
        if context := tls_context(settings):
            client.tls_set_context(context)
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        try:
            self._open_connection(session)
            self._await_connack()
        except BaseException:
            self.abandon()
            raise

    def publish(self, message: Message) -> int:
        retain = message.retain and self.retains
        return self._client.publish(message.topic, message.payload, qos=1, retain=retain).mid

    def subscribe(self, topic: str) -> None:
        self._client.subscribe(topic, qos=1)

    def confirm(self, message: Received) -> None:
        """Acknowledge a message of a kept session, so that the broker does not send it again."""
        self._client.ack(message.mid, message.qos)

    def poll(self, timeout_s: float, wake: socket.socket | None = None) -> list[Incoming]:
        """Wait for the broker, or until `wake` is readable. Raises BrokerError if the connection is gone."""
        if not self._incoming:
            self._exchange(timeout_s, wake)
        incoming, self._incoming, self._unread_bytes = self._incoming, [], 0
        return incoming

    def close(self) -> None:
        """Leave without the last will being sent."""
        self._client.disconnect()
        self.abandon()

    def abandon(self) -> None:
        """Drop the connection with no DISCONNECT, so that the broker sends the last will."""
        if connection := self._client.socket():
            connection.close()
        client = self._client  # The callbacks refer back to this link, and would keep both in memory.
        client.on_connect = client.on_disconnect = client.on_publish = client.on_subscribe = None
        client.on_message = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type:
            self.abandon()
        else:
            self.close()

    def _open_connection(self, session: bool) -> None:
        host, port = self._settings.address()
        keepalive_s = 2 * self._settings.timeout_s
        try:
            if self.reports_refusals:
                properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
                properties.SessionExpiryInterval = _SESSION_KEPT_S if session else 0
                self._client.connect(host, port, keepalive_s, clean_start=not session, properties=properties)
            else:
                self._client.connect(host, port, keepalive_s)
        except OSError as error:
            raise BrokerError(f"cannot connect to {host}:{port}: {_explain(error)}") from None

    def _await_connack(self) -> None:
        host, port = self._settings.address()
        is_probing = self.reports_refusals and self._settings.protocol == "auto"
        allowed_s = min(self._settings.timeout_s, _VERSION_PROBE_S if is_probing else math.inf)
        deadline_s = time.monotonic() + allowed_s
        with contextlib.suppress(BrokerError):
            while self._connack_code is None and time.monotonic() < deadline_s:
                self._exchange(deadline_s - time.monotonic(), None)
        if self._connack_code is None and time.monotonic() >= deadline_s:
            raise _VersionError(f"{host}:{port} took the connection but did not answer")
        if self._connack_code is None:
            raise _VersionError(
                f"{host}:{port} closed the connection: it may want another login, TLS or a client "
                "certificate, or may not allow retained messages or QoS 1"
            )
        if str(self._connack_code) == "Retain not supported":
            raise _RetainError(f"{host}:{port} takes no retained messages")
        if str(self._connack_code) == "QoS not supported" or not self._takes_qos_1:
            raise BrokerError(f"{host}:{port} cannot be used: {_NO_QOS_1}")
        if str(self._connack_code) in _LOGIN_REFUSED:
            raise BrokerError(f"{host}:{port} refused the login: check username and the password")
        if self._connack_code.is_failure:
            raise _VersionError(f"{host}:{port} refused the connection: {self._connack_code}")

    def _exchange(self, timeout_s: float, wake: socket.socket | None) -> None:
        for _ in range(_READS_AT_ONCE):
            connection = self._client.socket()
            if connection is None:
                if self._incoming:
                    return
                raise BrokerError(f"the connection was lost{self._disconnect_reason}")
            buffered = self._settings.tls and connection.pending()  # type: ignore[attr-defined]
            readable, writable, _ = select.select(
                [connection, wake] if wake else [connection],
                [connection] if self._client.want_write() else [],
                [],
                0 if buffered else max(0, timeout_s),
            )
            try:
                if writable:
                    self._client.loop_write()
                if buffered or connection in readable:
                    self._read()
                self._client.loop_misc()
            except Exception as error:  # paho raises many kinds on a malformed packet
                raise BrokerError(f"the broker's answer made no sense ({error!r})") from error
            if self._unread_bytes > _BYTES_AT_ONCE or not (buffered or connection in readable):
                return
            timeout_s = 0

    def _read(self) -> None:
        count = len(self._incoming)
        self._client.loop_read()
        if not any(isinstance(incoming, Acknowledgement) for incoming in self._incoming[count:]):
            self.receiving_s = time.monotonic()

    def _connected(self, code: ReasonCode, properties: Properties | None) -> None:
        self._connack_code = code
        self.largest_packet_bytes = getattr(properties, "MaximumPacketSize", _LARGEST_PACKET_BYTES)
        self.retains = bool(getattr(properties, "RetainAvailable", True))
        self._takes_qos_1 = getattr(properties, "MaximumQoS", 1) >= 1
        self.window = min(_WINDOW, getattr(properties, "ReceiveMaximum", _WINDOW))

    def _disconnected(self, flags: paho.DisconnectFlags, code: ReasonCode) -> None:
        self._disconnect_reason = f" ({code})" if flags.is_disconnect_packet_from_server else ""

    def _acknowledged(self, mid: int, code: ReasonCode) -> None:
        self._incoming.append(Acknowledgement(mid, str(code) if code.is_failure else None))

    def _received(self, message: paho.MQTTMessage) -> None:
        payload = bytes(message.payload)
        self._unread_bytes += len(payload)
        self._incoming.append(Received(message.topic, payload, message.retain, message.mid, message.qos))


def _disable_nagle(connection: paho.SocketLike) -> None:
    """Small packets then go at once, rather than after the last one is acknowledged."""
    with socket.socket(fileno=os.dup(connection.fileno())) as plain:  # paho may have wrapped it
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _explain(error: OSError) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted ({error.verify_message}); check ca_file, the host name "
                "in url and this device's clock"
            )
        case ssl.SSLError():
            return f"TLS failed ({error.reason}); check that this is the broker's TLS port"
        case paho.WebsocketConnectionError():
            return "it does not speak MQTT over WebSockets there; check url's port and path"
        case socket.gaierror():
            return "the host name is unknown; check url and the network"
        case ConnectionRefusedError():
            return "nothing is listening there; check url and that the broker is running"
    return f"{error.strerror or error}; check url and the network"
