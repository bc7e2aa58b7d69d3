"""What each part hands to the page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import pandas as pd
from pandas.api.types import infer_dtype

from shaftpower_assets.features.catalogue import available
from shaftpower_assets.messages import Message
from shaftpower_assets.messages.formats import MISSING, number
from shaftpower_assets.reporting.summary import Action
from shaftpower_assets.schemas.table import KINDS
from shaftpower_assets.settings.analysis import Method

Chapter = Literal["Decisions", "What drives power", "The evidence"]
Builder = TypeVar("Builder", bound=Callable[..., "Part"])


@dataclass(frozen=True)
class Card:
    """A decision on the first screen. Each number in its messages is a published cell."""

    title: Message | str
    figure: Message | str
    text: Message | str
    mood: str = ""  # a class in style.css: fine, watch or clean


@dataclass(frozen=True)
class Part:
    """A section's content. One that the data cannot support shows nothing, and says why."""

    finding: Message | str  # the headline
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # by the CSV file's name
    shown: dict[str, Any] = field(default_factory=dict)  # what the part's template reads
    cards: Sequence[Card] = ()
    actions: Sequence[Action] = ()  # what somebody should do; the fleet's page shows the first
    summary: dict[str, Any] = field(default_factory=dict)  # fields of `VesselSummary`
    fleet_rows: dict[str, pd.DataFrame] = field(default_factory=dict)  # for the fleet's page


@dataclass(frozen=True)
class Section:
    """Decorates the function that builds a `Part`. Its template is templates/parts/<name>.html.

    The function's annotations say what it is given: `VesselResults`, `Gallery`, or the result of
    an analysis. If one is `Unavailable` and may not be, the section shows the reason and no more.
    """

    name: str
    title: str
    chapter: Chapter
    place: int  # lower comes first within the chapter
    rests_on_model: bool = False
    open_under: tuple[Method, ...] = ()  # under any other method it is folded

    def __call__(self, build: Builder) -> Builder:
        BUILDERS[self] = build
        return build


BUILDERS: dict[Section, Callable[..., Part]] = {}


@dataclass(frozen=True)
class TextColumn:
    header: str
    write: Callable[..., str] | None = None  # None for text, which is set flush left
    decimals: int | None = None  # for `write`
    word: Callable[..., str] = str  # what writes a column of text

    def texts(self, column: pd.Series) -> list[str]:
        write, blank = (self.write, MISSING) if self.write else (self.word, "")
        options = () if self.decimals is None else (self.decimals,)
        return [blank if pd.isna(value) else write(value, *options) for value in column.tolist()]


@dataclass(frozen=True)
class TextTable:
    """A table as text, for the `grid` widget."""

    columns: list[TextColumn]
    rows: list[tuple[str, ...]]
    remarks: list[str]  # a line of prose under each row, or ""
    marked: frozenset[int] = frozenset()  # the places of rows that are set in bold

    @classmethod
    def of(cls, table: pd.DataFrame, layout: Mapping[str, TextColumn | str]) -> "TextTable":
        """The layout's columns in which the table has any value, and its `remark` column if any.

        A header alone stands for a column of text, or of numbers without decimals.
        """
        columns = {}
        for name in available(table, layout):
            if isinstance(column := layout[name], str):
                is_number = KINDS.get(infer_dtype(table[name])) == "number"
                column = TextColumn(column, number if is_number else None)
            columns[name] = column
        cells = [column.texts(table[name]) for name, column in columns.items()]
        remarks = TextColumn("").texts(table["remark"]) if "remark" in table else [""] * len(table)
        return cls(list(columns.values()), list(zip(*cells, strict=True)), remarks)
