"""What some facts show about a column, as a record, and the one place where that is worded."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from critickit.data.columns import Column
from critickit.data.facts import Fact
from critickit.data.formatting import (
    DAY,
    as_typed,
    figure,
    isolated,
    percent,
    percents_apart,
    shortened,
    texts_apart,
)

LONGEST_QUOTE = 40
_QUANTILES = {0: "lowest", 0.01: "1st percentile", 0.5: "median", 1: "highest"}
_SPANS = {0.25: "middle half", 0.05: "middle 90%", 0: "range"}
_PLURALS = {"is": "are", "has": "have", "looks": "look"}


class Kind(Enum):
    """The kinds of statement, as templates whose numbered fields are filled from ``about``."""

    SAME = "is about the same"
    HIGHER = "is {higher}"
    LOWER = "is {lower}"
    WIDER = "is more spread out"
    NARROWER = "is less spread out"
    SHARE = "is {often} {0}"
    SAME_SHARE = "is about as often {0}"
    HOLDS = "is {0}"
    LACKS = "is not {0}"
    VECTORS = "has other vectors"
    WORDS = "is rich in {every}"
    # Only a comparison says these.
    LONGER_TAIL = "has a longer tail of {0} values"
    SHORTER_TAIL = "has a shorter tail of {0} values"
    CONVERTED = "is about {0}"
    ROUNDED = "is rounded to {0}"
    UNROUNDED = "is no longer rounded to {0}"
    CLIPPED = "is clipped at {0}"
    CUT = "is cut at {0}"
    LONGER_TEXTS = "has longer texts"
    SHORTER_TEXTS = "has shorter texts"
    MORE_DISTINCT = "has more distinct values"
    MORE_REPEATS = "has more repeats"
    STRAYS = "has {more} unusable values"
    TIMES = "has times of day"
    NO_TIMES = "has no times of day"
    CONSTANT = "has one value in each set"
    MIX = "has another mix of values"
    RESPELT = "has another spelling of {1}"
    RESHAPED = "has texts of another shape"
    RETYPED = "has another type"
    NEW_CLASSES = "has {0}"
    LOST_CLASSES = "has lost {0}"
    ONLY_FAR = "has {0} only in {1}, as far as {2}"
    ONLY_STRAYS = "has {0} only in {1}, such as {2}"
    ONLY_VALUES = "has values only in {0}"
    SWAPPED = "looks swapped with {0}"

    @property
    def needs_set(self) -> bool:
        """Whether a comparison must add which of its sets is meant."""
        return " only in " not in self.value and self not in (Kind.SWAPPED, Kind.CONSTANT)


class Sides(NamedTuple):
    """What the two sets of a comparison are called."""

    before: str = "before"
    after: str = "after"

    @property
    def now(self) -> str:
        return "now" if self == Sides() else f"in {self.after}"

    @property
    def then(self) -> str:
        return "before" if self == Sides() else f"in {self.before}"

    def versus(self, new: str, old: str) -> str:
        return f"{new}, was {old}" if self == Sides() else f"{new}, against {old} {self.then}"


@dataclass(frozen=True, eq=False)
class Statement:
    """How some rows differ from their reference in one column, and the facts that show it."""

    kind: Kind
    #: Used to name the column and format values, so it may have no rows.
    column: Column
    own: tuple[Fact, ...] = ()
    #: The same statistics of the reference, in the same order, unless there is nothing to match.
    reference: tuple[Fact, ...] = ()
    #: What it names, such as a class, as it is to be written.
    about: tuple[str, ...] = ()
    #: In the reference's standard deviations: of the values, or of being in a class or missing.
    difference: float = 0.0
    #: A value whose rows the facts leave out.
    apart_from: str | None = None
    #: The names of the two sets. Without them the rows are a group, and its reference all rows.
    sides: Sides | None = None

    @property
    def feature(self) -> Hashable:
        return self.column.name

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.own + self.reference

    @property
    def text(self) -> str:
        """The phrase that follows the column's name, such as "higher: median 4, against 0"."""
        if self.kind is Kind.WORDS and self.own:
            shares = map(self._pair, self.own, self.reference)
            return f"rich in {', '.join(map('{} ({})'.format, self.about, shares))}"
        what, figures = self._what(), self._figures()
        if not figures:
            return what
        inline = any(fact.statistic.startswith("share") for fact in self.own)
        return f"{what} ({figures})" if inline else f"{what}: {figures}"

    @property
    def brief(self) -> str:
        """A few words, for where the text does not fit. A figure with no name is a median."""
        if self.kind is Kind.WORDS:
            return ", ".join(self.about)
        if self.kind not in (Kind.HIGHER, Kind.LOWER):
            return self._what()
        own, way = self.own[0], direction(self.column, self.kind is Kind.HIGHER)[1]
        value = self._written(own, self.reference[0])[0]
        return f"{way} ({self._name(own).removeprefix('median ')}{value})"

    def predicate(self, *, plural: bool = False, dated: bool = False) -> str:
        """The predicate of a sentence, such as "is higher now (median 4, was 0)"."""
        verb = self.kind.value.partition(" ")[0]
        when = self.sides.now if self.sides and dated and self.kind.needs_set else ""
        figures = self._figures()
        parts = [_PLURALS[verb] if plural else verb, self._what(when), figures and f"({figures})"]
        return " ".join(filter(None, parts))

    def _what(self, when: str = "") -> str:
        own, other = (each[0].value if each else 0 for each in (self.own, self.reference))
        what = self.kind.value.partition(" ")[2].format(
            *self.about,
            every=", ".join(self.about),
            lower=direction(self.column, up=False)[0],
            higher=direction(self.column, up=True)[0],
            more="more" if own > other else "fewer",
            often=self._often(own, other),
        )
        if self.own and self.own[0].aspect == "time of day" and self.kind is not Kind.SHARE:
            what += " in the day"
        what = f"{what} {when}" if when else what
        if self.apart_from is None:
            return what
        rows = "zeros" if self.apart_from == "0" else f"rows with {self.apart_from}"
        return f"{what}, apart from the {rows}"

    def _often(self, own: float, other: float) -> str:
        if own < other:
            return "never" if own < 1e-12 else "less often"
        if own > 1 - 1e-12:
            return "always"
        # Of two sets, "mostly" would suggest that it had not been so.
        return "mostly" if own > 0.5 and not (self.sides and other > 0.5) else "more often"

    def _figures(self) -> str:
        own, reference = self.own, self.reference
        if self.kind in (Kind.CONSTANT, Kind.RESHAPED, Kind.RETYPED):
            return self._versus(*self.about)
        if self.kind in (Kind.NEW_CLASSES, Kind.LOST_CLASSES) and self.sides:
            whose = f" {self.sides.then}" * (self.kind is Kind.LOST_CLASSES)
            return f"{self.about[1]}, in {percent(own[1].value)} of the rows{whose}"
        if self.kind is Kind.VECTORS:
            return f"their mean lies {own[0].value:.2f} deviations away"
        if not reference:
            return ""
        if self.kind in (Kind.WIDER, Kind.NARROWER):
            lows, highs = map(self._written, own, reference)
            ends = map(" to ".join, zip(lows, highs, strict=True))
            return f"{_SPANS[own[0].argument]} {self._versus(*ends)}"
        if self.kind in (Kind.MORE_DISTINCT, Kind.MORE_REPEATS):
            return self._versus(
                *(f"{a.value:,.0f} distinct in {b.value:,.0f}" for a, b in (own, reference))
            )
        return "; ".join(map(self._pair, own, reference))

    def _pair(self, own: Fact, reference: Fact) -> str:
        return self._name(own) + self._versus(*self._written(own, reference))

    def _versus(self, own: str, reference: str) -> str:
        return self.sides.versus(own, reference) if self.sides else f"{own}, against {reference}"

    def _name(self, fact: Fact) -> str:
        """The words before a fact's value, such as "median ". A plain share needs none."""
        if self.kind in (Kind.STRAYS, Kind.CLIPPED, Kind.RESPELT):
            return f"{self.about[0]} in "
        if fact.statistic in ("share above", "share at most"):
            return (
                f"{fact.statistic.removeprefix('share ')} {quoted(self.column, fact.argument)} in "
            )
        length = " length" * (fact.aspect == "length")
        if fact.statistic == "quantile":
            name = _QUANTILES.get(fact.argument, f"{figure(100 * fact.argument)}th percentile")
            return f"{name}{length} "
        return f"mean{length} " if fact.statistic == "mean" else ""

    def _written(self, *facts: Fact) -> list[str]:
        if self.kind is Kind.SAME_SHARE:
            return [percent(fact.value) for fact in facts]
        return written(self.column, *facts)


def direction(column: Column, up: bool) -> tuple[str, str]:
    """The words for a higher or a lower value of this column, in full and in brief."""
    if column.kind in ("date", "time"):
        return ("later", "late") if up else ("earlier", "early")
    if column.kind == "duration":
        return ("longer", "long") if up else ("shorter", "short")
    return ("higher", "high") if up else ("lower", "low")


def written(column: Column, *facts: Fact) -> list[str]:
    """The values of one statistic, as exact as it takes to tell them apart, and no more."""
    values, statistic = [fact.value for fact in facts], facts[0].statistic
    if statistic.startswith("share"):
        return percents_apart(values)
    if statistic not in ("mean", "quantile"):
        return [f"{value:,.0f}" if value.is_integer() else figure(value, 2) for value in values]
    if column.levels:
        return [quoted(column, value) for value in values]
    apart = max(values) - min(values)
    if column.kind == "date" and apart > 2 * DAY:
        return [text.partition(" ")[0] for text in column.texts(values)]
    if column.kind in ("duration", "time") and apart > 10:
        return [column.text(round(value)) for value in values]
    if column.kind == "duration":
        return [column.text(float(text)) for text in texts_apart(values)]
    if column.kind in ("date", "time"):
        return column.texts(values)
    return [f"−{text[1:]}" if text[0] == "-" else text for text in texts_apart(values)]


def exact_text(column: Column, value: float) -> str:
    """One value. A number that was typed keeps all its digits, and a computed one is rounded."""
    return (column.kind == "number" and as_typed(value)) or column.text(value)


def quoted(column: Column, value: float, *, always: bool = False) -> str:
    """One value, to put in a sentence. Quotes show the spaces and hidden marks of a text."""
    text = exact_text(column, value)
    if not column.levels:
        return text
    text = shortened(text, LONGEST_QUOTE)
    plain = text and text == " ".join(text.split()) and text.isprintable()
    return isolated(text if plain and not always else repr(text))


def statement(
    kind: Kind, column: Column, pairs: Sequence[Sequence[Fact]], *about: str
) -> Statement:
    """Build a statement from pairs of facts: one about the rows, and one about their reference."""
    own, reference = (tuple(pair[side] for pair in pairs) for side in (0, 1))
    return Statement(kind, column, own, reference, about)
