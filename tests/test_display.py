"""Results as text, and as HTML in a notebook."""

from xml.etree import ElementTree

from plakit.support.display import Displayed, Table


class Result(Displayed):
    def _blocks(self):
        return ["<b>$1 & $2</b>", Table(["名前", "n"], [["<i>\n", "1"], ["\x1b", "-20"]])]


def test_text_is_aligned_and_cannot_act_on_the_terminal():
    assert str(Result()).splitlines()[1:] == ["名前     n", r"<i>\n    1", r"\x1b   -20"]


def test_in_html_text_stays_text():
    page = ElementTree.fromstring(Result()._repr_html_())
    assert page.find("p").text == "<b>$1 & $2</b>"
    assert [cell.text for cell in page.iter("td")] == [r"<i>\n", "1", r"\x1b", "-20"]
