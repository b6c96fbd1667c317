"""Tabs of a real browser, on a phone's screen or a desktop's, that record what goes wrong in them."""

import re
from typing import NamedTuple

OTHER_HOST = re.compile(r"^(https?|wss?)://(?!127\.0\.0\.1[:/])")


class Screen(NamedTuple):
    width: int
    height: int
    touch: bool


SCREENS = {"phone": Screen(375, 740, touch=True), "desktop": Screen(1280, 800, touch=False)}


class Tabs:
    def __init__(self, browser, screen):
        self.browser, self.screen = browser, screen
        self.contexts, self.faults = [], []

    def open(self, url, **options):
        """A Playwright page. The options are a browser context's, such as `color_scheme`."""
        width, height, touch = self.screen
        context = self.browser.new_context(
            viewport={"width": width, "height": height}, has_touch=touch, is_mobile=touch, **options
        )
        self.contexts.append(context)
        context.route(OTHER_HOST, self._refuse)
        context.on("weberror", lambda error: self.faults.append(error.error.stack))
        context.on("console", self._note_error)
        page = context.new_page()
        page.goto(url)
        return page

    def close(self):
        for context in self.contexts:
            context.close()

    def _refuse(self, route):
        self.faults.append(f"a request to {route.request.url}")
        route.abort()

    def _note_error(self, message):
        # Chromium logs each failed API call and absent file, which tests bring about and pages must handle.
        is_handled = "/api/" in message.location["url"] or message.location["url"].startswith("file:")
        failed_call = message.text.startswith("Failed to load resource") and is_handled
        if message.type == "error" and not failed_call:
            self.faults.append(f"{message.text} ({message.location['url']})")
