"""One small table, saved with one oddity at a time."""

import bz2
import gzip
import lzma

import numpy as np
import pytest

from plakit import InputError
from plakit.data import limits, read_dataset
from plakit.data.reading import plan_reading

pytestmark = pytest.mark.usefixtures("any_parser")

X = [[1.5, -2], [0.25, 3], [-4, 0.5], [2, 7.75]]
ROWS = "1.5,-2,1\n0.25,3,-1\n-4,0.5,1\n2,7.75,-1\n"
TABLE = "a,b,out\n" + ROWS
NAMED, UNNAMED = ["a", "b"], ["x1", "x2"]


def with_decimal_commas(delimiter):
    return TABLE.replace(",", delimiter).replace(".", ",")


def each_cell(template):
    return "".join(
        ",".join(template.format(cell) for cell in line.split(",")) + "\n" for line in TABLE.split()
    )


ODDITIES = {
    "plain": (TABLE, NAMED, 2),
    "no header": (ROWS, UNNAMED, 1),
    "semicolons": (TABLE.replace(",", ";"), NAMED, 2),
    "tabs": (TABLE.replace(",", "\t"), NAMED, 2),
    "bars": (TABLE.replace(",", "|"), NAMED, 2),
    "aligned with spaces": (each_cell("{:>8}").replace(",", ""), NAMED, 2),
    "aligned with tabs": (ROWS.replace(",", "\t\t"), UNNAMED, 1),
    "spaces, then a tab": ("1.5 -2\t1\n0.25 3\t-1\n-4 0.5\t1\n2  7.75 \t-1\n", UNNAMED, 1),
    "spaces round cells": (each_cell(" {} "), NAMED, 2),
    "quotes": (each_cell('"{}"'), NAMED, 2),
    "spaces before quotes": (each_cell(' "{}"'), NAMED, 2),
    "quotes between spaces": (each_cell('"{}"').replace(",", " "), NAMED, 2),
    "decimal commas": (with_decimal_commas(";"), NAMED, 2),
    "decimal commas, no header": (with_decimal_commas(";")[8:], UNNAMED, 1),
    "decimal commas and tabs": (with_decimal_commas("\t"), NAMED, 2),
    "decimal commas and spaces": (with_decimal_commas(" "), NAMED, 2),
    "decimal commas in quotes": (each_cell('"{}"').replace(".", ","), NAMED, 2),
    "CR LF": (TABLE.replace("\n", "\r\n"), NAMED, 2),
    "CR": (TABLE.replace("\n", "\r"), NAMED, 2),
    "CR CR LF": (TABLE.replace("\n", "\r\r\n"), NAMED, 2),
    "mixed line ends": (TABLE.replace("\n", "\r", 1).replace("\n", "\r\n", 2), NAMED, 2),
    "no last line end": (TABLE.strip(), NAMED, 2),
    "blank rows at the end": (TABLE + "\n  \n,,\n\x1a", NAMED, 2),
    "separator rows at the end": (TABLE + ",,\n,,\n", NAMED, 2),
    "trailing separators": (TABLE.replace("\n", ",\n"), NAMED, 2),
    "trailing separators in rows only": ("a,b,out\n" + ROWS.replace("\n", ",\n"), NAMED, 2),
    "trailing separators in some rows": (TABLE.replace("-1\n", "-1,\n"), NAMED, 2),
    "spare separator before the header": ("," + TABLE, NAMED, 2),
    "title": ("Trial 3, second series\n\n" + TABLE, NAMED, 4),
    "title, no header": ("Trial results\n" + ROWS, UNNAMED, 2),
    "padded title": ("Trial,,\nRows,4,\n,,\n" + TABLE, NAMED, 5),
    "title over spaces": ("Run 3\n" + ROWS.replace(",", " "), UNNAMED, 2),
    "comments": ('# made, by "me\n% too\n' + TABLE + "# 1,2,1\n", NAMED, 4),
    "commented header": ("# " + TABLE, NAMED, 2),
    "comment that fits": ("# my test file\n" + ROWS.replace(",", " "), UNNAMED, 2),
    "code fence": ("```csv\n" + TABLE + "```\n", NAMED, 3),
    "separator line": ("sep=;\n" + TABLE.replace(",", ";"), NAMED, 3),
    "shape line": ("4,2\n" + ROWS, UNNAMED, 2),
    "count line": ("4\n" + ROWS, UNNAMED, 2),
    "shape line over a header": ("4 3\n" + TABLE.replace(",", " "), NAMED, 3),
    "units row": ("a,b,out\ncm,kg,\n" + ROWS, NAMED, 3),
    "group names": ("size,,result\n" + TABLE, NAMED, 3),
    "years for names": ("2019,2020,label\n" + ROWS, ["2019", "2020"], 2),
    "typographic signs": (TABLE.replace("-", "−").replace("3", "３"), NAMED, 2),
    "spellings of a label": (TABLE.replace(",1\n", ",+1\n", 1).replace("3,-1", "3,-1.0"), NAMED, 2),
    "Fortran exponents": (TABLE.replace("0.25", "2.5D-01"), NAMED, 2),
    "UTF-8 BOM": (ROWS.encode("utf-8-sig"), UNNAMED, 1),
    "UTF-16": (TABLE.encode("utf-16"), NAMED, 2),
    "UTF-16 without a BOM": (TABLE.encode("utf-16-be"), NAMED, 2),
    "GBK": (("密度,含糖率,好瓜\n" + ROWS).encode("gbk"), ["密度", "含糖率"], 2),
    "Windows-1252": (("Größe,Höhe,out\n" + ROWS).encode("cp1252"), ["Größe", "Höhe"], 2),
    "Windows-1251": (("длина,ширина,класс\n" + ROWS).encode("cp1251"), ["длина", "ширина"], 2),
    "gzip": (gzip.compress(TABLE.encode("utf-16")), NAMED, 2),
    "bzip2": (bz2.compress(TABLE.encode()), NAMED, 2),
    "xz": (lzma.compress(TABLE.encode()), NAMED, 2),
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_the_same_table_is_read(read, oddity):
    content, names, first_line = ODDITIES[oddity]
    dataset = read(content)
    assert dataset.X.tolist() == X
    assert dataset.y.tolist() == [1, -1, 1, -1]
    assert dataset.feature_names == names
    assert dataset.lines.tolist() == list(range(first_line, first_line + 4))


def test_lines_count_whatever_is_skipped(read):
    text = 'title\n\nnote,a,label\n"two\nlines",1,x\n\n# gone\n5" disk,2,y\n,,\n"a ""b""",3,x\n'
    dataset = read(text, ignore="note")
    assert dataset.lines.tolist() == [4, 8, 10]
    assert dataset.X.ravel().tolist() == [1, 2, 3]
    assert dataset.where(1) == "line 8"


def test_names_that_pandas_and_r_write(read):
    rows = ROWS * 2
    assert read("0,1,2\n" + rows).lines[0] == 2
    assert read("0,1,out\n" + rows).feature_names == ["0", "1"]
    numbered = "".join(
        f'"{n}" {row.replace(",", " ")}\n' for n, row in enumerate(ROWS.split() * 3, 1)
    )
    assert read('"a" "b" "out"\n' + numbered).feature_names == NAMED


def test_a_first_row_that_counts_up_is_data(read):
    assert read("0,1,2\n1,1,1\n2,0,2\n3,3,1\n1,4,2\n2,2,1\n").X.shape == (6, 2)


def test_a_first_row_of_rare_words_is_data(read):
    assert read("1.5,teal,odd\n" + "2,red,yes\n3,blue,no\n" * 3).X.shape[0] == 7


def test_text_only_tables_with_and_without_a_header(read):
    rows = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"
    assert read(rows).X.shape == read("colour,size,buy\n" + rows).X.shape == (4, 4)


def test_rows_that_start_like_comments_are_kept(read):
    dataset = read("colour,a,label\n#f00,1,x\n# a remark\n#0f0,2,y\n#f00,3,y\n")
    assert dataset.lines.tolist() == [2, 4, 5]
    assert read("#f00,1,x\n#0f0,2,y\n#f00,3,y\n#0f0,1,x\n").lines.tolist() == [1, 2, 3, 4]
    assert read("#N/A,1,1\n" + ROWS, missing="mean").X.shape == (5, 2)


def test_spaces_inside_tab_separated_cells(read):
    dataset = read("home town\tage\tlabel\nNew York\t3\tx\nSan Jose\t4\ty\nNew York\t5\ty\n")
    assert dataset.feature_names == ["age", "home town=New York", "home town=San Jose"]


REFUSALS = {
    "": "no rows of data",
    "a,b,out\n": "no rows of data",
    "1\n2\n3\n": "one column",
    "title\n\n" + TABLE + "1,2\n": "line 8: this row has 2 cells, but the table has 3",
    TABLE + "1,2,1,5\n": "line 6: this row has 4 cells",
    "1.5,1\n" + ROWS: "line 1: this row has 2 cells",
    TABLE + "1,2.O,1\n": "line 6, column 'b': '2.O' is not a number",
    "1.5,x,1\n" + ROWS: "line 1, column 2: 'x' is not a number",
    "1.O,yes\n2,no\n3,yes\n": "line 1, column 1: '1.O' is not a number",
    "a,b,out\nx,y,1\n" + ROWS: "line 2, column 'a': 'x' is not a number",
    TABLE + "1,1_0,1\n": "'1_0' is not a number",
    TABLE + "1,True,1\n": "'True' is not a number",
    TABLE + "1,#DIV/0!,1\n": "'#DIV/0!' is not a number",
    TABLE + "1,inf,1\n": "line 6, column 'b': the number is infinite",
    TABLE + "1,1e999,1\n": "line 6, column 'b': the number is infinite",
    TABLE + "1,2,l\n": "line 6, column 'out': 'l' is not a number",
    TABLE + '1,2,"1\n3,4,1\n': "line 6: a quote opens here",
    TABLE + "1,2,x\0y\n": "line 6: this is not text",
    TABLE + '"1,234",2,1\n': "line 6, column 'a': '1,234' is not a number. If it has a thousands",
    "a\tlabel\n1,234\tx\n5,678\ty\n": "line 2: the comma in '1,234' may mark decimals or thousands",
    with_decimal_commas(";") + "1.5;2;1\n": "line 6, column 'a': '1.5' is not a number",
    "a,b,c,label\n" + ROWS: "line 1: the header names 4 columns, but the rows have 3",
    "a,label\n5 kg,x\n7 kg,y\n5 kg,y\n": "line 2, column 'a': '5 kg' is not a number",
    "1,yes\n2,no\n3,yes # sure\n4,no\n": "line 3, column 2: 'yes # sure' ends in a comment",
    "c,label\np,x\nq,y\np,y\n" * 2: "line 5, column 'label': 'label' repeats the header",
    '[\n{"a": 1, "y": 0}]': "is JSON",
    gzip.compress(TABLE.encode())[:-12]: "damaged or cut short",
}


@pytest.mark.parametrize("content", REFUSALS, ids=range(len(REFUSALS)))
def test_a_fault_is_named_by_its_place(read, content):
    with pytest.raises(InputError, match=r"data\.csv") as refusal:
        read(content)
    assert REFUSALS[content] in str(refusal.value)


def test_a_short_row_is_not_a_missing_value(read):
    for delimiter in ", ":
        with pytest.raises(InputError, match="line 4: this row has 2 cells"):
            read("label,a,b\nx,1,2\ny,2,3\nx,4\ny,1,1\n".replace(",", delimiter), missing="mean")


def test_each_inference_has_an_override(read):
    assert read(TABLE.replace(",", ":"), delimiter=":").X.tolist() == X
    assert read("7,8,9\n" + ROWS, header=True).feature_names == ["7", "8"]
    assert read("7,8,1\n" + ROWS, skip=1).X.tolist() == X
    assert read("7,8,1\n" + TABLE, skip=1, header=True).feature_names == NAMED
    assert read("odd,rare,no\nred,big,yes\nred,big,yes\n", header=False).X.shape[0] == 3
    assert read("a,label\nï,x\nï,y\n".encode("cp850"), charset="cp850").feature_names == ["a=ï"]
    grouped = "a\tlabel\n1,234\tx\n5,678\ty\n"
    assert read(grouped, decimal=",").X.ravel().tolist() == [1.234, 5.678]
    assert read(grouped, decimal=".").X.ravel().tolist() == [1234, 5678]
    assert read("1\n-1\n1\n1\n-1 3:1\n", format="libsvm").X.shape == (5, 3)


def test_a_wrong_encoding_names_the_line(read):
    with pytest.raises(InputError, match="line 6: this is not utf-8 text"):
        read((TABLE + "1,2,é\n").encode("cp1252"), charset="utf-8")


def test_a_line_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1000)
    with pytest.raises(InputError, match="line 1: the line is longer than the limit"):
        read("1," * 300_000)


def test_a_missing_file(write):
    with pytest.raises(InputError, match="no such file"):
        read_dataset("absent.csv")


@pytest.mark.parametrize(
    "cell", ["{},", " {} ,", "\t-{}\t;", "+{},", " +{},", "00{} ,", " +{} ", '"+{} " ']
)
def test_floats_are_rounded_correctly(read, cell):
    values = np.random.default_rng(0).integers(0, 0x7FF0 << 48, 200).view(np.float64).tolist()
    texts = [*map(repr, values), "9007199254740993", "5e-324", "0." + "3" * 40, "1" * 30]
    texts += [".12345678901234567E-5", "12345678901234567890.", "1e-400", "123456789012345678e5"]
    dataset = read("".join(f"{cell.format(text)}{row % 2}\n" for row, text in enumerate(texts)))
    assert np.abs(dataset.X.ravel()).tolist() == list(map(float, texts))


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("encoding", "charset"), ("sep", "delimiter"), ("skiprows", "skip"), ("sheet_name", "sheet")],
)
def test_a_keyword_of_pandas_is_answered_with_ours(write, theirs, ours):
    name = write("1,a\n2,b\n")
    encoding = read_dataset(name).encoding
    for reader in (read_dataset, plan_reading, encoding.read):
        with pytest.raises(TypeError, match=f"no option {theirs}=. Use {ours}="):
            reader(name, **{theirs: 1})
    with pytest.raises(TypeError, match="The encoding has label= from training"):
        encoding.read(name, target=1)
