"""What becomes of each column: used as it is, read another way, or left out."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Floats, Ints
from critickit.data import conversions, texts, untidy
from critickit.data.columns import MOST_LEVELS, Column, Conversion
from critickit.data.series import ID_NAME, POSTCODE_NAME
from critickit.data.tables import Table
from critickit.report import Report

#: Numeric labels with more different values than this, or than a third of the rows, are a quantity.
MOST_LABEL_CLASSES = 1000
#: Rows of more numbers than this, without names, are taken for images or embeddings.
WIDEST_TABLE = 50
#: Texts of fewer words that each begin with a capital are names, which tell nothing of a topic.
LONGEST_NAME = 6
_ALL_MISSING = "data holds only missing values."
_KEEP = "Name it in features= to keep it."
#: What R, pandas, Arrow and SQL call the row numbers that they write out.
_ROW_NAME = re.compile(
    r"(?i)row[\W_]?(names?|numbers?|num|no|nr|id)|\.\.\.1|level_0|unnamed: 0\.\d|__index_level_0__"
)
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(uu|gu)?id([\W_]|$))|[a-z]I[Dd]$")


@dataclass(frozen=True)
class Policy:
    """Where the methods differ on purpose in how they take a table."""

    missing: str = "keep"
    scale: str | None = "auto"
    #: Whether ordered classes count as their ranks.
    ordinal: bool = False
    #: Text that is not a few classes is left out, read as what it is, or taken as it stands.
    text: Literal["drop", "keep", "classes"] = "drop"
    #: None suits a method that counts classes, and so needs no one-hot columns.
    most_levels: int | None = MOST_LEVELS
    #: Whether a time of day is a number. It always is with ``text="keep"``.
    times: bool = False
    #: Whether row numbers stay a feature, with a warning.
    keeps_row_numbers: bool = False
    #: Whether labels are classes that every row needs.
    labels_needed: bool = False
    #: Whether to warn of outliers and columns that would dominate the distances.
    check_distances: bool = True
    seed: int = 0


class Cause(NamedTuple):
    """Why a column is left out. Columns of one kind of cause share a sentence."""

    kind: str
    what: str
    remedy: str = _KEEP
    verb: str = "hold"
    #: Whether no method could use it, which is worth a warning under any policy.
    fault: bool = False


_EMPTY = Cause("empty", "no values", "")


def usable(table: Table, policy: Policy, report: Report) -> list[Column]:
    """The features that a method can use, with every row. Raises what reading has to say."""
    for column in table.columns if table.hand_picked else ():
        column.refuse_fault()
    columns = [_interpreted(column, policy) for column in table.columns]
    if policy.text == "keep":
        columns = _with_text(columns, table, policy, report)
    causes = {each: cause for each in columns if (cause := _cause(each, table, policy))}
    numbering = [each for each, cause in causes.items() if cause.kind == "row numbers"]
    counters = [each for each in numbering if each.kind == "number"]
    if not (policy.keeps_row_numbers or len(causes) == len(columns)):
        counters = []
    causes = {column: cause for column, cause in causes.items() if column not in counters}
    if len(causes) == len(columns):
        raise _nothing_usable(table, causes)

    kept = [column for column in columns if column not in causes]
    untidy.check(table, kept, policy.missing, report)
    _leave_out({column.name: cause for column, cause in causes.items()}, policy, report)
    if names := [column.name for column in counters]:
        fate = "yet counts as a feature: drop it"
        if len(counters) == len(kept):
            fate = "and is the only usable column, so the result means little"
        report.warn("counter", f"Column {listed(names)} only numbers the rows, {fate}.", (), names)
    return kept


def usable_roles(table: Table, missing: str, report: Report) -> dict[str, list[Column]]:
    """As ``usable`` for a table that is all roles. An embedding becomes its coordinates."""
    roles: dict[str, list[Column]] = {}
    empty: dict[Hashable, Cause] = {}
    for role, columns in table.roles.items():
        for column in columns:
            column.refuse_fault()
        lacking = {each.name: _EMPTY for each in columns if each.missing.all()}
        if len(lacking) == len(columns):
            raise ValueError(f"{role} holds only missing values.")
        roles[role] = [
            part for each in columns if each.name not in lacking for part in each.coordinates()
        ]
        empty |= lacking
    untidy.check(table, [], missing, report)
    _leave_out(empty, Policy(), report)
    return roles


def usable_in_array(table: Table, gaps: Ints, report: Report) -> list[int]:
    """As ``usable`` for an array whose features have so many gaps. Gives their numbers."""
    if (empty := gaps == len(table)).all():
        raise ValueError(_ALL_MISSING)
    _leave_out(dict.fromkeys(compress(table.names, empty), _EMPTY), Policy(), report)
    return np.flatnonzero(~empty).tolist()


def has_id_name(name: Hashable, *, or_postcode: bool = False) -> bool:
    """Whether a column's name says that its numbers name things, as "brewery_id" does."""
    return bool(ID_NAME.search(str(name)) or (or_postcode and POSTCODE_NAME.search(str(name))))


def is_row_id(column: Column, *, shared: bool = False) -> bool:
    """Whether it holds distinct whole numbers or codes, and is named like an ID or row numbers.

    With ``shared``, so is a key that several rows have, such as an order's.
    """
    name = str(column.name)
    is_key = shared and _KEY_NAME.search(name)
    if name and not (is_key or has_id_name(name) or _ROW_NAME.fullmatch(name)):
        return False
    present = column.values[~column.missing]
    whole = column.has_levels or (column.kind == "number" and not (present % 1).any())
    fewest = min(MOST_LEVELS + 1, len(present)) if is_key else len(present)
    return whole and len(np.unique(present)) >= fewest


def has_own_labels(column: Column) -> bool:
    """Whether most rows have a class to themselves, as with names or free text."""
    most = max(np.count_nonzero(~column.missing) / 2, 2)
    return column.has_levels and len(column.levels) > most


def is_prose(column: Column) -> bool:
    """Whether its texts are phrases or sentences, and neither codes nor names."""
    words = [texts.WORD.findall(text) for text in texts.examples_of(column.levels)]
    every = [word for each in words for word in each]
    if not words or (length := len(every) / len(words)) < conversions.FEWEST_WORDS:
        return False
    capitals = np.mean([word[0].isupper() for word in every])
    return length >= LONGEST_NAME or bool(capitals < texts.NEARLY_ALL)


def label_quantity(labels: Column) -> Column | None:
    """The labels as numbers, if they are a quantity such as a price, and too many to be classes."""
    most = min(np.count_nonzero(~labels.missing) / 3, MOST_LABEL_CLASSES)
    if len(labels.levels) <= max(most, 2) or not texts.mostly_numbers(labels.levels):
        return None
    return conversions.Numbers().apply(labels)


def weights_of(table: Table) -> Floats | None:
    """How many times each row counts."""
    if (column := table.role("weights")) is None:
        return None
    if column.kind not in ("number", "boolean"):
        example = column.text(column.values[0])
        raise ValueError(f"weights must be numbers, not {column.kind} values like {example!r}.")
    strays = ~column.strays.missing if column.strays else np.zeros(0, bool)
    faults = {
        "infinite, or no numbers,": (strays, "Correct them."),
        "missing": (column.missing, "Fill them in; a row of weight 0 does not count."),
        "negative": (column.values < 0, "A weight says how many times its row counts."),
    }
    for fault, (rows, remedy) in faults.items():
        if rows.any():
            raise ValueError(
                f"weights are {fault} in {counted(int(rows.sum()), 'row')}, first at position "
                f"{rows.argmax()}. {remedy}"
            )
    if not column.values.any():
        raise ValueError("weights are all zero, so no row counts. Give some a positive weight.")
    return column.values


def _interpreted(column: Column, policy: Policy) -> Column:
    if (policy.times or policy.text == "keep") and _holds_times(column):
        return conversions.Times().apply(column)
    return column.ranked() if policy.ordinal else column


def _holds_times(column: Column) -> bool:
    return column.kind == "text" and all(isinstance(each, dt.time) for each in column.levels)


def _with_text(columns: list[Column], table: Table, policy: Policy, report: Report) -> list[Column]:
    """Each column of text as what it is. Free text stays out if an embedding stands for it."""
    open_to_it = [
        each
        for each in columns
        if each.has_levels
        and not (each.fault or each.conversion or each.missing.all())
        and (table.hand_picked or not is_row_id(each, shared=True))
    ]
    ways = {each: _conversion(each, policy, report) for each in open_to_it}
    misread = _misreading(table)  # a file's unsplit lines are no prose
    if misread or (not table.hand_picked and any(each.kind == "embedding" for each in columns)):
        ways = {each: way for each, way in ways.items() if not isinstance(way, conversions.Words)}
    result = [way.apply(each) if (way := ways.get(each)) else each for each in columns]
    # Even names and titles are better than nothing.
    if not misread and all(_cause(each, table, policy) for each in result):
        words = conversions.Words(conversions.DIMENSIONS, policy.seed)
        result = [words.apply(each) if each in open_to_it else each for each in columns]
    meanings = defaultdict(list)
    for column in result:
        if column.conversion and not _cause(column, table, policy):
            meanings[column.conversion.meaning].append(column.name)
    for meaning, names in meanings.items():
        report.note(f"Read {listed(names)} as {meaning}.")
    return result


def _conversion(column: Column, policy: Policy, report: Report) -> Conversion | None:
    many = len(column.levels) > (policy.most_levels or len(column.levels))
    if column.kind == "category" and not many:  # classes, because the user says so
        return None
    if dates := conversions.Dates.of(column):
        if len(dates) > 1:
            report.warn(
                "date order",
                f"The days and months of {column.name!r} could be swapped. They were read as "
                f"{dates[0].format!r}: if that is wrong, convert the column with "
                f"pandas.to_datetime and format={dates[1].format!r}.",
                columns=[column.name],
            )
        return dates[0]
    examples = texts.examples_of(column.levels)
    if texts.nearly_all(texts.CLOCK, examples):
        return conversions.Times()
    if texts.disguise(column.levels) and (quantities := conversions.Quantities.of(examples)):
        return quantities
    if (many or has_own_labels(column)) and is_prose(column):
        return conversions.Words(conversions.DIMENSIONS, policy.seed)
    if many and not has_own_labels(column):
        return conversions.Pooled.of(column, MOST_LEVELS)
    return None


def _cause(column: Column, table: Table, policy: Policy) -> Cause | None:
    if column.fault:
        return Cause(column.fault[0], *column.fault, fault=True)
    if column.missing.all():
        return _EMPTY
    if table.hand_picked:
        return None
    if isinstance(column.conversion, conversions.Words) and not np.nansum(np.abs(column.values)):
        return Cause("no words", "texts that have no word in common", "")
    varied = _too_varied(column, policy)
    if (varied or column.kind == "number") and is_row_id(column, shared=policy.text == "keep"):
        if _ROW_NAME.fullmatch(str(column.name)):
            return Cause("row numbers", "the rows' numbers or names")
        return Cause("id", "like an ID", verb="look")
    if policy.text == "classes" or not varied:
        return None
    if hidden := texts.disguise(column.levels):
        return Cause(hidden[0], f"{hidden[0]} ({hidden[1]!r})", hidden[2])
    if _holds_times(column):
        return Cause("times", "times of day", "Turn them into numbers, such as hours.")
    if not has_own_labels(column):
        return Cause("many classes", f"over {policy.most_levels} classes")
    if is_prose(column):
        return Cause("free text", "free text")
    return Cause("names", "a different value in most rows, like names or codes")


def _too_varied(column: Column, policy: Policy) -> bool:
    if not column.has_levels:
        return False
    # Within the limit, a column of the category type holds classes because the user says so.
    declared = column.kind == "category" and policy.most_levels is not None
    many = len(column.levels) > (policy.most_levels or len(column.levels))
    return many or (has_own_labels(column) and not declared)


def _leave_out(causes: dict[Hashable, Cause], policy: Policy, report: Report) -> None:
    """One sentence for each kind of cause. It is only a note where nothing was lost."""
    by_kind: dict[str, list[Hashable]] = defaultdict(list)
    for name, cause in causes.items():
        by_kind[cause.kind].append(name)
    for kind, names in by_kind.items():
        cause = causes[names[0]]
        remedy = cause.remedy
        if kind == "empty":
            text = f"Left out {counted(len(names), 'column')} with no values: {listed(names)}."
        elif len(names) == 1:
            text = f"Left out column {names[0]!r}: it {cause.verb}s {cause.what}."
        else:
            text = f"Left out columns {listed(names)}: they {cause.verb} {cause.what}."
            remedy = "Name them in features= to keep them." if remedy == _KEEP else remedy
        if kind == "row numbers" or (policy.text == "keep" and not cause.fault):
            report.note(text)
        else:
            report.warn("left out", f"{text} {remedy}".strip(), columns=names)


def _misreading(table: Table) -> str | None:
    return next((doubt.text for doubt in table.report.doubts if doubt.kind == "misread"), None)


def _nothing_usable(table: Table, causes: dict[Column, Cause]) -> ValueError:
    if misread := _misreading(table):
        return ValueError(misread)
    telling = {column: cause for column, cause in causes.items() if cause.kind != "empty"}
    if not telling:
        strays = untidy.stray_doubt(list(causes))
        return ValueError(_ALL_MISSING + (f" {strays.text}" if strays else ""))
    column, cause = next(iter(telling.items()))
    advice = " Selection reads text with text='keep'." if cause.kind == "free text" else ""
    return ValueError(
        f"data has no usable column. As for {column.name!r}, it {cause.verb}s {cause.what}. "
        f"{cause.remedy}{advice}".strip()
    )
