"""Formats 1 to 3, turned into format 4. No other module knows of them, and this one is frozen.

Those releases read a table otherwise: they kept every spelling and every code for a gap, and their
fingerprint was of the encoded matrix. Here that reading becomes a schema, once the data is seen to
give that fingerprint under it.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from critickit.arguments import joined
from critickit.core.arrays import Bools, Floats
from critickit.data.classes import Classes, Pooled, Ranks
from critickit.data.columns import Column, Conversion
from critickit.data.dates import Dates, Times
from critickit.data.fingerprints import checksum, fingerprint
from critickit.data.frames import as_narwhals
from critickit.data.layouts import to_matrix
from critickit.data.missing_codes import MissingCodes
from critickit.data.quantities import Numbers, Quantities, split_quantity
from critickit.data.records import Record, field_record
from critickit.data.schema import Field
from critickit.data.tables import Table
from critickit.data.words import Words
from critickit.report import Doubt, warn
from critickit.selection.saving import dropped_text

#: The prefixes of the notes that ``explore`` added, as opposed to those from reading the data.
_OF_EXPLORE = ("Added ", "Skipped ", "Was interrupted ")
_TICKS = {"ns": 10**9, "us": 10**6}


def with_options_of_format_4(document: Record, table: Table) -> Record:
    """Upgrade the parts of a document that need no values. ``data_record`` upgrades the rest."""
    options, data = dict(document["options"]), dict(document["data"])
    if document["version"] == 1:
        options |= {"weight_column": None, "ordinal": False, "format_1_reading": True}
        data |= {"weights": None}
    if document["version"] <= 2:  # every column of text that it used was classes
        options |= {"text": "drop"}
        data |= {"classes": None, "texts": {}}
    data["format_1_reading"] = options.pop("format_1_reading")
    if data["format_1_reading"] and "data" not in table.all_names:  # its name for an unnamed column
        options["label_column"] = _unnamed(options["label_column"])
        options["features"] = options["features"] and list(map(_unnamed, options["features"]))
    data["labels"] = data["labels"] and {"rows": data["labels"], "names": None, "steps": []}
    notes = [note for note in data["notes"] if note.startswith(_OF_EXPLORE)]
    return document | {"options": options, "data": data, "notes": notes}


def _unnamed(name: str | None) -> str | None:
    return "" if name == "data" else name


def data_record(document: Record, table: Table, data: Any, labels: Any) -> Record | None:
    """Build format 4's ``data`` record, or None if the table is not the one that was saved."""
    old, options = document["data"], document["options"]
    record: Record = old | {"columns": [], "unused": [], "dropped": None}
    classes = table.role("labels")
    if classes and old["labels"]:
        native = _native(data, labels) if table.is_name(labels) else _native(labels, None)
        field = Field(conversions=_nulls(native, classes.typed) if old["format_1_reading"] else ())
        classes = field.read(classes.typed)
        record["labels"] = old["labels"] | {"steps": field_record(field, classes.typed)["steps"]}
    if table.array is not None:  # its fingerprint is still the same
        return record

    typed = table.typed(list(table.names))
    fields = [_field(each, old, options, _native(data, each.name)) for each in typed]
    for variant in (fields, list(map(_without_far_dates, fields, typed))):
        pairs = list(zip(variant, typed, strict=True))
        columns = [field.coded(field.read(each)) for field, each in pairs]
        kept = _kept(columns, classes if options["class_local"] else None, options["missing"])
        if kept.any() and old["values"] in _fingerprints(columns, table, kept):
            records = [
                {"name": str(each.name), "digest": None, **field_record(field, each)}
                for field, each in pairs
            ]
            same_rows = old["positions"] == fingerprint(np.flatnonzero(kept)[None])
            changes = {"columns": records, "values": None, "dropped": dropped_text(kept)}
            return record | changes if same_rows else None
    return None


def warn_of_renamed_classes(document: Record, labels: Column | None, name: str) -> None:
    """Warn if the labels' classes have been renamed. Format 3 holds the first 1,000 names."""
    saved = document["data"].get("classes") or ()
    now = (labels.text(code) for code in range(len(labels.levels))) if labels else ()
    pairs = zip(saved, now, strict=False)
    if changes := [f"{old!r} is now {new!r}" for old, new in pairs if old != new]:
        text = (
            f"The labels' classes have other names than when {name} was saved: "
            f"{joined(changes, 4)}. If they were not renamed on purpose, check the labels."
        )
        warn(Doubt("renamed classes", text))


def _field(typed: Column, old: Record, options: Record, native: Any) -> Field:
    conversions = _nulls(native, typed) if old["format_1_reading"] else ()
    text = old["texts"].get(str(typed.name), {"as": "classes"})
    coding: Conversion | None = None
    match text["as"]:
        case "numbers":
            conversions = (Numbers(),)
        case "quantities":
            conversions = _quantities(Quantities(text["unit"], text["decimal"]), typed)
        case "dates":
            conversions = (Dates((text["format"],)),)
        case "times":
            conversions = (Times(),)
        case "pooled":
            present = set(map(str, typed.levels))
            coding = Pooled([each for each in text["classes"] if each in present])
        case "words":
            coding = Words.fit(typed, text["seed"], text["dimensions"], "letters")
        case "classes":
            coding = Ranks.fit(typed) if options["ordinal"] else None
        case other:
            raise ValueError(f"a column cannot be read as {other!r}.")
    return Field("values", conversions, coding)


def _quantities(way: Quantities, typed: Column) -> tuple[Conversion, ...]:
    """Parse quantities as formats 1 to 3 did: "$(2.50)", "1’200" and "$1.2M" were missing."""
    unread = tuple(
        level
        for level, text in zip(typed.levels, typed.level_texts, strict=True)
        if (parts := split_quantity(text))
        and np.isfinite(way.number(text))
        and ("’" in text or "(" in text[1:] or not way.has_unit(parts[1]))
    )
    return (Classes(gaps=unread), way) if unread else (way,)


def _native(given: Any, name: Hashable | None) -> Any:
    """A column of polars or Arrow as narwhals sees it, or else None."""
    table = as_narwhals(given)
    if isinstance(table, nw.DataFrame):
        return table.get_column(table.columns[0] if name is None else str(name))
    return table if isinstance(table, nw.Series) else None


def _nulls(native: Any, typed: Column) -> tuple[Conversion, ...]:
    """Reproduce format 1's reading of a null in an Arrow dictionary as one of the classes."""
    if native is None or native.dtype != nw.Categorical or not typed.missing.any():
        return ()
    taken = native.to_numpy()[typed.missing.argmax()]
    return (Classes(((taken, None),)),) if taken in typed.levels else ()


def _without_far_dates(field: Field, typed: Column) -> Field:
    """Treat dates beyond the range of nanoseconds as missing, as pandas 2 did in parsing text."""
    if not any(isinstance(way, Dates) for way in field.conversions):
        return field
    seconds = field.read(typed).values
    far = np.unique(seconds[np.abs(seconds) >= 2**63 / 1e9]).tolist()
    return replace(field, conversions=(*field.conversions, MissingCodes(tuple(far))))


def _kept(columns: list[Column], labels: Column | None, missing: str) -> Bools:
    kept = np.ones(len(columns[0].values), bool)
    for column in (*([] if missing == "keep" else columns), *filter(None, [labels])):
        kept &= ~column.missing
    return kept


def _fingerprints(columns: list[Column], table: Table, kept: Bools) -> Iterator[str]:
    """Yield the table's fingerprint under each way that pandas has rounded fractional seconds."""
    exact = list(map(_checksums, columns))
    yield fingerprint(to_matrix([each.take(kept) for each in exact]))
    times = [c for c in exact if c.kind in ("date", "duration") and np.nansum(c.values % 1)]
    for rounding in ("ns", "us", "pandas") if times else ():
        rounded = {each: _rounded(each, table, rounding) for each in times}
        yield fingerprint(to_matrix([rounded.get(each, each).take(kept) for each in exact]))


def _checksums(column: Column) -> Column:
    """Replace each free text by its checksum, as the old fingerprints did."""
    if not isinstance(column.conversion, Words):
        return column
    sums = np.array(list(map(checksum, column.typed.levels)), np.float64)
    return Column(column.name, "number", column.typed.mapped(sums))


def _rounded(column: Column, table: Table, rounding: Any) -> Column:
    """Recompute times in seconds: from nanoseconds (pandas 2), microseconds (3.0) or as Arrow."""
    assert table.frame is not None
    times: Any = table.frame[column.name]
    if column.conversions and isinstance(way := column.conversions[0], Dates):
        texts = np.array([*column.typed.level_texts, None], object)[column.typed.codes]
        times = pd.Series(pd.to_datetime(texts, format=way.formats[0], errors="coerce", utc=True))
    with suppress(ValueError):  # not every time fits every unit
        seconds = _seconds(times, column.kind, rounding)
        return replace(column, values=np.where(column.missing, np.nan, seconds))
    return column


def _seconds(times: Any, kind: str, rounding: Any) -> Floats:
    cells = times if rounding == "pandas" else times.to_numpy(object)
    parsed: Any = pd.to_datetime(cells, utc=True) if kind == "date" else pd.to_timedelta(cells)
    if rounding != "pandas":
        return np.asarray(parsed.as_unit(rounding).asi8 / _TICKS[rounding])
    spans = parsed - pd.Timestamp(0, unit="s", tz="UTC") if kind == "date" else parsed
    return np.asarray(spans.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
