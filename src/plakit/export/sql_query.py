"""A linear model as one SQLite query.

The query is a chain of steps. The first reads the user's columns under names of ours, and the last
names the results, so that no name in between can clash with the user's.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from plakit.data.cells import MISSING
from plakit.export.formula import Formula
from plakit.support.errors import InputError
from plakit.support.files import PathLike, replacing_text

# SQLite's default limits are 2,000 columns, an expression 1,000 deep, and 100 arguments or more.
MOST_COLUMNS, _TERMS_A_STEP, _ARGUMENTS = 2000, 500, 100
MOST_TERMS = 20_000  # the time that SQLite takes to prepare a query grows with their square
_PREFACE = """\
-- A plakit model, for SQLite: one row of results for each row of the table that is read first.
-- Numbers are written as fractions, since SQLite may round a long decimal wrongly.
-- OFFSET keeps SQLite from merging the steps into one deep expression.
"""


def write_sql(path: PathLike, formula: Formula, table: str, keep: Sequence[str]) -> None:
    coef, labels = formula.coef, formula.labels
    is_unit = formula.encoding.features.scale == "unit"
    _require_at_most(np.count_nonzero(coef) + is_unit * coef.shape[1], MOST_TERMS, "terms")
    inputs, factors = _inputs(formula)
    steps = _Steps(table, {f"kept{k}": _column(name) for k, name in enumerate(keep)}, inputs)
    values = _features(formula, factors)
    if is_unit:
        values.append(_number(formula.encoding.features.x0))
        steps.add_sums({"squares": [f"({value}) * ({value})" for value in values]})
        steps.add({"length": "CASE squares WHEN 0 THEN 1.0 ELSE sqrt(squares) END"})
        values = [f"{value} / length" for value in values]
    scores = {
        f"score{c}": [f"{_number(w[j])} * ({values[j]})" for j in np.flatnonzero(w)] + [_number(b)]
        for c, (w, b) in enumerate(zip(coef, formula.intercept, strict=True))
    }
    steps.add_sums(scores)
    titles = ["score"] if len(scores) == 1 else [f"score {label}" for label in labels]
    results = zip(
        [*(f"kept{k}" for k in range(len(keep))), _prediction(formula, [*scores]), *scores],
        [*keep, "prediction", *titles],
        strict=True,
    )
    last = _select((f"{value} AS {_name(title)}" for value, title in results), steps.last)
    query = _PREFACE + "WITH " + ",\n".join(steps.texts) + f"\n{last};\n"
    if "\0" in query:
        raise InputError("A name or a label holds the character NUL, which SQL cannot. Rename it.")
    with replacing_text(path, "sql") as stream:
        stream.write(query)


class _Steps:
    """Common table expressions. Each keeps the columns before it, and changes or adds some."""

    def __init__(self, table: str, kept: dict[str, str], inputs: dict[str, str]) -> None:
        self.texts: list[str] = []
        self.columns: dict[str, str] = {}
        self.last = f"{_name(table)} AS source"
        # A step would hide a table of the same name.
        self.prefix = "stage" if table.lower().startswith("step") else "step"
        self.add(kept | inputs)

    def add(self, changes: dict[str, str]) -> None:
        columns = self.columns | {name: f"{value} AS {name}" for name, value in changes.items()}
        _require_at_most(len(columns) + 1, MOST_COLUMNS, "columns")
        select = _select(columns.values(), self.last)
        self.columns, self.last = {n: n for n in columns}, f"{self.prefix}{len(self.texts) + 1}"
        self.texts.append(f"{self.last} AS (\n{select} LIMIT -1 OFFSET 0\n)")

    def add_sums(self, sums: dict[str, list[str]]) -> None:
        """Add up each list from the left. A long one goes on from its sum in the step before."""
        for start in range(0, max(map(len, sums.values())), _TERMS_A_STEP):
            parts = {name: terms[start : start + _TERMS_A_STEP] for name, terms in sums.items()}
            self.add({n: "\n    + ".join([n] * (start > 0) + part) for n, part in parts.items()})


def _select(columns: Iterable[str], source: str) -> str:
    return "SELECT\n  " + ",\n  ".join(columns) + f"\nFROM {source}"


def _require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"The query would need {count:,} {what}, past the limit of {limit:,} for SQLite. "
            "Export to an .onnx file instead."
        )


def _inputs(formula: Formula) -> tuple[dict[str, str], dict[int, str]]:
    """The columns of the first step, and each factor in terms of them."""
    schema, features = formula.encoding.schema, formula.encoding.features
    # SQLite takes names that differ only in the case of A to Z for one. Its shell numbers them.
    uses = Counter(name.encode().lower() for name in schema.names or ())

    def source(column: int) -> str:
        name = schema.name(column)
        return _column(f"{name}_{column + 1}" if uses[name.encode().lower()] > 1 else name)

    inputs, factors = {}, {}
    for j in formula.factors:
        if j < features.numeric:
            mean = "NULL" if features.means is None else _number(features.means[j])
            inputs[f"x{j}"], factors[j] = _numeric(source(schema.numeric[j]), mean), f"x{j}"
            continue
        k = int(formula.text_column(j))
        factors[j] = f"(category{k} = {j})"
        if f"category{k}" not in inputs:
            inputs[f"category{k}"] = _category(source(schema.text[k]), formula.spellings(k))
    return inputs, factors


def _trimmed(column: str) -> str:
    return f"trim(coalesce({column}, ''), char(9, 10, 13, 32, 160))"


def _numeric(column: str, mean: str) -> str:
    """CAST alone would read any word as 0. Here a word gives NULL, and so no prediction."""
    gaps = ", ".join(_text(word.lower()) for word in MISSING)
    return (
        f"CASE WHEN CAST({column} AS REAL) = {column} OR typeof({column}) = 'integer' "
        f"THEN CAST({column} AS REAL)\n"
        f"    WHEN lower({_trimmed(column)}) IN ({gaps}) THEN {mean} END"
    )


def _category(column: str, spellings: dict[str, int]) -> str:
    """The factor that a cell turns on, or -1: by its exact spelling, or else in any case."""

    def lookup(value: str, places: dict[str, int]) -> str:
        cases = " ".join(f"WHEN {_text(word)} THEN {place}" for word, place in places.items())
        return f"CASE {value} {cases} END" if places else "NULL"

    by_place = sorted(spellings.items(), key=lambda pair: pair[1])  # of two alike, the last stands
    loose = {word.encode().lower().decode(): place for word, place in by_place}
    exact = {w: place for w, place in by_place if loose[w.encode().lower().decode()] != place}
    cell = _trimmed(column)
    return f"coalesce({lookup(cell, exact)},\n    {lookup(f'lower({cell})', loose)}, -1)"


def _features(formula: Formula, factors: dict[int, str]) -> list[str]:
    values = [" * ".join(factors[j] for j in product) for product in formula.products]
    if isinstance(scale := formula.encoding.features.scale, float):
        values = [f"{value} * {_number(scale)}" for value in values]
    if formula.centre is not None:
        values = [f"({v} - {_number(c)})" for v, c in zip(values, formula.centre, strict=True)]
    if formula.spread is not None:
        values = [f"{v} / {_number(s)}" for v, s in zip(values, formula.spread, strict=True)]
    return values


def _prediction(formula: Formula, scores: list[str]) -> str:
    labels = [_label(label) for label in formula.labels]
    if len(scores) == 1:
        test = f"{scores[0]} {'>=' if formula.last_wins_ties else '>'} 0"
        return f"CASE {test} WHEN 1 THEN {labels[1]} WHEN 0 THEN {labels[0]} END"
    cases = [
        f"\n    WHEN {score} THEN {label}" for score, label in zip(scores, labels, strict=True)
    ]
    return f"CASE {_largest(scores)}{''.join(cases[:: -1 if formula.last_wins_ties else 1])} END"


def _largest(values: list[str]) -> str:
    if len(values) > _ARGUMENTS:
        values = [_largest(values[: len(values) // 2]), _largest(values[len(values) // 2 :])]
    return f"max({', '.join(values)})"


def _number(value: float) -> str:
    """A float, exactly, from whole numbers that SQLite's integers can hold.

    >>> _number(-3.0), _number(0.375), _number(2.0**70)
    ('-3.0', '(3.0 / 8)', '(4503599627370496.0 * 262144)')
    """
    whole, divisor = float(value).as_integer_ratio()
    excess = max(0, whole.bit_length() - 53)
    sign, bits = ("*", excess) if excess else ("/", divisor.bit_length() - 1)
    powers = "".join(f" {sign} {2 ** min(62, left)}" for left in range(bits, 0, -62))
    return f"({whole >> excess}.0{powers})" if powers else f"{whole}.0"


def _label(label: object) -> str:
    if isinstance(label, float):
        return _number(label)
    return str(int(label)) if isinstance(label, int) else _text(str(label))


def _text(text: str) -> str:
    """SQLite's shell would drop a carriage return at the end of a line."""
    return "'" + text.replace("'", "''").replace("\r", "' || char(13) || '") + "'"


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _column(name: str) -> str:
    """Without its table's name, SQLite would take a column that is absent for a string."""
    return f"source.{_name(name)}"
