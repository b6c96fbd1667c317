"""Many simulated devices, each on a connection of its own, recorded by a real `leafedge watch`."""

import contextlib
import itertools
import time
from datetime import timedelta

from msgspec.structs import replace

from edge.config.broker import Mqtt
from edge.model.ids import digest, timestamp
from edge.model.rows import Outcome
from edge.mqtt import topics
from edge.mqtt.link import connect
from edge.png import encode_mask
from tests.support import wait_for
from tests.support.commands import Process, rows_of, scene, table_of
from tests.support.samples import START, sample_outcome


def messages_of(device, seq):
    sample, reading_id = sample_outcome(), digest(device, str(seq))
    captured_at = timestamp(START + timedelta(hours=seq))
    own = {"device": device, "seq": seq, "id": reading_id, "captured_at": captured_at}
    pots = [replace(pot, **own) for pot in sample.pots]
    mask_png = encode_mask(scene().mask, reading_id)
    return topics.messages_of(Outcome(replace(sample.reading, **own), pots, mask_png))


def record_fleet(folder, port, devices, rounds):
    """The recorder is killed a third of the way through, and is away for the next third."""
    url, out = f"mqtt://127.0.0.1:{port}", folder / "out"
    command = folder / "log", "watch", "--url", url, "--out", out
    recorder = Process(*command)
    with contextlib.ExitStack() as stack:
        stack.callback(lambda: recorder.kill())
        wait_for(lambda: "device(s)" in recorder.log)
        links = {f"d{n}": stack.enter_context(connect(Mqtt(url=url), f"d{n}")) for n in range(devices)}
        started_s = time.monotonic()
        for seq in range(1, rounds + 1):
            for device, link in links.items():
                for message in messages_of(device, seq):
                    link.publish(message)
            if seq == rounds // 3:
                recorder.kill()
            for link in links.values():
                answers = 0
                while answers < 3:
                    answers += len(link.poll(10))
            if seq == 2 * rounds // 3:
                recorder = Process(*command)
        wait_for(lambda: len(list(out.glob("masks/*/*/*/*.png"))) == devices * rounds, timeout_s=200)
        seconds = time.monotonic() - started_s
        assert recorder.stop() == 0
    rows = rows_of(out)
    sent = itertools.product(links, range(1, rounds + 1))
    assert sorted((row["device"], row["seq"]) for row in rows) == sorted(sent)
    assert all((out / row["mask_file"]).exists() for row in rows)
    assert len(table_of(out / "pots.csv")) == 6 * len(rows)
    return {
        "readings": len(rows),
        "seconds": round(seconds, 1),
        "report_bytes": (out / "report.html").stat().st_size,
    }
