"""What a table must hold, declared without pandas, and the checks that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from shaftpower_assets.columns import COLUMNS
from shaftpower_assets.errors import ShaftpowerError

if TYPE_CHECKING:
    import pandas as pd
    import pandera.pandas as pandera

Kind = Literal["number", "text", "time", "date", "flag"]
# By what pandas infers of a column's values.
KINDS: dict[str, Kind] = {
    **dict.fromkeys(["floating", "integer", "mixed-integer-float"], "number"),
    **dict.fromkeys(["string", "categorical"], "text"),
    "datetime64": "time",
    "date": "date",
    "boolean": "flag",
}
# By NumPy's letter for a type, which settles most columns without a look at their values.
_HELD_BY = {"f": ["number"], "i": ["number"], "M": ["time", "date"], "b": ["flag"]}


class SchemaViolation(ShaftpowerError):
    """A table is not what its schema says, so it was not written."""


@dataclass(frozen=True)
class Table:
    """Columns are listed as `name` for a number, else as `name:kind`, separated by spaces."""

    name: str  # that of its CSV file, if it is published
    row: str  # what one row is
    columns: str
    optional: str = ""  # columns that only some ships have
    key: str = ""  # columns that are never blank, and tell the rows apart
    more: str = ""  # what any further columns, all numbers, hold; without it there are none
    in_range: bool = False  # whether the vocabulary's limits hold
    ordered_by: str = ""  # a column that never falls
    one_of: str = ""  # optional columns, of which it has at least one

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        entries = (entry.partition(":") for entry in f"{self.columns} {self.optional}".split())
        return {name: kind or "number" for name, _, kind in entries}  # type: ignore[misc]

    @property
    def required(self) -> list[str]:
        return list(self.kinds)[: len(self.columns.split())]

    def arranged(self, table: "pd.DataFrame | None") -> "pd.DataFrame":
        """The table with its required columns first, so that an empty one has its headers too."""
        import pandas as pd

        table = pd.DataFrame() if table is None else table
        present = table.columns.tolist()
        order = list(dict.fromkeys([*self.required, *present]))
        return table.copy(deep=False) if order == present else table.reindex(columns=order)

    def schema(self, table: "pd.DataFrame") -> "pandera.DataFrameSchema":
        """The pandera schema of the limits, for the columns that `table` has."""
        import pandera.pandas as pandera

        columns = {
            name: pandera.Column(None, pandera.Check.in_range(*COLUMNS[name].limits), nullable=True)
            for name in table
            if name in COLUMNS and self.kinds.get(name) == "number"
        }
        return pandera.DataFrameSchema(columns, name=self.name)

    def enforce(self, table: "pd.DataFrame") -> None:
        """Raise `SchemaViolation` unless the table fits. One without rows always does."""
        if not len(table):
            return
        if faults := list(self._faults_of_form(table)) or self._out_of_range(table):
            raise SchemaViolation(f"{self.name} breaks its schema: {'; '.join(faults)}.")

    def _faults_of_form(self, table: "pd.DataFrame") -> Iterator[str]:
        """Checked directly, because pandera takes milliseconds for even the shortest table."""
        from pandas.api.types import infer_dtype

        types = table.dtypes.to_dict()
        if missing := [name for name in self.required if name not in types]:
            yield f"it lacks {', '.join(missing)}"
            return
        for name, dtype in types.items():
            kind = self.kinds.get(name, "number" if self.more else None)
            if kind is None:
                yield f"{name} is not one of its columns"
            elif kind not in _HELD_BY.get(dtype.kind, ()):
                column = table[name]
                if KINDS.get(infer_dtype(column)) != kind and column.count():  # blanks suit any
                    yield f"{name} is not a {kind}"
        key = self.key.split()
        if any(table[name].hasnans for name in key):
            yield f"its key, {self.key}, has a null"
        if key and table.duplicated(key).any():
            yield f"its key, {self.key}, is not unique"
        if self.ordered_by and not table[self.ordered_by].is_monotonic_increasing:
            yield f"its rows are not in order of {self.ordered_by}"
        if self.one_of and types.keys().isdisjoint(self.one_of.split()):
            yield f"it has none of {self.one_of}"

    def _out_of_range(self, table: "pd.DataFrame") -> list[str]:
        if not self.in_range:
            return []
        from pandera.errors import SchemaErrors

        try:
            self.schema(table).validate(table, lazy=True, inplace=True)
        except SchemaErrors as errors:
            return [" ".join(str(error).split())[:300] for error in errors.schema_errors]
        return []
