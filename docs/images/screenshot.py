"""Take the picture of the playground: PYTHONPATH=tests python docs/images/screenshot.py"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from browsers import Browser
from PIL import Image

from plakit import play

with TemporaryDirectory() as folder:
    page = Path(folder) / "play.html"
    play().save(page)
    browser = Browser("chromium", folder)
    with browser.driver:
        browser.open(page, width=1100, height=770).slide(3)
        window = Image.open(BytesIO(browser.driver.get_screenshot_as_png()))
    window.crop((20, 0, 1065, 743)).save(Path(__file__).with_name("playground.png"), optimize=True)
