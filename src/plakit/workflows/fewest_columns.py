"""What `Verdict.fewest_columns` returns."""

from collections.abc import Sequence

from plakit.data import BaseDataset
from plakit.separability.columns import ColumnSearch
from plakit.support.display import Block, Displayed
from plakit.text.columns import explain_columns


class FewestColumns(Displayed, list[str]):
    """A small set of columns that separates the classes, from `Verdict.fewest_columns`.

    It is a list of their names.

    Attributes:
        columns: their names.
        indices: their positions among the features, counted from 0.
        irreducible: whether it is proved that each of these columns is needed.
        optimal: whether it is proved that no smaller set separates the classes.

    >>> from plakit import check_separability
    >>> check_separability([[5, 0], [7, 0], [5, 1], [7, 1]], [0, 0, 1, 1]).fewest_columns()
    FewestColumns(columns=['x2'], optimal=True)
    """

    def __init__(self, proof: ColumnSearch, dataset: BaseDataset) -> None:
        self.proof, self.indices, self._total = proof, proof.columns, dataset.n_features
        self.columns = [dataset.feature_names[j] for j in self.indices]
        super().__init__(self.columns)
        self.irreducible, self.optimal = proof.irreducible, proof.optimal

    def __repr__(self) -> str:
        return f"FewestColumns(columns={self.columns}, optimal={self.optimal})"

    def _blocks(self) -> Sequence[Block]:
        return explain_columns(self.columns, self._total, self.irreducible, self.optimal)
