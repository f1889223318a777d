"""The report in a real Chromium."""

import shutil

import pytest
from visual_reference import SQUARE, blobs

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LINE = ".player .area .boundary"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def report(browser, pla, tmp_path):
    """Run a command and open its report, which must leave the console and the network alone."""
    complaints, pages = [], []

    def open_report(*command, motion="reduce", **options):
        pla(*command, "--report", "r.html")
        address = (tmp_path / "r.html").as_uri()
        page = browser.new_page(reduced_motion=motion, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda sent: sent.url == address or complaints.append(sent.url))
        page.goto(address)
        page.wait_for_selector(".player .rows g", state="attached")
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert complaints == []


def state(page):
    return page.inner_text(".working h3"), page.get_attribute(LINE, "d")


def test_every_control_moves_the_line(report):
    page = report("demo")
    assert state(page)[0] == "Update 4 of 4"
    page.click("[data-action=first]")
    seen = [state(page)]
    for _ in range(4):
        page.click("[data-action=next]")
        seen.append(state(page))
    assert seen[0] == ("Start", "") and len({line for _, line in seen}) == 5

    page.click("[data-action=back]")
    assert state(page) == seen[3]
    page.keyboard.press("ArrowLeft")
    assert state(page) == seen[2]
    page.keyboard.press("ArrowRight")
    assert state(page) == seen[3]
    page.fill("input", "1")
    assert state(page) == seen[1]
    page.keyboard.press("ArrowRight")  # the slider has the focus, and must not step twice
    assert state(page) == seen[2]


def test_play_glides_to_the_end_and_pause_holds(report):
    page = report("demo", motion="no-preference")
    final = state(page)
    page.clock.install()
    page.click("[data-action=play]")
    page.clock.run_for(4000)
    page.click("text=Pause")
    page.clock.run_for(5000)
    assert state(page)[0] in ("Update 2 of 4", "Update 3 of 4")
    page.click("[data-action=play]")
    page.clock.run_for(5000)
    assert state(page) == final and page.inner_text("[data-action=play]") == "Play"


def test_the_working_is_the_textbooks(report):
    page = report("demo")
    page.fill("input", "3")
    working = " ".join(page.inner_text(".working").split())
    assert "line 13, where y = −1" in working and "0×1 + 1×0 + 0.1×3 = 0.3" in working
    assert "x0 0 −1 −1 x1 1 0 1 x2 0.1 −3 −2.9" in working
    assert page.locator(".player .rows .wrong").count() == 5


def test_a_projection_moves_its_rows_with_the_line(report, write_rows):
    page = report(
        "train", write_rows(*blobs(40, 5, spread=6)), "--algorithm", "pocket", "--max-updates", 9
    )
    for step in range(1, 10):
        page.fill("input", str(step))
        misplaced = page.evaluate(
            """(line) => {
              const at = document.querySelector(line).getBoundingClientRect().x;
              return [...document.querySelectorAll(".player .rows g")].filter((row) => {
                const box = row.querySelector("path").getBoundingClientRect();
                const lead = (box.x + box.width / 2 - at) * (row.querySelector(".k1") ? 1 : -1);
                return Math.abs(lead) > 3 && lead < 0 !== row.classList.contains("wrong");
              }).length;
            }""",
            LINE,
        )
        assert misplaced == 0


def test_each_class_has_its_own_run(report, write_rows):
    page = report("check", write_rows(SQUARE, ["a", "b", "b", "c"]))
    page.click("nav button:text-is('b')")
    page.wait_for_selector("article:visible .still .witness")
    assert "b against the rest" in page.inner_text("article:visible")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("article:visible .working h3") == "Start"


@pytest.mark.parametrize("command", ["train", "check"])
def test_users_text_stays_text(report, write_rows, command):
    names = ["</script><i>x</i>", "<img src=x> $body", "label"]
    labels = ["<i>no</i>"] * 3 + ["<!--<script>好"]
    page = report(command, write_rows(SQUARE, labels, names, name="<i>&amp;.csv"))
    assert page.locator("i, img").count() == 0
    shown = page.text_content("main")
    assert all(text in shown for text in [*names[:2], *labels]) and "<i>&amp;" in page.title()


def test_it_fits_a_phone_and_follows_dark_mode(report, write_rows):
    names = [f"a_column_with_a_very_long_name_{j}" * 2 for j in range(5)]
    path = write_rows(*blobs(60, 4, spread=6), names)
    options = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    page = report("train", path, "--algorithm", "pocket", "--max-updates", 20, **options)
    page.fill("input", "5")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, colour[4:-1].split(","))) < 40
