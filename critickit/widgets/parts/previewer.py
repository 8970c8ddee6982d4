"""From a row to what the browser shows of it: an image, a table, text or a sparkline."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from PIL import Image
from scipy import sparse

from critickit import plugins
from critickit.core.arrays import Floats
from critickit.core.blocks import row_width, seeded_rows
from critickit.core.kernels import name_of
from critickit.data import previews
from critickit.data.columns import Column
from critickit.data.contents import is_prose
from critickit.data.features import Features
from critickit.data.formatting import shortened
from critickit.data.frames import find_columns, is_table
from critickit.data.keywords import Keywords, prose_column, some_rows
from critickit.data.previews import is_absent
from critickit.data.reading import as_table
from critickit.data.series import factorised
from critickit.data.tables import Table
from critickit.data.words import Words
from critickit.widgets.parts.pictures import from_difference, from_pixels, picture
from critickit.widgets.parts.protocol import Preview
from critickit.widgets.parts.records import Norms
from critickit.widgets.requests import in_words

MOST_SAMPLED_ROWS = 1000
MOST_SAMPLED_VALUES = 2**21
#: With more columns than this beside a text that was read by its words, a card shows them all.
MOST_BESIDE_TEXT = 3


@dataclass(frozen=True)
class Size:
    """How much of a sample is shown."""

    pixels: int
    letters: int
    entries: int
    points: int


SMALL = Size(pixels=128, letters=600, entries=5, points=200)
LARGE = Size(pixels=1280, letters=50_000, entries=300, points=2000)


class Previewer:
    """Makes each row's preview. ``preview`` and ``items`` are the widget's options."""

    def __init__(self, features: Features, preview: Any, items: Any) -> None:
        self._features = features
        #: The items as the user gave them, which may be a column's name.
        self.items = items
        named = isinstance(items, str) and features.source.has_records
        if named:
            whole = features.source.unwalled()
            find_columns(whole.all_names, items, "items")
            items = whole.cells(items)
        #: The items as a sequence that a position indexes.
        self.entries = self._items = _positional(items, len(features.index.given))
        plain = items is None and isinstance(preview, str) and preview in ("auto", "text", "image")
        #: The column that is shown in place of the features, if one is.
        self.column = _embedded_column(features) if plain else self.items if named else None
        if plain and self.column is not None:
            self._items = features.source.cells(self.column)
        most = np.clip(MOST_SAMPLED_VALUES // row_width(features.values), 50, MOST_SAMPLED_ROWS)
        self._some_rows = seeded_rows(len(features.index), int(most), seed=0)

        if isinstance(preview, str):
            self.name = self._guess() if preview == "auto" else preview
            self.plugin = plugins.get("preview", self.name)
        elif callable(preview):
            self.name, self.plugin = name_of(preview), preview
        else:
            raise TypeError(f"preview must be a name or a function, not {preview!r}.")

    @property
    def features_speak(self) -> bool:
        """Whether features' names tell a reader anything, as pixels' and coordinates' do not."""
        layout = self._features.layout
        named = bool(layout.names) and isinstance(layout.names[0], str)
        return named or (bool(layout.names) and self.entries is None and self.name != "image")

    @cached_property
    def words(self) -> Keywords | None:
        """The items' keywords, if the items are prose and the features tell a reader nothing."""
        if self.features_speak or not isinstance(self.entries, list | tuple | np.ndarray):
            return None
        texts = [each if isinstance(each, str) else None for each in self.entries]
        column = factorised(pd.Series(texts, dtype=object), "text")
        return Keywords(self._features, "text", column) if is_prose(column) else None

    @property
    def columns(self) -> Sequence[Hashable]:
        """The table's columns whose values a preview may show."""
        if self._items is not None:
            return [] if self.column is None else [self.column]
        return (
            self._features.layout.names if self._features_only else self._features.source.all_names
        )

    @property
    def _features_only(self) -> bool:
        """Whether a preview gets only the features: other columns may be private, or labels."""
        return self.plugin in (previews.table, previews.image, previews.series)

    @property
    def lists_features(self) -> bool:
        return self.plugin is previews.table and self._items is None

    def difference(self, row: int, other: int) -> Preview | None:
        """Where the features are pixels, a picture of how two rows differ."""
        if self.plugin is not previews.image or self._items is not None:
            return None
        if self.show(row)["kind"] != "image":
            return None
        own, theirs = (previews.image(self._item(each)) for each in (row, other))
        return picture(from_difference(own - theirs), SMALL.pixels)

    def show(self, row: int, size: Size = SMALL) -> Preview:
        try:
            if is_absent(item := self._item(row)):
                return {"kind": "absent", "text": "no item"}
            if self.plugin is previews.image:
                return self._drawable(previews.image(item, size.pixels), size)
            return self._drawable(self.plugin(item), size)
        except Exception as error:  # one missing file must not blank the gallery
            return {"kind": "error", "text": f"Preview {self.name!r} failed: {in_words(error)}"}

    @cached_property
    def _norms(self) -> Norms:
        rows, weights = self._some_rows, self._features.weights
        if weights is not None:
            chances = weights / weights.sum()
            rows = np.sort(np.random.default_rng(0).choice(len(weights), len(rows), p=chances))
        return Norms.among(self._features, rows)

    @cached_property
    def _sample(self) -> Floats | None:
        """Some rows as they were given, if the previews are of a dense array's rows."""
        features = self._features
        own_rows = self._items is None and not features.source.has_records and features.gram is None
        if not own_rows or sparse.issparse(features.values):
            return None
        sample = features.unscaled(self._some_rows)
        return np.where(np.isnan(sample), np.nanmean(sample), sample)

    @cached_property
    def _limits(self) -> tuple[float, float] | None:
        sample = self._sample
        return None if sample is None else (float(sample.min()), float(sample.max()))

    def _guess(self) -> str:
        if self._items is not None:
            items = map(self._item, range(len(self._features.index)))
            present = (item for item in items if not is_absent(item))
            return previews.guess_for_item(next(present, ""))
        if self._sample is None:
            return "table"
        return previews.guess_for_rows(self._sample, self._features.layout.shape)

    def _item(self, row: int) -> Any:
        features, position = self._features, int(self._features.index.positions[row])
        if isinstance(self._items, Table):
            return self._items.record(position)
        if self._items is not None:
            return self._items[position]
        if features.source.has_records:
            record = features.source.record(position)
            return {name: record[name] for name in self.columns}
        if features.gram is not None:
            return {}
        if self.plugin is previews.table:
            return _array_record(features, row)
        return _array_row(features, row)

    def _drawable(self, shown: Any, size: Size) -> Preview:
        if isinstance(shown, str):
            return {"kind": "text", "text": shortened(shown, size.letters)}
        if isinstance(shown, Mapping):
            return self._norms.table(shown, size.entries, size.letters)
        if isinstance(shown, Image.Image):
            return picture(shown, size.pixels)
        values = np.asarray(shown)
        if values.ndim == 0 or values.dtype.kind not in "biuf":
            raise TypeError("A preview returns text, a mapping, an array of numbers or an image.")
        if values.ndim > 1:
            return picture(from_pixels(values, self._limits), size.pixels)
        if len(values) > size.points:  # min-max decimation, so that no spike is lost
            parts = np.array_split(values, size.points // 2)
            values = np.concatenate(
                [part[sorted([part.argmin(), part.argmax()])] for part in parts]
            )
        limits = self._limits if self.plugin is previews.series else None
        return {"kind": "series", "values": values.astype(float).tolist(), "limits": limits}


def _positional(items: Any, count: int) -> Any:
    """Check ``items=``, and convert it to something that a position indexes."""
    if items is None:
        return None
    if isinstance(items, str) or not hasattr(items, "__len__"):
        raise TypeError(
            "items must be a list with one entry a row, or the name of a table's column, "
            f"not {type(items).__name__}."
        )
    if is_table(items):
        table = as_table(items, "items")
        items = table if len(table.all_names) > 1 else table.cells(table.all_names[0])
    if len(items) != count:
        raise ValueError(f"items has {len(items):,} entries, and the data has {count:,} rows.")
    return np.asarray(items) if isinstance(items, xr.DataArray) else items


def _embedded_column(features: Features) -> Hashable | None:
    """Beside an embedding, the column that it was likely made from: image paths, or prose."""
    if not features.embeddings:
        return None
    columns = features.layout.columns or ()
    worded = [each for each in columns if isinstance(each.conversion, Words)]
    if len(worded) == len(features.embeddings) and len(columns) - len(worded) > MOST_BESIDE_TEXT:
        return None
    some = some_rows(features)
    paths = (each.name for each in some.read(some.all_names) if _holds_pictures(each))
    return next(paths, prose_column(features))


def _holds_pictures(column: Column) -> bool:
    first = next(iter(column.levels), None)
    return isinstance(first, str | os.PathLike) and previews.guess_for_item(first) == "image"


def _array_record(features: Features, row: int) -> dict[Hashable, Any]:
    """An array's row by column name, less the zeros if it is sparse."""
    values = features.unscaled([row])[0]
    shown = np.flatnonzero((values != 0) | (not sparse.issparse(features.values))).tolist()
    return {features.layout.names[column]: values[column] for column in shown}


def _array_row(features: Features, row: int) -> Any:
    """An array's row in the shape that it was given in."""
    layout, values = features.layout, features.unscaled([row])[0]
    if layout.places is None:
        return values.reshape(layout.shape or -1)
    if len(layout.shape) < 2:
        return values
    image = np.full(layout.shape, np.nan)  # masked pixels were left out
    image.flat[list(layout.places)] = values
    return image
