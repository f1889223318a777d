"""The playground, used as people use it."""

import re

import pytest
from browsers import wait_until
from selenium.webdriver import Keys
from visual_reference import SQUARE, blobs

from plakit import play

# Where a place of the plane is in the window.
WINDOW_PLACE = """(place) => {
  const { left, top } = find(".area").getBoundingClientRect();
  const [x, y] = board.plane.pixels(editor.view.shares(place));
  return [left + x, top + y];
}"""


@pytest.fixture
def playground(browser, pla):
    def open_page(*words, **options):
        assert pla("play", *words).exit_code == 0
        return browser.open("pla-play.html", **options)

    return open_page


def points(page):
    found = page.call("() => editor.state.points")
    assert page.count(".rows .point") == len(found)
    return found


def stroke(page, *places, **options):
    page.stroke(*(page.call(WINDOW_PLACE, place) for place in places), **options)


def bound(page):
    return int(page.text(".meters b").replace(",", ""))


def test_it_opens_on_the_18_points_and_steps_through_them(playground):
    page = playground()
    verdict = page.text("#verdict")
    assert re.search(r"Separable .*R 4.395 .*ρ 0.4598 .*\(R/ρ\)² 91 Updates made 4 ", verdict)
    assert "4 updates in 3 passes. w = (0, 2, −1.9)" in page.text(".working")
    page.click("[data-action=back]")
    page.press(Keys.LEFT)
    working = page.text(".working")
    assert "Update 3 of 4 5 of 18 points wrong Pass 1, point 13: x = (1, 0, 3)" in working
    assert "0×1 + 1×0 + 0.1×3 = 0.3" in working and "w₂ 0.1 −3 −2.9" in working
    assert page.count(".rows .wrong") == 5

    # The move starts at the tip of the old w, and ends at the tip of the new one.
    tips = page.call(
        """() => findAll(".arrow").map((arrow) => [".shaft", ".shaft + path"].map((part) => {
          const { x, y } = arrow.querySelector(part).getPointAtLength(0);
          return editor.view.snapped([(x - board.plane.box.left) / board.plane.box.width,
            1 - (y - board.plane.box.top) / board.plane.box.height]);
        }))"""
    )
    assert tips == [[[0, 0], [1, 0.1]], [[1, 0.1], [1, -2.9]], [[0, 0], [1, -2.9]]]


@pytest.mark.parametrize(("pointer", "width"), [("mouse", 1024), ("touch", 375)])
def test_points_are_added_dragged_relabelled_and_deleted(playground, pointer, width):
    page = playground(width=width, height=768)
    page.click("[data-preset=empty]")
    assert "No points yet" in page.text("#verdict") and not page.find(".working").is_displayed()
    stroke(page, [1, 1], pointer=pointer)
    assert "Only one class" in page.text("#verdict")
    page.click("#classes button:last-child")
    stroke(page, [-2, 0.5], pointer=pointer)
    assert points(page) == [[1, 1, 1], [-2, 0.5, -1]]

    bounds = [bound(page)]
    stroke(page, [-2, 0.5], [-1, 1], [0.9, 1], pointer=pointer)
    assert points(page)[1] == [0.9, 1, -1] and bound(page) > 100 * bounds[0]
    stroke(page, [0.8, 1], [0, -1], [1, 1], pointer=pointer)
    assert "Points 1 and 2 are in the same place and have different" in page.text("#verdict")
    page.click("#relabel")
    page.click("#delete")
    assert points(page) == [[1, 1, 1]]

    for expected in [[1, 1, 1], [1, 1, -1], [0.9, 1, -1], [-2, 0.5, -1]]:
        page.click("#undo")
        assert points(page)[1] == expected
    assert page.call("() => document.documentElement.scrollWidth") <= width


def test_everything_works_by_keyboard(playground):
    page = playground(link="#count=0&points=")
    for _ in range(20):
        if page.call("() => document.activeElement.id") != "board":
            page.press(Keys.TAB)
    page.press(Keys.ENTER, "r", Keys.RIGHT)
    page.press(Keys.UP, holding=Keys.SHIFT)
    page.press(Keys.ENTER)
    assert points(page) == [[0, 0, 1], [0.1, 1, -1]]
    page.press("n", Keys.LEFT, "r", "n", "r")
    assert points(page) == [[-0.1, 0, -1], [0.1, 1, 1]]
    assert page.call("() => find('#announcer').textContent") == "Point 2: (0.1, 1), y = +1"
    page.press(Keys.DELETE)
    page.press("z", holding=Keys.CONTROL)
    assert len(points(page)) == 2
    page.press("y", holding=Keys.CONTROL)
    assert len(points(page)) == 1

    page.press("n", Keys.TAB, "0.123", Keys.ENTER)
    assert points(page) == [[0.123, 0, -1]]
    page.press("e99", Keys.ENTER)
    assert points(page) == [[0.123, 0, -1]] and "Type 0, or a number" in page.text("#hint")


def test_a_typed_number_goes_to_its_own_point(playground):
    page = playground()
    stroke(page, [2, 2])
    page.find("[name=x1]").send_keys(Keys.BACKSPACE, "2.25")
    stroke(page, [0, 3])
    assert [points(page)[k] for k in (1, 12)] == [[2.25, 2, 1], [0, 3, -1]]


def test_zooming_in_refines_the_grid_around_the_chosen_point(playground):
    page = playground()
    stroke(page, [0, 0.9], [0.9, 1])
    before = bound(page)
    for _ in range(4):
        page.click("#zoom-in")
    stroke(page, [0.9, 1], [0.99, 1])
    page.click("#fit")
    assert points(page)[7] == [0.99, 1, -1] and bound(page) > 50 * before > 100_000


def test_the_right_button_relabels_and_adds_the_other_class(playground):
    page = playground()
    stroke(page, [1, 1], button=2)
    stroke(page, [3, -2], button=2)
    assert [points(page)[k] for k in (0, 18)] == [[1, 1, -1], [3, -2, -1]]


@pytest.mark.parametrize(
    ("link", "sentence", "squares"),
    [
        (
            "0_0_n*0_1_p*1_0_p*1_1_n",
            "between points 2 and 3 crosses the segment between points 1",
            4,
        ),
        ("0_0_p*3_0_p*0_3_p*1_1_n", "Point 4 lies inside the triangle of points 1, 2 and 3", 4),
        ("0.1_0.3_p*0.2_0.6_n*0.3_0.9_p", "Point 2 lies between points 1 and 3", 3),
        ("1_1_p*1_1_p*0_2_n", "Points 1 and 2 are in the same place, so they look like one", 0),
    ],
)
def test_the_points_in_the_way_are_named_and_marked(playground, link, sentence, squares):
    page = playground(link=f"#count={link.count('*') + 1}&points={link}")
    assert sentence in page.text("#verdict") and page.count(".marks .witness") == squares


def test_each_preset_is_what_its_name_says(playground):
    page = playground()
    for preset, heading in {"and": "Sep", "xor": "Not", "noise": "Not", "thin": "Sep"}.items():
        page.click(f"[data-preset={preset}]")
        assert page.text("#verdict h2").startswith(heading)
    assert bound(page) > 1000 and re.search(r"converged after \d{2,3} ", page.text(".working"))


def test_pocket_shows_both_its_weights(playground):
    page = playground(link="#algorithm=pocket&budget=10&count=3&points=0_0_p*1_0_n*2_0_p")
    assert "1 of 3 points wrong" in page.text(".working")
    page.slide(2)
    assert "live weights: 2 wrong pocket: 1 wrong" in page.text(".working")


def test_it_says_when_rounding_decides(playground):
    page = playground()
    page.click("[data-preset=and]")
    every_step = """() => Array.from({ length: controls.last + 1 }, (_, place) => {
      controls.jump(place);
      return find(".working").innerText;
    }).join()"""
    assert "Rounding" not in page.call(every_step)
    page.select("step", 0.1)
    text = page.call(every_step)
    assert "of 8" in text and "Rounding decides" in text and "e-1" not in text


def test_points_survive_a_reload_and_travel_in_a_link(playground, write_rows):
    names = ["</script><i>x</i>", "a&b=c#", "label"]
    page = playground(write_rows(SQUARE, ["<i>no</i>"] * 3 + ["好"], names))
    stroke(page, [0.5, 1.5])
    page.select("order", "shuffle")
    made = points(page), page.text("aside")
    page.driver.refresh()
    page.settle()
    assert (points(page), page.text("aside")) == made and len(made[0]) == 5
    shown = page.text("main")
    assert page.count("i") == 0 and all(text in shown for text in [*names[:2], "<i>no</i>", "好"])

    link = "#" + page.driver.current_url.partition("#")[2]
    assert points(playground(link=link)) == made[0] and "好" in page.text("#classes")
    for damaged in [link[:-2], link.rpartition("*")[0], link.replace("shuffle", "any"), link + "x"]:
        assert len(points(playground(link=damaged))) == 18 and "damaged" in page.text("#hint")


def test_it_follows_the_browsers_language_and_dark_mode(dark_browser, pla):
    pla("play")
    page = dark_browser.open("pla-play.html")
    assert page.text("#verdict h2") == "线性可分"
    colour = page.call("() => getComputedStyle(document.body).backgroundColor")
    assert max(map(int, colour[4:-1].split(","))) < 40
    english, chinese = page.call(
        """() => [ENGLISH, CHINESE].map(function outline(table) {
          return Object.entries(table)
            .map(([key, each]) => [key, typeof each === "object" ? outline(each) : typeof each]);
        })"""
    )
    assert english == chinese
    page.click("#language")
    page.driver.refresh()
    assert page.text("#verdict h2") == "Separable"


def test_a_projector_shows_the_board_the_verdict_and_the_working_at_once(playground):
    page = playground(width=1024, height=768)
    page.select("algorithm", "pocket")
    page.slide(3)
    page.call("() => scrollTo(0, 0)")
    bottoms = "() => findAll('.controls, aside').map((each) => each.getBoundingClientRect().bottom)"
    assert max(page.call(bottoms)) <= 768
    assert page.call("() => find('.working').scrollHeight <= find('.working').clientHeight")


def test_a_drag_among_many_points_touches_only_what_changes(playground, write_rows):
    X, y = blobs(999, 2, spread=2)
    page = playground(write_rows([*X, [-6, 8]], [*y, 1]))
    page.call("() => { window.before = findAll('.rows .point'); }")
    stroke(page, [-6, 8], [-5, 8], [-4, 8])
    assert points(page)[-1] == [-4, 8, 1]
    assert page.call("() => before.every((mark) => mark.isConnected)")
    stroke(page, [-6, 8])
    assert len(points(page)) == 1000 and "up to 1,000 points" in page.text("#hint")


def test_it_works_in_a_notebook(browser):
    with browser.in_notebook(play()):
        browser.find("[data-preset=xor]").click()
        wait_until(lambda: browser.text("#verdict h2") == "Not separable")
        assert not browser.find("#copy-link").is_displayed()
