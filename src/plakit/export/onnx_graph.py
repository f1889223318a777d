"""A linear model as an ONNX graph, in float64."""

from typing import Any

import numpy as np

from plakit import __version__
from plakit.export.formula import Formula
from plakit.support.errors import InputError
from plakit.support.files import PathLike, replacing

MOST_WEIGHTS = 100_000_000  # 800 MB; an ONNX file cannot pass 2 GB
_OPSETS, _IR_VERSION = {"": 13, "ai.onnx.ml": 2}, 7  # old enough for any runtime in use


def write_onnx(path: PathLike, formula: Formula) -> None:
    try:
        from onnx import helper
    except ImportError:
        raise InputError(
            "ONNX needs the onnx extra: in plakit's folder, pip install '.[onnx]'."
        ) from None
    if formula.coef.size > MOST_WEIGHTS:
        raise InputError(
            f"The model has {formula.coef.size:,} weights, past the limit of {MOST_WEIGHTS:,}."
        )
    graph = _Graph(formula.encoding.schema.names or [])
    values = _features(graph, formula)
    scores = graph.op("Add", _ordered_dot(graph, values, formula.coef), formula.intercept)
    prediction, label_type = _prediction(graph, scores, formula)
    graph.output("prediction", prediction, label_type)
    if len(formula.intercept) == 1:
        graph.output("scores", graph.op("Squeeze", scores, [1]), float)
    else:
        graph.output("scores", scores, float, len(formula.intercept))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "plakit", graph.inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        ir_version=_IR_VERSION,
        producer_name="plakit",
        producer_version=__version__,
    )
    with replacing(path) as draft:
        draft.write_bytes(model.SerializeToString())


class _Graph:
    """A graph being built. Values are known by names, which avoid those of the user's columns."""

    def __init__(self, columns: list[str]) -> None:
        self.taken = set(columns)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.inputs: list[Any] = []
        self.outputs: list[Any] = []

    def new_name(self, name: str) -> str:
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        return name

    def op(self, kind: str, *arguments: object, name: str = "", **attributes: Any) -> str:
        """Add a node and name its result. An argument that is no name is a constant."""
        from onnx import helper, numpy_helper

        names = []
        for argument in arguments:
            if not isinstance(argument, str):
                constant = self.new_name(f"constant{len(self.constants)}")
                self.constants.append(numpy_helper.from_array(np.asarray(argument), constant))
                argument = constant
            names.append(argument)
        result = self.new_name(name or f"{kind}{len(self.nodes)}")
        self.nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def input(self, name: str, dtype: Any, *width: int) -> str:
        self.inputs.append(_declared(name, dtype, "rows", *width))
        return name

    def output(self, name: str, value: str, dtype: Any, *width: int) -> None:
        self.outputs.append(_declared(self.op("Identity", value, name=name), dtype, "rows", *width))


def _element_type(dtype: Any) -> int:
    from onnx import helper

    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _declared(name: str, dtype: Any, *shape: int | str | None) -> Any:
    from onnx import helper

    return helper.make_tensor_value_info(name, _element_type(dtype), shape)


def _factors(graph: _Graph, formula: Formula) -> str:
    """Declare the inputs. The result has a row for each factor, and a column for each row."""
    schema, features = formula.encoding.schema, formula.encoding.features
    numeric, hot = np.split(formula.factors, [np.searchsorted(formula.factors, features.numeric)])

    def stacked(vectors: list[str]) -> str:
        return graph.op("Concat", *(graph.op("Unsqueeze", v, [0]) for v in vectors), axis=0)

    parts = []
    if schema.names or schema.text:
        numbers = [graph.input(schema.name(column), float) for column in schema.numeric]
        parts += [stacked([numbers[j] for j in numeric])] if len(numeric) else []
    else:  # a LIBSVM matrix has a column for each index, even for those that training never met
        first = schema.first_index
        matrix = graph.input("X", float, features.numeric if first is None else schema.width)
        places = numeric if first is None else [schema.numeric[j] - first for j in numeric]
        parts.append(graph.op("Transpose", graph.op("Gather", matrix, places, axis=1)))
    if parts and features.means is not None:
        is_number = graph.op("Equal", parts[0], parts[0])  # only NaN differs from itself
        parts[0] = graph.op("Where", is_number, parts[0], features.means[numeric, None])
    texts = [graph.input(schema.name(column), object) for column in schema.text]
    if len(hot):
        turned_on = stacked(
            [_category(graph, t, formula.spellings(k)) for k, t in enumerate(texts)]
        )
        found = graph.op("Gather", turned_on, formula.text_column(hot))
        parts.append(
            graph.op("Cast", graph.op("Equal", found, hot[:, None]), to=_element_type(float))
        )
    return graph.op("Concat", *parts, axis=0)


def _category(graph: _Graph, text: str, spellings: dict[str, int]) -> str:
    """The factor that each cell turns on, or -1. ONNX cannot trim, so one space is listed too."""
    places = {form: j for w, j in spellings.items() for form in (f" {w}", f"{w} ")} | spellings
    table = {"keys_strings": [*places], "values_int64s": [*places.values()], "default_int64": -1}
    return graph.op("LabelEncoder", text, name="", domain="ai.onnx.ml", **table)


def _features(graph: _Graph, formula: Formula) -> str:
    """The encoded matrix, transposed."""
    features, values = formula.encoding.features, _factors(graph, formula)

    def with_row(values: str, constant: float) -> str:
        return graph.op("Pad", values, [0, 0, 1, 0], constant)

    if features.poly > 1:
        factors, row_of = with_row(values, 1.0), {j: k for k, j in enumerate(formula.factors)}
        for n in range(features.poly):  # a short product takes the last row, of ones
            rows = [row_of[product[n]] if n < len(product) else -1 for product in formula.products]
            factor = graph.op("Gather", factors, rows)
            values = graph.op("Mul", values, factor) if n else factor
    if isinstance(features.scale, float):
        values = graph.op("Mul", values, features.scale)
    if formula.centre is not None:
        values = graph.op("Sub", values, formula.centre[:, None])
    if formula.spread is not None:
        values = graph.op("Div", values, formula.spread[:, None])
    if features.scale == "unit":
        values, ones = with_row(values, float(features.x0)), np.ones_like(formula.coef[:1])
        squares = _ordered_dot(graph, graph.op("Mul", values, values), ones)
        length = graph.op("Sqrt", graph.op("Transpose", squares))
        values = graph.op("Div", values, graph.op("Max", length, np.finfo(float).tiny))
    return values


def _prediction(graph: _Graph, scores: str, formula: Formula) -> tuple[str, np.dtype]:
    """Each row's label, and its type. A row whose score is NaN gets a value that is no label."""
    first = graph.op("Gather", scores, 0, axis=1)
    if len(formula.intercept) == 1:  # the first of two classes scores 0
        scores = graph.op("Pad", scores, [0, 1, 0, 0])
    last = int(formula.last_wins_ties)
    codes = graph.op("ArgMax", scores, axis=1, keepdims=0, select_last_index=last)
    kind = np.array(formula.labels).dtype.kind
    if kind in "bif":
        labels = np.array([*formula.labels, np.nan if kind == "f" else -(2**63)])
    else:
        labels = np.array([*map(str, formula.labels), ""], object)
    codes = graph.op("Where", graph.op("Equal", first, first), codes, len(labels) - 1)
    return graph.op("Gather", labels, codes), labels.dtype


def _ordered_dot(graph: _Graph, values: str, coef: np.ndarray) -> str:
    """`values.T @ coef.T`, one feature after another. MatMul would add in an order of its own."""
    from onnx import helper

    total, column, weights, term, new = map(graph.new_name, ["sum", "x", "w", "term", "new_sum"])
    body = helper.make_graph(
        [
            helper.make_node("Mul", [column, weights], [term]),
            helper.make_node("Add", [total, term], [new]),
        ],
        "add_feature",
        [_declared(name, float, None, None) for name in (total, column, weights)],
        [_declared(new, float, None, None)],
    )
    columns = graph.op("Unsqueeze", values, [2])
    one_column = graph.op("Shape", graph.op("Gather", columns, 0))
    zeros = graph.op("Expand", np.zeros(len(coef)), one_column)
    return graph.op("Scan", zeros, columns, coef.T[:, None], body=body, num_scan_inputs=2)
