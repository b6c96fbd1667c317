"""A small MQTT 3.1.1 broker on loopback, for the demo and for tests where there is no mosquitto."""

import asyncio
import contextlib
import logging
import socket
import threading
from collections.abc import Iterator

from edge.model.errors import missing_extra

_WAIT_S = 20


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def embedded_broker(port: int) -> Iterator[None]:
    try:
        from amqtt.broker import Broker
    except ImportError:
        raise missing_extra("the demo", "demo") from None
    for name in ("amqtt", "transitions"):
        logging.getLogger(name).setLevel(logging.CRITICAL)

    async def start() -> Broker:
        listeners = {"default": {"type": "tcp", "bind": f"127.0.0.1:{port}"}}
        plugins = {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}}
        broker = Broker({"listeners": listeners, "plugins": plugins})
        await broker.start()
        return broker

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    broker = asyncio.run_coroutine_threadsafe(start(), loop).result(_WAIT_S)
    try:
        yield
    finally:
        asyncio.run_coroutine_threadsafe(broker.shutdown(), loop).result(_WAIT_S)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
