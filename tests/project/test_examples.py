"""Everything that the docs and configs/ show is run or parsed."""

import json
import re
import subprocess
import sys

import msgspec
import pytest

from edge.config.device import Config
from edge.config.load import load_config, parse_config
from edge.mqtt.schemas import schemas
from edge.mqtt.topics import PAYLOADS
from tests.support import need, wait_for
from tests.support.commands import save, scene
from tests.support.pages import ROOT, blocks

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


def test_every_file_in_configs_has_a_test():
    others = {path.name for path in ROOT.glob("configs/*") if path.suffix != ".toml"}
    assert others == {"cameras", "grafana.json", "mosquitto.acl", "mosquitto.conf", "telegraf.conf"}


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.toml")), ids=lambda path: path.name)
def test_an_example_config_loads_with_and_without_its_commented_keys(path):
    assert load_config(path).camera
    uncommented = re.sub(r"(?m)^# (\w+ = )", r"\1", path.read_text()).replace("mqtt://", "mqtts://")
    assert parse_config(uncommented, path).camera


def test_the_mosquitto_files_give_each_device_only_its_own_topics(tmp_path, mosquitto, subscribe, daemon):
    lines = re.findall("(?m)^max_.*", (ROOT / "configs/mosquitto.conf").read_text())
    users = dict.fromkeys(["house1", "house2", "reader", "homeassistant"], "word")
    mosquitto.start(*lines, acl=(ROOT / "configs/mosquitto.acl").read_text(), users=users)
    heard = {name: subscribe(mosquitto.port, login=(name, "word")) for name in users if name != "house1"}
    (tmp_path / "mqtt-password").write_text("word")
    daemon(mosquitto.port, {"interval_s": 600}, mqtt={"username": "house1"})
    wait_for(lambda: heard["reader"].readings() and heard["homeassistant"].payloads("/config"))
    for name in heard:
        heard[name].publish("leafedge/house1/request/capture", {"transaction": name})
    answers = wait_for(lambda: heard["reader"].json("/response/capture"))
    assert [each["transaction"] for each in answers] == ["homeassistant"]
    assert heard["house2"].messages == []


def test_the_schemas_are_those_of_the_message_types():
    for name, text in schemas().items():
        assert json.loads((ROOT / "docs/schemas" / name).read_text()) == json.loads(text)


def test_the_docs_subscriber_decodes_a_mask(port, subscribe, daemon):
    heard, [script] = subscribe(port), blocks("docs/mqtt.md", "python")
    daemon(port)
    command = [sys.executable, "-u", "-c", script.replace("1883", str(port))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as subscriber:
        _, reading_id, area_px = subscriber.stdout.readline().split()
        subscriber.kill()
    [reading] = wait_for(lambda: [each for each in heard.readings() if each["id"] == reading_id])
    assert (reading["leaf_area_px"], len(script.splitlines()) <= 12) == (int(area_px), True)


def test_the_python_examples_run(tmp_path):
    save(tmp_path / "tray.jpg", scene(rows=3, columns=4).bgr)
    script = "\n".join(blocks("docs/python.md", "python"))
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).startswith(b"ok ")


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall("(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_has_working_links_and_valid_configs(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)
    for text in blocks(page, "toml"):
        camera = "" if "[[camera]]" in text else '[[camera]]\nid = "a"\nsource = "v4l2"\n'
        assert parse_config(camera + text, page)


def test_every_key_and_field_is_documented():
    def names(kind):
        schema = msgspec.json.schema(kind, schema_hook=lambda _: {"type": "string"})
        return {name for table in schema["$defs"].values() for name in table["properties"]}

    manual = "".join(page.read_text() for page in PAGES)
    wanted = set().union(*map(names, [Config, *PAYLOADS.values()]))
    assert {name for name in wanted if not re.search(rf"[`\[.]{name}[`\]]", manual)} == set()


def test_the_unit_is_hardened():
    unit = ROOT / "systemd/leafedge.service"
    command = [need("systemd-analyze"), "security", "--offline=true", "--threshold=25", unit]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
