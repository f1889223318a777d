"""Stock Chromium and Firefox, driven through Selenium."""

import base64
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.select import Select

# The pages' policy forbids every request, so one that is tried counts as a violation.
_WATCH = """() => {
  window.complaints = [];
  addEventListener("error", (event) => complaints.push(event.message));
  addEventListener("unhandledrejection", (event) => complaints.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => complaints.push(event.violatedDirective));
}"""


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[0]} is not installed")


def _chromium(downloads, dark, language, motion):
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium", "chromium-browser", "google-chrome")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--disable-component-update"]
    flags += [f"--accept-lang={language}", f"--blink-settings=preferredColorScheme={int(not dark)}"]
    flags += ["--force-prefers-reduced-motion"] * (not motion)
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)  # or it won't start
    for flag in flags:
        options.add_argument(flag)
    preferences = {"download.default_directory": str(downloads)}
    preferences["profile.default_content_setting_values.automatic_downloads"] = 1
    options.add_experimental_option("prefs", preferences)
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def _firefox(downloads, dark, language, motion):
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("--headless")
    for name, value in {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "intl.accept_languages": language,
        "layout.css.prefers-color-scheme.content-override": int(not dark),
        "ui.prefersReducedMotion": int(not motion),
    }.items():
        options.set_preference(name, value)
    options.enable_bidi = True
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Browser:
    """Each action returns after the page has been drawn again."""

    def __init__(self, name, folder, dark=False, language="en-US", motion=False):
        self.name, self.folder = name, Path(folder)
        launch = {"chromium": _chromium, "firefox": _firefox}[name]
        self.driver = launch(folder, dark, language, motion)
        self.driver.script.pin(_WATCH)

    def open(self, path, width=1280, height=900, link=""):
        assert self.complaints() == []
        self.driver.get("about:blank")
        self.resize(width, height)
        self.driver.get(Path(path).resolve().as_uri() + link)
        self.settle()
        return self

    @contextmanager
    def in_notebook(self, page):
        """Inside the frame that a notebook would show for a `Page`."""
        path = self.folder / "notebook.html"
        path.write_text(f'<!doctype html><meta charset="utf-8">{page._repr_html_()}', "utf-8")
        self.open(path)
        (frame,) = self.driver.find_elements(By.CSS_SELECTOR, "iframe")
        self.driver.switch_to.frame(frame)
        try:
            yield
            assert self.driver.execute_script("return window.complaints ?? []") == []
        finally:
            self.driver.switch_to.default_content()

    def resize(self, width, height):
        size, context = {"width": width, "height": height}, self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=context, viewport=size)

    def call(self, function, *arguments):
        """The result of a JavaScript function, which sees the page's own names."""
        code = f"async () => JSON.stringify(await ({function})(...{json.dumps(arguments)}) ?? null)"
        return json.loads(self.driver.script.execute(code)["value"])

    def settle(self):
        self.call(
            "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame); }"
        )

    def complaints(self):
        return self.call("() => window.complaints?.splice(0) ?? []")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def count(self, selector):
        return len(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def text(self, selector):
        return " ".join(self.find(selector).get_property("innerText").split())

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def select(self, name, value):
        Select(self.find(f"select[name={name}]")).select_by_value(str(value))
        self.settle()

    def slide(self, place):
        self.call(
            """(place) => {
              const slider = document.querySelector("[type=range]");
              slider.value = place;
              slider.dispatchEvent(new Event("input"));
            }""",
            place,
        )

    def press(self, *keys, holding=None):
        chain = webdriver.ActionChains(self.driver)
        chain = chain.key_down(holding) if holding else chain
        chain = chain.send_keys(*keys)
        (chain.key_up(holding) if holding else chain).perform()
        self.settle()

    def stroke(self, start, *rest, pointer="mouse", button=0):
        """Press at the first place in the window, move through the others, and let go."""
        actions = ActionBuilder(self.driver, mouse=PointerInput(pointer, pointer), duration=20)
        actions.pointer_action.move_to_location(*map(round, start)).pointer_down(button)
        for place in rest:
            actions.pointer_action.move_to_location(*map(round, place))
        actions.pointer_action.pointer_up(button)
        actions.perform()
        self.settle()

    def download(self, selector, name):
        path = self.folder / name
        path.unlink(missing_ok=True)
        self.click(selector)
        wait_until(lambda: path.exists() and path.stat().st_size)
        return path

    def print_a4(self):
        """The path of a PDF."""
        options = PrintOptions()
        options.page_width, options.page_height, options.shrink_to_fit = 21.0, 29.7, False
        path = self.folder / "printed.pdf"
        path.write_bytes(base64.b64decode(self.driver.print_page(options)))
        self.settle()
        return path


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def poppler(tool, *arguments):
    command = [_program(tool), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
