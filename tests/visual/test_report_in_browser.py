"""The report in real browsers."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from browsers import wait_until
from selenium.webdriver import Keys
from visual_reference import SQUARE, blobs

from plakit import read_dataset, train, write_training_report

LINE = ".player .area .boundary"
PUMPS = Path(__file__).parents[2] / "examples/pumps.csv"

# Each step's working: the score as it is written out, and the rows of its tables.
EVERY_WORKING = """() => {
  const slider = document.querySelector("[type=range]");
  return Array.from({ length: Number(slider.max) + 1 }, (_, place) => {
    slider.value = place;
    slider.dispatchEvent(new Event("input"));
    const working = document.querySelector(".working");
    return {
      text: working.innerText,
      rows: [...working.querySelectorAll("tbody tr")]
        .map((row) => [...row.querySelectorAll("td")].map((cell) => cell.textContent)),
      isCut: [...working.querySelectorAll(".table")].some((t) => t.scrollWidth > t.clientWidth),
    };
  });
}"""
# The texts that leave their picture or their table cell.
STRAY_TEXTS = """() => [
  ...findAll(".area text").filter((text) => {
    const [own, box] = [text, text.closest(".area")].map((each) => each.getBoundingClientRect());
    return own.width && (own.left < box.left - 2 || own.right > box.right + 2
      || own.top < box.top - 2 || own.bottom > box.bottom + 2);
  }),
  ...findAll("th, td").filter((cell) => cell.scrollWidth > cell.clientWidth + 1),
].map((element) => element.textContent)"""


@pytest.fixture
def report(browser, pla):
    def open_report(*command, **size):
        pla(*command, "--report", "r.html")
        return browser.open("r.html", **size)

    return open_report


def state(page):
    read = "(line) => [find('.working h3').textContent, find(line).getAttribute('d')]"
    return tuple(page.call(read, LINE))


def figure(text):
    return Decimal(text.strip("() \xa0").replace("−", "-").replace(",", ""))


def is_confirmed(total, printed):
    """Whether a calculator's total rounds to the printed one."""
    return abs(total - printed) <= Decimal("0.5").scaleb(printed.as_tuple().exponent) and (
        abs(total - printed) <= abs(printed) / 1000 + Decimal("1e-6") * (not printed)
    )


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
    page.press(Keys.LEFT)
    assert state(page) == seen[2]
    page.press(Keys.RIGHT)
    assert state(page) == seen[3]
    page.slide(1)
    assert state(page) == seen[1]
    page.find("input").send_keys(Keys.RIGHT)  # the slider has the focus, and must not step twice
    assert state(page) == seen[2]


def test_play_glides_to_the_end_and_pause_holds(dark_browser, pla):
    pla("demo")
    page = dark_browser.open("pla-demo.html")
    final = state(page)
    page.call("() => { controls.pause = 1e6; }")
    page.click("[data-action=play]")
    assert page.text("[data-action=play]") == "Pause"
    page.click("[data-action=play]")
    assert state(page)[0] == "Start" and page.text("[data-action=play]") == "Play"
    page.call("() => { controls.pause = 100; }")
    page.click("[data-action=play]")
    wait_until(lambda: state(page) == final and page.text("[data-action=play]") == "Play")
    colour = page.call("() => getComputedStyle(document.body).backgroundColor")
    assert max(map(int, colour[4:-1].split(","))) < 40


def test_the_working_is_the_textbooks(report):
    page = report("demo")
    page.slide(3)
    working = page.text(".working")
    assert "point 13: y = −1" in working and "0×1 + 1×0 + 0.1×3 = 0.3" in working
    assert "x0 0 −1 −1 x1 1 0 1 x2 0.1 −3 −2.9" in working
    assert page.count(".player .rows .wrong") == 5
    assert not re.search(r"\bfile|\blines? \d", page.call("() => find('main').textContent"))


def test_a_row_that_is_still_wrong_keeps_its_ring(report):
    page = report("demo")
    for update, is_still_wrong in [(2, True), (3, False)]:
        page.slide(update)
        assert page.find(".marks .halo ~ .ring").is_displayed() == is_still_wrong


@pytest.mark.parametrize(
    "options",
    [
        "made.csv --algorithm pla",
        "made.csv --algorithm pla --eta 0.1 --x0 10 --margin 1 --max-updates 60",
        "made.csv --algorithm pla --start 0.3,1,-2 --fixed-intercept --max-updates 20",
        "PUMPS --algorithm pla --scale standard --max-updates 100",
    ],
)
def test_a_calculator_confirms_every_sum(report, pla, options):
    pla("generate", "linear", "--rows", 100, "--out", "made.csv")
    words = [PUMPS if word == "PUMPS" else word for word in options.split()]
    steps = report("train", *words, width=1024, height=768).call(EVERY_WORKING)[1:]
    assert len(steps) >= 20
    for step in steps:
        terms, total = re.search(r"score = (.*×.*) [=≈]\s(\S+)", step["text"]).groups()
        products = (term.split("×") for term in terms.split(" + "))
        assert is_confirmed(sum(figure(w) * figure(x) for w, x in products), figure(total))
        assert len(step["rows"]) == 3 and not step["isCut"] and "e-1" not in step["text"]
        for old, change, new in step["rows"]:
            assert is_confirmed(figure(old) + figure(change), figure(new))


def test_a_projection_moves_its_rows_with_the_line(report, write_rows):
    page = report(
        "train", write_rows(*blobs(40, 5, spread=6)), "--algorithm", "pocket", "--max-updates", 9
    )
    for step in range(1, 10):
        page.slide(step)
        misplaced = page.call(
            """(line) => {
              const at = find(line).getBoundingClientRect().x;
              return findAll(".player .rows g").filter((row) => {
                const box = row.querySelector("path").getBoundingClientRect();
                const lead = (box.x + box.width / 2 - at) * (row.querySelector(".k1") ? 1 : -1);
                return Math.abs(lead) > 3 && lead < 0 !== row.classList.contains("wrong");
              }).length;
            }""",
            LINE,
        )
        assert misplaced == 0


def test_the_chart_gives_its_values_at_each_step(report, write_rows):
    path = write_rows(*blobs(50, 2, spread=3))
    page = report("train", path, "--algorithm", "pocket", "--max-updates", 3000)
    for place in [1, 100, 200, 230]:
        page.slide(place)
        live = int(re.search(r"live weights: (\d+) of 50", page.text(".working"))[1])
        legend = page.text(".chart .legend")
        assert f"live weights, training {2 * live}%" in legend
        assert re.search(r"pocket, training \d+%", legend)


def test_each_class_has_its_own_run_and_keeps_its_mark(report, write_rows):
    page = report("check", write_rows(SQUARE, ["a", "b", "b", "c"]))
    page.click("nav button:nth-of-type(2)")
    assert page.count("article:not(.closed) .still .area .witness") == 4
    assert "b against the rest" in page.text("article:not(.closed)")
    page.press(Keys.RIGHT)
    assert page.text("article:not(.closed) .working h3") == "Start"
    marks = page.call("() => findAll('.rows .point').map((point) => point.classList[1])")
    assert marks == ["k0", "k1", "k1", "k2"] * 3


def test_a_long_list_opens(report, write_rows):
    path = write_rows(*blobs(200, 2, spread=9))
    page = report("train", path, "--algorithm", "pocket", "--max-updates", 20)
    count = (
        "() => findAll('article > :last-child tbody tr').filter((row) => row.offsetHeight).length"
    )
    wrong = int(re.search(r"(\d+) rows are wrong", page.text("h1"))[1])
    assert page.call(count) < 40 < wrong
    page.click("article > :last-child summary")
    assert page.call(count) == wrong


@pytest.mark.parametrize("command", ["train", "check"])
def test_users_text_stays_text(report, write_rows, command):
    names = ["</script><i>x</i>", "<img src=x> $body", "label"]
    labels = ["<i>no</i>"] * 3 + ["<!--<script>好"]
    page = report(command, write_rows(SQUARE, labels, names, name="<i>&amp;.csv"))
    assert page.count("i, img") == 0
    shown = page.call("() => find('main').textContent")
    assert all(text in shown for text in [*names[:2], *labels]) and "<i>&amp;" in page.driver.title


@pytest.mark.parametrize("width", [360, 1024])
@pytest.mark.parametrize(
    "names",
    [
        [f"How satisfied were you with the {each}?" for each in ["price", "staff", "delivery"]],
        [
            f"西瓜的{each}（百分比，使用折光仪在果心位置测量三次所得的平均值，保留三位小数）"
            for each in "糖水"
        ],
        [f"{'a_column_with_a_very_long_name_' * 9}{j}" for j in range(2)],
    ],
)
def test_long_names_stay_apart_and_inside_their_boxes(report, write_rows, names, width):
    X, y = blobs(40, len(names), spread=6)
    labels = [f"Would recommend us to a friend or colleague: {['no', 'yes'][k]}" for k in y]
    path = write_rows(X, labels, [*names, "label"])
    page = report("train", path, "--algorithm", "pocket", "--max-updates", 20, width=width)
    page.slide(5)
    assert page.call(STRAY_TEXTS) == []
    assert page.call("() => document.documentElement.scrollWidth") <= width
    shown = page.call("() => findAll('.working tbody th').map((cell) => cell.innerText)")
    assert len(set(shown)) == 1 + len(names)
    assert all(label in page.text(".player .legend") for label in set(labels))


def test_a_notebook_shows_it_once_and_it_works_there(browser, tmp_path, capsys):
    pumps = read_dataset(PUMPS)
    page = write_training_report(tmp_path / "r.html", train(pumps, "pocket", trace=True), pumps)
    assert capsys.readouterr().out == "" and page.html == (tmp_path / "r.html").read_text("utf-8")
    with browser.in_notebook(page):
        browser.find("[data-action=first]").click()
        assert browser.text(".working h3") == "Start"
