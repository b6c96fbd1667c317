import socket
import time

import pytest

from edge.capture.standalone.protocol import GarbledError, receive_record, receive_reply, send_record


@pytest.fixture
def ends():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        yield ours, theirs


@pytest.mark.parametrize(
    "record",
    [
        b"",
        b"\xff",
        b"7",
        b"[1, 2, 3, 4, 5]",
        b"[{}, [-2, -2], null, null]",
        b'[{}, "ab", null, null]',
        rb'[{"\ud800": 1}, null, {}, null]',
    ],
)
def test_a_garbled_reply_is_a_failure_of_the_connection(ends, record):
    send_record(ends[1], record)
    with pytest.raises(GarbledError, match="cannot be read"):
        receive_reply(ends[0], time.monotonic() + 60)


def test_a_record_past_the_limit_is_refused_without_waiting_for_it(ends):
    ends[1].sendall((4_000_001).to_bytes(4))
    with pytest.raises(GarbledError, match="up to 4 MB"):
        receive_record(ends[0], time.monotonic() + 60)
