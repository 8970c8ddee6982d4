"""The one reading of a table: fitted once, and then applied to any rows without guessing."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from critickit.data.classes import Booleans, Classes, Pooled, Ranks
from critickit.data.columns import MOST_LEVELS, Column, Content, Conversion
from critickit.data.contents import content_of, has_id_name, holds_contacts, is_mostly_unique
from critickit.data.dates import Dates, Durations, Times
from critickit.data.missing_codes import MissingCodes
from critickit.data.quantities import Numbers, Quantities
from critickit.data.scaling import RobustScale
from critickit.data.words import Words

#: The first that accepts a column of text reads it. What none accepts is classes.
CONVERTERS = (Dates, Durations, Times, Quantities, Numbers, Booleans)
#: These make a column fit for distances. They follow its reading, and depend on the options.
CODINGS = (Ranks, Pooled, Words)
#: Up to so many numeric labels are classes, among which 99 is as good a name as any.
MOST_NUMBERED_CLASSES = 20
Scale = Literal["robust", "std"] | None


def inferred(typed: Column, *, codes: bool = True) -> Column:
    """A column as what it stands for. It keeps each decision in ``conversions`` and ``content``."""
    column = typed
    if not typed.fault and holds_contacts(typed):
        return replace(typed, content="contact")
    if typed.kind == "text" and not typed.fault and typed.levels:
        column = way.apply(typed) if (way := _conversion(typed)) else typed
    if codes and (found := MissingCodes.fit(column)):
        column = found.apply(column)
    content = content_of(column)
    return column if content == column.content else replace(column, content=content)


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
    """The same for labels or groups, given as their different values and in their own type."""
    column, way = inferred(typed), None
    if isinstance(column.conversion, Classes):
        way = column.conversion
    elif isinstance(column.conversion, MissingCodes):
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
        steps = column.conversions
        if isinstance(column.conversion, CODINGS):
            return cls(column.content, steps[:-1], steps[-1], scaling)
        return cls(column.content, steps, None, scaling)

    def read(self, typed: Column) -> Column:
        """A conversion of text is passed over where the cells come as numbers or dates already."""
        column = typed
        for way in self.conversions:
            if column.has_levels != isinstance(way, MissingCodes):
                column = way.apply(column)
        return replace(column, content=self.content)

    def coded(self, column: Column) -> Column:
        return self.coding.apply(column) if self.coding else column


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
