"""Working the set-up page as a user does: with fingers on a phone, and with the mouse on a desktop."""

import http.client
import json
import re
import tomllib
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support import wait_for
from tests.support.commands import scene

expect.set_options(timeout=120_000)  # the first measurement may have to compile


CAMERA = '[[camera]]\nid = "top"\nsource = "folder"\npath = "frames"\n'
BLUE_GREY, YELLOW = (1.0, 0.85, 0.75), (0.3, 1.2, 1.3)


def tray(day=16.5):
    """Two rows of three plants."""
    return scene(day, 480, 360)


def crop_mask():
    """The tray's upper row."""
    return tray().mask & (np.arange(360) < 180)[:, None]


def with_weeds(tint):
    """The tray with weeds of this tint for its lower row. The default takes them for leaf."""
    bgr, mask = tray().bgr.copy(), tray().mask & ~crop_mask()
    bgr[mask] = (bgr[mask][:, [1]] * tint).clip(0, 255)
    return bgr


def near(*fractions):
    """Within a pixel of a phone's screen."""
    return pytest.approx(list(fractions), abs=0.005)


def address_of(server):
    return wait_for(lambda: re.search(r"Open (http\S+)", server.log))[1]


def send(url, method, path, headers, body):
    connection = http.client.HTTPConnection(urlsplit(url).hostname, urlsplit(url).port)
    connection.request(method, path, body, headers)
    return connection.getresponse()


def token_of(url):
    return {"X-Token": urlsplit(url).query.removeprefix("token=")}


def call(url, action, **request):
    return json.load(send(url, "POST", f"/api/{action}", token_of(url), json.dumps(request)))


def saved_camera(config, index=0):
    return tomllib.loads(config.read_text("utf-8-sig"))["camera"][index]


class SetupPage:
    """Places are fractions of the picture, as in the config."""

    def __init__(self, page, *, touch):
        self.page, self.touch = page, touch
        self.verdict, self.notice = page.locator(".verdict"), page.locator(".notice")
        self._devtools = page.context.new_cdp_session(page)
        page.set_default_timeout(120_000)
        self.settle()

    def settle(self):
        """Wait until the measurement is of what is shown."""
        self.page.locator(".stage[aria-busy=false] .surface").wait_for()
        self.page.locator(".verdict[aria-busy=false]:not(.waiting)").wait_for()

    def reload(self):
        self.page.once("dialog", lambda dialog: dialog.accept())
        self.page.reload()
        self.settle()

    def activate(self, control):
        control.tap() if self.touch else control.click()

    def button(self, name, within=None):
        scope = self.page.get_by_role("group", name=within) if within else self.page
        return scope.get_by_role("button", name=name, exact=True)

    def press(self, *names, within=None):
        for name in names:
            self.activate(self.button(name, within))

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def type(self, label, text):
        self.field(label).fill("")
        self.field(label).press_sequentially(text)

    def choose_scale(self, way):
        self.press("Scale")
        self.field("Scale from").select_option(way)

    def save(self):
        self.press("Save")
        expect(self.notice).to_contain_text(re.compile("Saved to|Not saved"))
        assert "Saved to" in self.notice.inner_text()
        expect(self.page.locator(".save-state")).to_have_text("No unsaved changes")
        self.press("Dismiss")

    def fail_to_save(self, why):
        self.press("Save")
        expect(self.notice).to_contain_text("Not saved")
        expect(self.notice).to_contain_text(why)
        expect(self.notice).to_be_in_viewport(ratio=1)
        expect(self.page.locator(".save-state")).to_have_text("Unsaved changes")
        self.press("Dismiss")

    def leaf_area(self):
        self.settle()
        return float(re.match(r"[\d,.]+", self.verdict.inner_text())[0].replace(",", ""))

    def picture_box(self):
        return self.page.locator("image.plain").evaluate("image => image.getBoundingClientRect().toJSON()")

    def points(self, *places):
        box = self.picture_box()
        return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in places]

    def hold(self, *places):
        """Press at the first place and move through the rest."""
        first, *rest = self.points(*places)
        if self.touch:
            self._fingers("touchStart", first)
            for point in rest:
                self._fingers("touchMove", point)
        else:
            self.page.mouse.move(*first)
            self.page.mouse.down()
            for point in rest:
                self.page.mouse.move(*point)
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def release(self):
        self._fingers("touchEnd") if self.touch else self.page.mouse.up()

    def drag(self, *places):
        self.hold(*places)
        self.release()

    def tap(self, *places):
        for place in places:
            self.drag(place)

    def zoom(self, place):
        """About threefold. In a pinch the first finger lands, and slides, before the second does."""
        [(x, y)] = self.points(place)
        if self.touch:
            self._fingers("touchStart", (x, y))
            self._fingers("touchMove", (x - 20, y))
            self._fingers("touchStart", (x - 20, y), (x + 20, y))
            self._fingers("touchMove", (x - 60, y), (x + 60, y))
            self._fingers("touchEnd")
        else:
            self.page.mouse.move(x, y)
            self.page.mouse.wheel(0, -550)
        self.button("Show the whole picture").wait_for()

    def nudge(self, direction, times=1):
        for _ in range(times):
            if self.touch:
                self.press(f"Nudge {direction}")
            else:
                self.page.keyboard.press(f"Arrow{direction.title()}")

    def paint_the_crop(self):
        """The tray's upper row as leaf, and its lower row and some soil as not."""
        self.press("Teach")
        for x in 1 / 6, 3 / 6, 5 / 6:
            self.drag((x - 0.04, 0.25), (x + 0.04, 0.25))
        self.press("Not leaf")
        self.drag((0.02, 0.75), (0.98, 0.75))

    def _fingers(self, kind, *points):
        fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
