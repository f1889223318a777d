"""The pages on A4 paper. The checks are made on the printed sheets themselves."""

import re

import numpy as np
import pytest
from browsers import poppler
from PIL import Image
from scipy import ndimage
from visual_reference import blobs

from plakit.visual.palette import COLOURS

BOX_COLOUR, DOTS_PER_INCH = (255, 0, 255), 100

# Outlines each picture's box, and leaves only the pictures in sight. No size changes.
OUTLINE_BOXES = """(colour) => {
  const [sheet] = document.styleSheets;
  sheet.insertRule(`@media print {
    body { visibility: hidden; }
    .area { visibility: visible; outline: 2px solid rgb(${colour}); }
    .area > svg { overflow: visible; }
    .boundary, .before, .marks { display: none; } /* they would cut points in two */
  }`, sheet.cssRules.length);
}"""


def sheets(pdf):
    """Each as an array of pixels."""
    for old in pdf.parent.glob("sheet-*.png"):
        old.unlink()
    poppler("pdftoppm", "-r", DOTS_PER_INCH, "-png", pdf, pdf.parent / "sheet")
    return [np.array(Image.open(each), int) for each in sorted(pdf.parent.glob("sheet-*.png"))]


def coloured(sheet, colour, within=25):
    return np.abs(sheet - colour).max(axis=2) < within


def pictures_on(sheet):
    """The pixels of each box. It fails if a box is cut, or if any ink is outside the boxes."""
    frames = coloured(sheet, BOX_COLOUR, 90)
    inside = ndimage.binary_fill_holes(frames)
    ink = ~coloured(sheet, (255, 255, 255))
    assert not (ink & ~ndimage.binary_dilation(inside, iterations=2)).any()
    return [sheet[place] for place in ndimage.find_objects(ndimage.label(inside)[0])]


def count_marks(picture, code):
    colour = tuple(bytes.fromhex(COLOURS[code][1:]))
    return ndimage.label(ndimage.binary_dilation(coloured(picture, colour)))[1]


@pytest.mark.parametrize("width", [390, 1024, 1280, 1920])
def test_each_picture_of_the_demo_stays_in_its_box(browser, pla, width):
    pla("demo")
    page = browser.open("pla-demo.html", width=width)
    on_screen = page.find(".area > svg").get_dom_attribute("viewBox")
    printed = sheets(page.print_a4())
    assert len(printed) <= 2
    for sheet in printed:  # none is nearly blank
        assert (~coloured(sheet, (255, 255, 255))).any(axis=1).mean() > 0.1

    page.call(OUTLINE_BOXES, BOX_COLOUR)
    pictures = [picture for sheet in sheets(page.print_a4()) for picture in pictures_on(sheet)]
    assert len(pictures) == 3 and all(
        picture.shape[1] > 2.5 * DOTS_PER_INCH for picture in pictures
    )
    assert (count_marks(pictures[0], 0), count_marks(pictures[0], 1)) == (11, 7)
    assert page.find(".area > svg").get_dom_attribute("viewBox") == on_screen


def test_every_class_and_every_column_is_printed(browser, pla, write_rows):
    X, y = blobs(45, 8, classes=3, spread=9)
    names = [f"measurement number {j}" for j in range(8)]
    path = write_rows(X, [f"kind{k}" for k in y], [*names, "label"])
    pla("train", path, "--algorithm", "pocket", "--max-updates", 9, "--report", "r.html")
    page = browser.open("r.html", width=1920)
    text = poppler("pdftotext", "-layout", page.print_a4(), "-")
    assert all(f"kind{k} against the rest, step by step" in text for k in range(3))
    last_cells = page.call(
        "() => findAll('.listing td:last-child').map((cell) => cell.textContent)"
    )
    assert len(last_cells) > 30 and set(last_cells) - {""} <= set(re.split(r"\s+", text))

    count = page.count(".area")
    page.call(OUTLINE_BOXES, BOX_COLOUR)
    assert sum(len(pictures_on(sheet)) for sheet in sheets(page.print_a4())) == count >= 7


def test_the_playground_prints_on_one_sheet(browser, pla):
    pla("play")
    page = browser.open("pla-play.html", width=1920)
    page.call(OUTLINE_BOXES, BOX_COLOUR)
    (sheet,) = sheets(page.print_a4())
    (picture,) = pictures_on(sheet)
    assert (count_marks(picture, 0), count_marks(picture, 1)) == (11, 7)
