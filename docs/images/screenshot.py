"""Take the picture of the playground: PYTHONPATH=tests python docs/images/screenshot.py"""

from pathlib import Path
from tempfile import TemporaryDirectory

from browsers import Browser

from plakit import play

with TemporaryDirectory() as folder:
    page = Path(folder) / "play.html"
    play().save(page)
    browser = Browser("chromium", folder)
    with browser.driver:
        browser.open(page, width=1100, height=770).slide(3)
        browser.driver.save_screenshot(Path(__file__).with_name("playground.png"))
