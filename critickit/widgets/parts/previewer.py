"""From a row to what the browser shows of it: an image, a table, text or a sparkline."""

import base64
import io
import math
import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from PIL import Image, ImageColor, ImageOps
from scipy import sparse

from critickit import plugins
from critickit.charts.theme import PALETTES
from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import row_width, seeded_rows, take
from critickit.core.kernels import name_of
from critickit.data import previews
from critickit.data.columns import Column
from critickit.data.contents import is_prose
from critickit.data.features import Features
from critickit.data.formatting import as_typed, column_title, number_text, value_text
from critickit.data.frames import find_columns, is_table
from critickit.data.keywords import Keywords, prose_column, some_rows
from critickit.data.matrices import moments
from critickit.data.previews import is_absent
from critickit.data.reading import as_table
from critickit.data.series import factorised
from critickit.data.statements import exact_text
from critickit.data.tables import Table
from critickit.data.words import Words
from critickit.widgets.parts.protocol import Entry, ImagePreview, Preview, TablePreview, Unusual
from critickit.widgets.requests import in_words

MOST_SAMPLED_ROWS = 1000
MOST_SAMPLED_VALUES = 2**21
MOST_WHOLE_ENTRIES = 8
LARGEST_PIXELATED = 48
#: With more columns than this beside a text that was read by its words, a card shows them all.
MOST_BESIDE_TEXT = 3
UNUSUAL_DEVIATIONS = 2
RARE_SHARE = 0.05
RAREST_SHARE = 1e-3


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
    """``preview`` and ``items`` are the widget's options of those names."""

    def __init__(self, features: Features, preview: Any, items: Any) -> None:
        self._features = features
        #: As the user gave them, which may be by a column's name.
        self.items = items
        named = isinstance(items, str) and features.source.has_records
        if named:
            whole = features.source.unwalled()
            find_columns(whole.all_names, items, "items")
            items = whole.cells(items)
        #: The same, as something that a position indexes.
        self.entries = self._items = positional(items, len(features.index.given))
        plain = items is None and isinstance(preview, str) and preview in ("auto", "text", "image")
        #: The column that is shown in place of the features, if one is.
        self.column = embedded_column(features) if plain else self.items if named else None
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
        """Whether naming features helps: not so for pixels, or an embedding's numbered columns."""
        layout = self._features.layout
        named = bool(layout.names) and isinstance(layout.names[0], str)
        return named or (bool(layout.names) and self.entries is None and self.name != "image")

    @cached_property
    def words(self) -> Keywords | None:
        """Of the items, if they are texts and the features tell a reader nothing."""
        if self.features_speak or not isinstance(self.entries, list | tuple | np.ndarray):
            return None
        texts = [each if isinstance(each, str) else None for each in self.entries]
        column = factorised(pd.Series(texts, dtype=object), "text")
        return Keywords(self._features, "text", column) if is_prose(column) else None

    @property
    def columns(self) -> Sequence[Hashable]:
        """Those of the table whose values a preview may show."""
        if self._items is not None:
            return [] if self.column is None else [self.column]
        return (
            self._features.layout.names if self._features_only else self._features.source.all_names
        )

    @property
    def _features_only(self) -> bool:
        """Other columns may be private, and a label is no pixel."""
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
    def _usual(self) -> "Usual":
        rows, weights = self._some_rows, self._features.weights
        if weights is not None:
            chances = weights / weights.sum()
            rows = np.sort(np.random.default_rng(0).choice(len(weights), len(rows), p=chances))
        return Usual.among(self._features, rows)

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
            return array_record(features, row)
        return array_row(features, row)

    def _drawable(self, shown: Any, size: Size) -> Preview:
        if isinstance(shown, str):
            return {"kind": "text", "text": shortened(shown, size.letters)}
        if isinstance(shown, Mapping):
            most = len(shown) if len(shown) <= MOST_WHOLE_ENTRIES else size.entries
            return self._usual.table(shown, most, size.letters)
        if isinstance(shown, Image.Image):
            return picture(shown, size.pixels)
        values = np.asarray(shown)
        if values.ndim == 0 or values.dtype.kind not in "biuf":
            raise TypeError("A preview returns text, a mapping, an array of numbers or an image.")
        if values.ndim > 1:
            return picture(from_pixels(values, self._limits), size.pixels)
        if len(values) > size.points:  # each stretch's extremes, so that no spike is lost
            parts = np.array_split(values, size.points // 2)
            values = np.concatenate(
                [part[sorted([part.argmin(), part.argmax()])] for part in parts]
            )
        limits = self._limits if self.plugin is previews.series else None
        return {"kind": "series", "values": values.astype(float).tolist(), "limits": limits}


def positional(items: Any, count: int) -> Any:
    """``items=`` as something that a position indexes."""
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


def embedded_column(features: Features) -> Hashable | None:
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


def array_record(features: Features, row: int) -> dict[Hashable, Any]:
    """An array's row by column name, less the zeros if it is sparse."""
    values = features.unscaled([row])[0]
    shown = np.flatnonzero((values != 0) | (not sparse.issparse(features.values))).tolist()
    return {features.layout.names[column]: values[column] for column in shown}


def array_row(features: Features, row: int) -> Any:
    """An array's row in the shape that it was given in."""
    layout, values = features.layout, features.unscaled([row])[0]
    if layout.places is None:
        return values.reshape(layout.shape or -1)
    if len(layout.shape) < 2:
        return values
    image = np.full(layout.shape, np.nan)  # masked pixels were left out
    image.flat[list(layout.places)] = values
    return image


@dataclass(frozen=True)
class Usual:
    """Each number's mean and deviation, and the share of each class of the other columns."""

    moments: dict[Hashable, tuple[float, float]]
    shares: dict[Hashable, dict[str, float]]
    #: Some values of each column of numbers, which show how many digits it needs.
    examples: dict[Hashable, Floats]

    @classmethod
    def among(cls, features: Features, rows: Ints) -> Self:
        layout, usual = features.layout, cls({}, {}, {})
        if features.gram is not None:
            return usual
        if sparse.issparse(features.values):
            numbers = np.empty((0, features.values.shape[1]))
            means, deviations = map(np.nan_to_num, moments(take(features.raw, rows)))
        else:
            some = pd.DataFrame(numbers := features.unscaled(rows))  # which passes over gaps
            means, deviations = some.mean().to_numpy(), some.std(ddof=0).to_numpy()
        for feature, (name, start) in enumerate(zip(layout.names, layout.starts, strict=False)):
            column = layout.columns[feature] if layout.columns else None
            if column and column.has_levels:  # the mean of a class's mark is its share
                shares = means[layout.span(feature)].tolist()
                usual.shares[name] = dict(zip(map(str, column.levels), shares, strict=True))
            elif column is None or column.kind in ("number", "boolean"):
                usual.moments[name] = (float(means[start]), float(deviations[start]))
                usual.examples[name] = column.examples if column else numbers[:, start]
        return usual

    def surprise(self, name: Hashable, value: Any) -> float:
        """Standard deviations from the mean; for a class, its rarity on the same scale."""
        if name in self.shares and (share := self.shares[name].get(str(value))) is not None:
            return UNUSUAL_DEVIATIONS * math.sqrt(RARE_SHARE / max(share, RAREST_SHARE))
        if name in self.moments and isinstance(value, int | float | np.number):
            mean, deviation = self.moments[name]
            return (float(value) - mean) / deviation if deviation > 0 and value == value else 0
        return 0

    def table(self, record: Mapping[Hashable, Any], most: int, letters: int) -> TablePreview:
        """The most unusual entries, in their own order."""
        entries = list(record.items())
        surprises = np.array([self.surprise(name, value) for name, value in entries])
        shown = np.sort(largest_first(np.abs(surprises))[:most]).tolist()
        rows = [self._entry(entries[each], surprises[each], letters) for each in shown]
        return {"kind": "table", "rows": rows, "more": len(entries) - len(rows)}

    def _entry(self, entry: tuple[Hashable, Any], surprise: float, letters: int) -> Entry:
        name, value = entry
        way: Unusual = "rare" if name in self.shares else "high" if surprise > 0 else "low"
        return {
            "name": column_title(name),
            "text": None if is_absent(value) else shortened(self._text(name, value), letters),
            "unusual": way if abs(surprise) > UNUSUAL_DEVIATIONS else None,
        }

    def _text(self, name: Hashable, value: Any) -> str:
        if not isinstance(value, float | np.floating):
            return value_text(value)
        if name not in self.examples:
            return as_typed(float(value)) or number_text(float(value), 8)
        return exact_text(Column(name, "number", self.examples[name]), float(value))


def shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[:letters]}…"


def picture(image: Image.Image, side: int) -> ImagePreview:
    if image.mode[0] in "IF":  # deeper than 8 bits, which converting would clip to white
        image = from_pixels(np.asarray(image), None)
    pixelated = max(image.size) <= LARGEST_PIXELATED
    if max(image.size) > side:
        image = ImageOps.contain(image, (side, side))
    file = io.BytesIO()
    ImageOps.exif_transpose(image).convert("RGBA").save(file, "webp", lossless=pixelated, method=0)
    url = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"kind": "image", "url": url, "pixelated": pixelated}


def from_pixels(pixels: Any, limits: tuple[float, float] | None) -> Image.Image:
    """Grey or colour values, where ``limits`` (by default, their own) are black and white."""
    if pixels.ndim not in (2, 3) or (pixels.ndim == 3 and pixels.shape[2] not in (3, 4)):
        raise ValueError(f"An image is (h, w), (h, w, 3) or (h, w, 4), not {pixels.shape}.")
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(float))
        low, high = limits or (pixels.min(), pixels.max())
        if pixels.ndim == 3 and 0 <= low <= high <= 255:  # stretching would falsify colours
            low, high = 0, 255 if high > 1 else 1
        pixels = np.round(255 * ((pixels - low) / ((high - low) or 1)).clip(0, 1)).astype(np.uint8)
    return Image.fromarray(pixels)


def from_difference(difference: Floats) -> Image.Image:
    """Orange where a row is brighter than its prototype and blue where darker, on any theme."""
    grey = np.nan_to_num(np.atleast_3d(difference).mean(axis=2))
    darker, brighter = (ImageColor.getrgb(each) for each in PALETTES["light"].classes[:2])
    colours = np.where(grey[..., None] > 0, brighter, darker)
    opacity = 255 * np.abs(grey) / (np.abs(grey).max() or 1)
    return Image.fromarray(np.dstack([colours, opacity]).astype(np.uint8))
