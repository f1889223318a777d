"""A model as a file that another program runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from plakit.export.formula import Formula
from plakit.export.onnx_graph import write_onnx
from plakit.export.sql_query import write_sql
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.files import PathLike

if TYPE_CHECKING:
    from plakit.model import Model


def export_model(
    path: PathLike, model: "Model", table: str | None, keep: str | Sequence[str]
) -> None:
    suffix, names = Path(path).suffix.lower(), model.encoding.schema.names or []
    if suffix not in (".onnx", ".sql"):
        raise InputError(f"Cannot export to {path}. End its name with .onnx or .sql.")
    if len(set(names)) < len(names):
        raise InputError("Two of the model's columns have the same name. Rename one, and retrain.")
    if suffix == ".sql":
        words = [keep] if isinstance(keep, str) else keep
        kept = [name for word in words for name in ([word] if word in names else word.split(","))]
        write_sql(path, Formula.of(model), table or "data", kept)
    elif table or keep:
        raise InputError(f"{option('table' if table else 'keep')} is for .sql files only.")
    else:
        write_onnx(path, Formula.of(model))
