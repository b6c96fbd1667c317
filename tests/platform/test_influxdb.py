"""The Grafana dashboard's queries on a real InfluxDB, with stand-ins for Telegraf and Grafana."""

import json
import socket
import subprocess
import urllib.request
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from msgspec.structs import replace

from edge.apps.embedded_broker import free_port
from edge.growth.tracker import Tracker
from edge.model.messages import Message
from edge.model.rows import Outcome
from edge.mqtt import topics
from tests.support import need, wait_for
from tests.support.dashboards import HEALTH, QUERIES, consumer_of, kept, with_names
from tests.support.histories import frame, growing
from tests.support.samples import START

pytestmark = pytest.mark.platform

POTS = ["1", "10", ".*", "it's a/b", '$/ OR "x" =~ /(', "é\\/;"]
DAYS = 7
DARK = {"status": "dark", "leaf_area_px": None, "leaf_area_cm2": None, "cover": None}


def crop():
    """Hourly readings with dark nights. The third pot is picked, and then the tray is harvested."""
    tracker = Tracker("house1", "top", UTC, target_cm2=5000)
    for hour in range(24 * DAYS):
        day, is_lit = hour / 24, abs(hour % 24 - 12) > 6
        areas = growing(day) if is_lit else [None] * 6
        if is_lit and day > 4:
            areas[2] *= 0.6
        seen = frame(day, areas)
        reading = seen.reading if is_lit else replace(seen.reading, **DARK)
        when = {"captured_at": reading.captured_at}
        pots = [replace(row, pot=name, **when) for row, name in zip(seen.pots, POTS, strict=True)]
        yield from topics.messages_of(tracker.follow(Outcome(reading, pots, None)))
    tracker.harvest(START + timedelta(days=DAYS, hours=-1))
    yield from topics.history_of("house1", "top", *tracker.collect())
    yield Message(topics.topic("house1", "health"), json.dumps(HEALTH).encode())


def lines_of(message):
    """In InfluxDB's line protocol. A row without a time is taken to have come at the start."""
    consumer, rows = consumer_of(message.topic), json.loads(message.payload)
    for row in (rows if isinstance(rows, list) else [rows]) if consumer else ():
        tags, fields = kept(consumer, row)
        escapes = str.maketrans({mark: f"\\{mark}" for mark in ", ="})
        series = "".join(f",{name}={value.translate(escapes)}" for name, value in tags.items())
        values = ",".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in fields.items())
        moment = datetime.fromisoformat(row.get("captured_at", START.isoformat()))
        yield f"{consumer['name_override']}{series} {values} {moment.timestamp():.0f}"


@pytest.fixture(scope="module")
def influxdb(tmp_path_factory):
    """Yields a function that posts to a database, which holds the crop."""
    folder, port = tmp_path_factory.mktemp("influxdb"), free_port()
    (folder / "conf").write_text(
        f'reporting-enabled = false\nbind-address = "127.0.0.1:{free_port()}"\n'
        f'[http]\nbind-address = "127.0.0.1:{port}"\n'
        f'[meta]\ndir = "{folder}/meta"\n[data]\ndir = "{folder}/data"\nwal-dir = "{folder}/wal"\n'
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def post(path, body):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{port}/{path}?db=crop&precision=s", body.encode()) as answer:
            return answer.read()

    with subprocess.Popen([need("influxd"), "-config", folder / "conf"]) as server:
        try:
            wait_for(is_listening)
            post("query", urlencode({"q": "CREATE DATABASE crop"}))
            post("write", "\n".join(line for message in crop() for line in lines_of(message)))
            yield post
        finally:
            server.kill()


def shown(influxdb, name, unit="cm2", **chosen):
    """The series that a panel, an annotation or a variable gets."""
    span = f"time >= '{START.isoformat()}' AND time < '{(START + timedelta(days=DAYS)).isoformat()}'"
    query = ";".join(QUERIES[name]).replace("$timeFilter", span).replace("$__interval", "1h")
    query = with_names(query.replace("${unit}", unit), device=["house1"], camera=["top", "side"], **chosen)
    results = json.loads(influxdb("query", urlencode({"q": query})))["results"]
    assert [result["error"] for result in results if "error" in result] == []
    return [series for result in results for series in result.get("series", [])]


@pytest.mark.parametrize("name", QUERIES)
def test_each_panel_annotation_and_variable_has_values(influxdb, name):
    found = shown(influxdb, name)
    assert len(found) >= (1 if name.startswith("Declined") else len(QUERIES[name]))
    assert all(any(row[-1] is not None for row in series["values"]) for series in found)


@pytest.mark.parametrize("unit", ["cm2", "px"])
def test_declined_frames_are_gaps_and_are_counted(influxdb, unit):
    [leaf] = shown(influxdb, "Leaf area (${unit:text})", unit)
    [dark] = shown(influxdb, "Declined and failed frames")
    assert [area is None for _, area in leaf["values"]] == [count == 1 for _, count in dark["values"]]
    assert min(area for _, area in leaf["values"] if area is not None) > 0


@pytest.mark.parametrize("pot", POTS)
def test_a_name_chooses_its_own_pot_and_no_other(influxdb, pot):
    assert ["pot", pot] in shown(influxdb, "pot")[0]["values"]
    found = shown(influxdb, "Each pot's leaf area (${unit:text})", pot=[pot])
    assert [series["tags"]["pot"] for series in found] == [pot]


def test_annotations_have_no_nulls_since_grafana_drops_such_rows(influxdb):
    [view], [pots] = (shown(influxdb, f"Events of {name}") for name in ("the view", "pots"))
    assert view["values"][0][1:] == ["harvested", "by request", "top"]
    assert [(event, pot) for _, event, _, _, pot in pots["values"]] == [("picked", POTS[2])]
