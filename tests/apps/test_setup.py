"""The set-up page, in a real browser."""

import http.client
import json
import re
import tomllib
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support import wait_for
from tests.support.commands import leafedge, save, scene


def serve(start, *options):
    server = start("setup", "--port", 0, *options)
    return wait_for(lambda: re.search(r"Open (http\S+)", server.log))[1]


def token_of(url):
    return {"X-Token": url.query.removeprefix("token=")}


def request(url, method, path, headers, body):
    connection = http.client.HTTPConnection(url.hostname, url.port)
    connection.request(method, path, body, headers)
    return connection.getresponse()


class Page:
    def __init__(self, browser, url, width):
        self.page, self.errors = browser.new_page(viewport={"width": width, "height": 900}), []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda message: self.errors.append(message.text))
        self.page.goto(url)
        expect(self.page.locator("#verdict")).to_contain_text("Measured", timeout=120_000)

    def tool(self, name):
        self.page.get_by_label(name, exact=True).check()

    def drag(self, *points):
        self.page.locator("#drawing").scroll_into_view_if_needed()
        box, mouse = self.page.locator("#drawing").bounding_box(), self.page.mouse
        for number, (x, y) in enumerate(points):
            mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            if number == 0:
                mouse.down()
        mouse.up()

    def save(self):
        self.page.click("#save")
        expect(self.page.locator("#message")).to_contain_text("Saved", timeout=120_000)
        assert self.errors == []


@pytest.mark.parametrize("width", [375, 1280])
def test_grid_scale_and_teaching_reach_the_daemon(tmp_path, browser, port, subscribe, daemon, start, width):
    shown = scene(16.5, 480, 360)
    save(tmp_path / "frames/1.png", shown.bgr)
    heard, running = subscribe(port), daemon(port, {"interval_s": 600})
    [before] = wait_for(heard.readings)
    config = tmp_path / "leafedge.toml"
    commented = config.read_text().replace("loop = true", "loop = true  # again")
    config.write_text(f"# by the door\n{commented}# end\n")
    user = Page(browser, serve(start, "--config", config), width)

    user.tool("Grid")
    user.page.click("#propose")
    expect(user.page.locator("#columns")).to_have_value("3")
    user.drag((0.02, 0.02), (0.5, 0.5), (0.98, 0.98))
    user.tool("Scale")
    user.page.fill("#distance", "240")
    user.drag((0.25, 0.5))
    user.drag((0.75, 0.5))
    user.tool("Teach")
    for x in (1 / 6, 3 / 6, 5 / 6):
        user.drag((x - 0.04, 0.25), (x + 0.04, 0.25))
    user.tool("Background")
    user.drag((0.02, 0.5), (0.98, 0.5))
    user.page.click("#teach")
    expect(user.page.locator("#verdict")).to_contain_text("taught", timeout=120_000)
    user.tool("Look")
    user.tool("KACO")
    user.save()
    assert user.page.evaluate("document.documentElement.scrollWidth") <= width
    assert re.findall("#.*", config.read_text()) == ["# by the door", "# again", "# end"]

    running.reload()
    [after] = wait_for(lambda: heard.readings()[1:], timeout_s=120)
    assert (before["channel"], after["channel"], after["method"]) == ("auto", "taught", "kaco")
    assert after["mm_per_px"] == pytest.approx(1, rel=0.02)
    assert after["leaf_area_px"] == pytest.approx(np.count_nonzero(shown.mask), rel=0.1)
    assert [pot["pot"] for pot in wait_for(lambda: heard.json("/pots"))[0]] == list("123456")


def test_pots_drawn_on_a_picture_make_a_new_config(tmp_path, browser, start):
    config, picture = tmp_path / "new.toml", save(tmp_path / "a.png", scene().bgr)
    user = Page(browser, serve(start, "--config", config, "--picture", picture), 1280)
    user.tool("Shapes")
    user.page.fill("#pot-name", '<b>"basil"')
    user.drag((0.17, 0.25), (0.3, 0.25))
    for corner in ((0.35, 0.05), (0.65, 0.05), (0.5, 0.5), (0.35, 0.05)):
        user.drag(corner)
    expect(user.page.locator("#shapes li").first).to_contain_text('Pot <b>"basil"')
    user.save()
    basil, second = tomllib.loads(config.read_text())["camera"][0]["pot"]
    assert (basil["name"], second["name"], len(second["polygon"])) == ('<b>"basil"', "P1", 3)
    assert basil["circle"] == pytest.approx([0.17, 0.25, 0.13], abs=0.005)


def test_the_page_and_check_give_the_cm2_that_the_daemon_publishes(tmp_path, port, subscribe, daemon, start):
    save(tmp_path / "frames/1.png", scene(width=640, height=480).bgr)
    save(tmp_path / "frames/2.png", scene(width=320, height=240).bgr)
    heard, running = subscribe(port), daemon(port, {"loop": False, "mm_per_px": 1})
    [published] = wait_for(lambda: heard.readings()[1:])
    (tmp_path / "frames/1.png").unlink()
    config = tmp_path / "leafedge.toml"
    url = urlsplit(serve(start, "--config", config))

    def shown(mm_per_px):
        draft = json.dumps({"settings": {"mm_per_px": mm_per_px}})
        return json.load(request(url, "POST", "/api/capture", token_of(url), draft))["methods"]["qga-fcm"]

    def assert_agreed():
        assert shown(1)["leaf_area_cm2"] == published["leaf_area_cm2"]
        assert f"{published['leaf_area_cm2']:.1f} cm²" in leafedge("check", "--config", config).stdout

    assert (published["mm_per_px"], shown(3)["mm_per_px"]) == (2, 3)
    assert_agreed()
    running.stop()
    assert_agreed()
    save(tmp_path / "frames/2.png", scene(width=320, height=180).bgr)
    assert "the scale is for 640 x 480 frames" in leafedge("check", "--config", config, expect=1).stdout


def test_strangers_other_sites_and_bad_settings_are_refused(tmp_path, start):
    config = tmp_path / "new.toml"
    url = urlsplit(serve(start, "--config", config, "--picture", save(tmp_path / "a.png", scene().bgr)))
    token = token_of(url)

    def status(method, path, headers, body="{}"):
        return request(url, method, path, headers, body).status

    assert url.hostname == "127.0.0.1"
    assert status("GET", "/", {}) == status("GET", "/?token=%ff", {}) == 403
    assert status("POST", "/api/save", {}) == status("POST", "/api/save", {"X-Token": "guess"}) == 403
    for header in (
        {"Origin": "http://other.example"},
        {"Host": "other.example"},
        {"Origin": "\xff"},
        {"X-Token": "\xff"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert status("POST", "/api/save", token | header) == 403
    for body in (
        "not json",
        b'{"settings": {"\xff": 1}}',
        '{"settings": {"grid": {"rows": 0, "columns": 1}}}',
    ):
        assert status("POST", "/api/save", token, body) == 400
    assert status("POST", "/api/save", token | {"Content-Length": "2000001"}, "") == 413
    assert not config.exists()
    assert status("POST", "/api/save", token) == 200
