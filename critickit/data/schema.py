"""The one reading of a table: fitted once, and then applied to any rows without guessing."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, Self

import numpy as np

from critickit.core.arrays import Matrix
from critickit.data.classes import Booleans, Classes, Pooled, Ranks
from critickit.data.columns import MOST_LEVELS, Column, Content, Conversion
from critickit.data.contents import content_of, has_id_name, holds_contacts, is_mostly_unique
from critickit.data.dates import COMPACT_DATES, Dates, Durations, Times, holds_compact_dates
from critickit.data.layouts import Layout
from critickit.data.matrices import blockwise
from critickit.data.missing_codes import MissingCodes
from critickit.data.quantities import Numbers, Quantities
from critickit.data.scaling import RobustScale
from critickit.data.words import Words

#: Tried in order on a column of text. If none accepts it, it is read as classes.
CONVERTERS = (Dates, Durations, Times, Quantities, Numbers, Booleans)
#: These make a column fit for distances. They follow its reading, and depend on the options.
CODINGS = (Ranks, Pooled, Words)
#: Up to so many numeric labels are classes, among which 99 is as good a name as any.
MOST_NUMBERED_CLASSES = 20
Scale = Literal["robust", "std"] | None


def inferred(typed: Column, *, codes: bool = True) -> Column:
    """Infer a column's type, and convert it. It keeps the decisions, for ``Field.of``."""
    column = typed
    if not typed.fault and holds_contacts(typed):
        return replace(typed, content="contact")
    if typed.kind == "text" and not typed.fault and typed.levels:
        column = way.apply(typed) if (way := _conversion(typed)) else typed
    column = decoded(column) if codes else column
    content = content_of(column)
    return column if content == column.content else replace(column, content=content)


def decoded(column: Column) -> Column:
    """Turn missing-value codes into gaps, and numbers like 20200604 into dates."""
    if codes := MissingCodes.fit(column):
        column = codes.apply(column)
    dates = holds_compact_dates(column) and not has_id_name(column.name)
    return COMPACT_DATES.apply(column) if dates else column


def _conversion(texts: Column) -> Conversion | None:
    # The digits of an ID or a postcode are no amount.
    converters = (Dates,) if has_id_name(texts.name, or_postcode=True) else CONVERTERS
    for converter in converters:
        if way := converter.fit(texts):
            return way
    # Where most rows have a text of their own, two that are alike are no class with two spellings.
    names = is_mostly_unique(texts) and len(texts.levels) > MOST_LEVELS
    return None if names else Classes.fit(texts)


def inferred_labels(classes: Column, typed: Column) -> Column:
    """Merge spellings and blank missing-value codes in labels or groups, given in both forms."""
    column, way = inferred(typed), None
    if isinstance(column.conversion, Classes):
        way = column.conversion
    elif MissingCodes.written_in(column):
        few = len(classes.levels) <= MOST_NUMBERED_CLASSES
        lost = column.missing & ~classes.missing & ~(few & (typed.values > 0))
        gaps = tuple(classes.levels[code] for code in np.unique(classes.codes[lost]))
        way = Classes(gaps=gaps) if gaps else None
    return way.apply(classes) if way else classes


@dataclass(frozen=True)
class Field:
    """What was decided for one column."""

    content: Content = "values"
    #: From the cells as typed to their values: text is parsed or tidied, and codes become gaps.
    conversions: tuple[Conversion, ...] = ()
    #: From those values to what a kernel can use.
    coding: Conversion | None = None
    scaling: RobustScale | None = None

    @classmethod
    def of(cls, column: Column, scaling: RobustScale | None = None) -> Self:
        return reduce(cls.then, column.conversions, cls(column.content, scaling=scaling))

    def then(self, way: Conversion) -> Self:
        """A copy of the field with one more conversion, or with this coding."""
        if isinstance(way, CODINGS):
            return replace(self, coding=way)
        return replace(self, conversions=(*self.conversions, way))

    def read(self, typed: Column) -> Column:
        """Apply the conversions, skipping those of text for cells that are numbers or dates."""
        column = typed
        for way in self.conversions:
            column = way.apply(column) if _applies(way, column) else column
        return replace(column, content=self.content)

    def coded(self, column: Column) -> Column:
        return self.coding.apply(column) if self.coding else column


def _applies(way: Conversion, column: Column) -> bool:
    if way == COMPACT_DATES:
        return column.kind == "number"
    return column.has_levels != isinstance(way, MissingCodes)


@dataclass(frozen=True, eq=False)
class Schema:
    """All that was decided from a table. New rows, a target set and a saved file are read by it."""

    #: Every column that was offered. Of an array, only those with codes or a scaling.
    fields: Mapping[Hashable, Field]
    #: Those that are used, in the matrix's order.
    features: Sequence[Hashable]
    scale: Scale

    def field(self, name: Hashable) -> Field:
        return self.fields.get(name, Field())

    @property
    def codes(self) -> dict[Hashable, Conversion]:
        """For each array column with missing-value codes, the conversion that blanks them."""
        return {name: way for name, field in self.fields.items() for way in field.conversions}

    def scaled(self, matrix: Matrix, layout: Layout) -> Matrix:
        """Apply each field's robust scaling, in place for a matrix in memory. Gaps stay gaps."""

        def scale(block: Matrix) -> Matrix:
            for name, place in zip(layout.names, layout.starts.tolist(), strict=False):
                if scaling := self.field(name).scaling:
                    block[:, place] = scaling.apply(block[:, place])
            return block

        return blockwise(scale, matrix) if self.scale == "robust" else matrix
