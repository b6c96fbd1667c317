"""Each guide is followed from its first command to its last, on the simulated greenhouse."""

import re
import shlex
import signal
import subprocess
import tomllib

import numpy as np
import pytest
from PIL import Image

from edge.capture.greenhouse import Greenhouse
from tests.support import need, wait_for
from tests.support.browsers import SCREENS
from tests.support.commands import leafedge, save, table_of
from tests.support.pages import ROOT, blocks, without_numbers
from tests.support.setup_page import SetupPage, address_of

GROWER, SCIENTIST = "docs/guide-grower.md", "docs/guide-scientist.md"
WIDTH, HEIGHT, MM_PER_PX = 400, 300, 1.5


@pytest.fixture
def screen():
    return SCREENS["desktop"]


class Commands:
    """A guide's shell commands, which a test must take in their order."""

    def __init__(self, page, localise=str):
        lines = "".join(blocks(page, "sh")).splitlines()
        self.left = [shlex.split(localise(line), comments=True) for line in lines]

    def take(self, beginning):
        """The rest of the next command, which must begin so."""
        words, expected = self.left.pop(0), beginning.split()
        assert words[: len(expected)] == expected
        return words[len(expected) :]


def draw_pots_and_scale(page, server, open_page):
    """Every control is found on the page by the name that the guide gives it in bold."""
    section = re.search(r"## \d\. Draw the pots(.*?)\n## ", (ROOT / page).read_text(), re.DOTALL)[1]
    pots, find, other_way, scale, two_points, distance, done = re.findall(r"\*\*(.+?)\*\*", section)
    user = SetupPage(open_page(address_of(server)), touch=False)
    user.press(pots)
    user.button(other_way).wait_for()
    user.press(find)
    user.page.get_by_text("12 pots").wait_for()
    user.press(scale)
    user.field("Scale from").select_option(label=two_points)
    user.tap((0.1, 0.5), (0.9, 0.5))
    user.type(distance, str(0.8 * WIDTH * MM_PER_PX))
    assert done == "Save"
    user.save()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0


def entities_of(announcement):
    """By the id that Home Assistant gives each: its platform, and then its device's and its own name."""
    device = announcement["device"]["name"]
    return {
        f"{each['platform']}.{device}_{each['name'].lower().replace(' ', '_')}": each
        for each in announcement["components"].values()
    }


def test_the_growers_guide(tmp_path, mosquitto, subscribe, start, open_page):
    """systemd and the installer are in tests/platform. Here the test does as they would."""

    def localise(text):
        text = text.replace("/etc/leafedge", str(tmp_path)).replace("/var/lib/leafedge", f"{tmp_path}/state")
        text = text.replace("homeassistant.local:1883", f"127.0.0.1:{mosquitto.port}")
        return text.replace('"picamera2"', f'"simulated"\nsize = [{WIDTH}, {HEIGHT}]')

    users = {"house1": "word", "homeassistant": "other word"}
    mosquitto.start(acl=(ROOT / "configs/mosquitto.acl").read_text(), users=users)
    home_assistant = subscribe(mosquitto.port, login=("homeassistant", "other word"))
    commands, [config], [sample] = Commands(GROWER, localise), blocks(GROWER, "toml"), blocks(GROWER, "text")

    assert commands.take("sudo systemd/install.sh") == []
    for text in localise(config), "word\n":
        (tmp_path / commands.take("sudoedit")[0]).write_text(text)
    assert commands.take("sudo systemctl restart") == ["leafedge"]
    unit = localise((ROOT / "systemd/leafedge.service").read_text())
    service = start(*re.search(r"(?m)^ExecStart=\S+ (.*)", unit)[1].split())
    home_assistant.wait_for_readings(1)
    assert without_numbers(leafedge(*commands.take("sudo leafedge")).stdout)[:4] == without_numbers(sample)

    draw_pots_and_scale(GROWER, start(*commands.take("sudo leafedge"), "--port", 0), open_page)
    assert commands.take("sudo systemctl reload") == ["leafedge"]
    service.reload()
    assert commands.left == []

    reading = home_assistant.wait_for_readings(2)[-1]
    true_cm2 = Greenhouse(WIDTH, HEIGHT).render(14.4).mask.sum() * MM_PER_PX**2 / 100
    assert reading["leaf_area_cm2"] == pytest.approx(true_cm2, rel=0.05)
    assert len(wait_for(lambda: home_assistant.json("/top/pots"))[0]) == 12

    wait_for(lambda: len(home_assistant.payloads("/config")) > 1)
    entities = entities_of(home_assistant.json("/config")[-1])
    named = re.findall(r"\w+\.house1_\w+", (ROOT / GROWER).read_text() + blocks("docs/fleet.md", "yaml")[0])
    assert set() < set(named) <= set(entities)
    assert entities["sensor.house1_top_leaf_area"]["unit_of_measurement"] == "cm²"
    for button in (entities[name] for name in named if name.startswith("button.")):
        home_assistant.publish(button["command_topic"], button["payload_press"])
        answers = button["command_topic"].replace("/request/", "/response/")
        assert wait_for(lambda answers=answers: home_assistant.json(answers))[0]["status"] == "ok"
    [photograph] = home_assistant.payloads(entities["image.house1_top_photograph"]["image_topic"])
    assert photograph.startswith(b"\xff\xd8")


def test_the_scientists_guide(tmp_path, monkeypatch, start, open_page):
    monkeypatch.chdir(tmp_path)
    commands, (layout, exclusions) = Commands(SCIENTIST), blocks(SCIENTIST, "csv")
    salted = [int(pot) for pot in re.findall(r"(\d+),salt", layout)]
    crop = Greenhouse(WIDTH, HEIGHT, pace=dict.fromkeys(salted, 0.86), clouds=0.05)
    for day in range(11, 19):
        for hour in 9, 12, 14, 16:
            scene = crop.render(day + hour / 24)
            save(tmp_path / f"frames/2027-03-{day:02}_{hour:02}0000.jpg", scene.bgr)

    leafedge(*commands.take("leafedge"))
    assert Image.open("first/overlay.jpg").size == (WIDTH, HEIGHT)
    draw_pots_and_scale(SCIENTIST, start(*commands.take("leafedge"), "--port", 0), open_page)
    (tmp_path / "layout.csv").write_text(layout)
    config, [key] = tmp_path / "tray.toml", blocks(SCIENTIST, "toml")
    config.write_text(config.read_text().replace("[[camera]]\n", f"[[camera]]\n{key}"))
    assert tomllib.loads(config.read_text())["camera"][0]["layout"] == "layout.csv"
    leafedge(*commands.take("leafedge"))
    (tmp_path / "exclude.csv").write_text(exclusions)
    leafedge(*commands.take("leafedge"))
    (tmp_path / "figure.R").write_text(blocks(SCIENTIST, "r")[0])
    drawn = subprocess.run([need("Rscript"), *commands.take("Rscript")], capture_output=True, text=True)
    assert (drawn.returncode, drawn.stderr, commands.left) == (0, "", [])

    [sample] = blocks(SCIENTIST, "text")
    assert without_numbers(drawn.stdout) == without_numbers(sample)
    control, salt = table_of(tmp_path / "results/groups.csv")[-2:]
    true_cm2 = np.bincount(crop.render(18.5).labels.ravel()) * MM_PER_PX**2 / 100
    assert (control["plants"], salt["plants"]) == ("5", "6")
    assert float(salt["mean_area"]) == pytest.approx(true_cm2[salted].mean(), rel=0.05)
    assert float(salt["ratio"]) == pytest.approx(float(sample.split()[-3]), abs=0.03)
    assert "knocked over" in (tmp_path / "results/methods.md").read_text()

    # R draws the first group in red and the second in green. The legend is in the left half.
    red, green, _ = np.asarray(Image.open("figure.png").convert("RGB"), int)[:, -500:].transpose(2, 0, 1)
    rows_of_control, rows_of_salt = np.nonzero(red - green > 80)[0], np.nonzero(green - red > 80)[0]
    assert rows_of_control.mean() + 100 < rows_of_salt.mean()
