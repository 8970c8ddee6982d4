"""From a row to what the browser shows of it: an image, a table, text or a sparkline."""

import math
from collections.abc import Hashable, Mapping
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from scipy import sparse

from critickit import plugins
from critickit.core.arrays import Matrix
from critickit.core.blocks import dense
from critickit.core.evaluation import name_of
from critickit.samples import previews
from critickit.samples.columns import number_text
from critickit.samples.features import Features
from critickit.samples.scaling import moments
from critickit.samples.tables import is_table, to_frame
from critickit.widgets.requests import in_words
from critickit.widgets.selection import pictures

MOST_TABLE_ROWS = 8
WIDE_TABLE_ROWS = 5
MOST_LETTERS = 600
MOST_SERIES_POINTS = 200
UNUSUAL_DEVIATIONS = 2
RARE_SHARE = 0.05


class Previewer:
    """``sample`` is a few of the rows that the kernel sees: it tells what is usual."""

    def __init__(self, features: Features, sample: Matrix, preview: Any, items: Any) -> None:
        self._features = features
        self.items = _positional(items, len(features.index.given))
        self._sample, self._limits = sample, None
        self._usual = {} if features.gram is not None else _usual_values(features, sample)
        if self.items is None and features.table is None and not sparse.issparse(sample):
            self._sample = features.scaling.undo(sample) if features.scaling else sample
            self._limits = (float(self._sample.min()), float(self._sample.max()))

        if isinstance(preview, str):
            self.name = self._guess() if preview == "auto" else preview
            self._preview = plugins.get("preview", self.name)
        elif callable(preview):
            self.name, self._preview = name_of(preview), preview
        else:
            raise TypeError(f"preview must be a name or a function, not {preview!r}.")
        self.show = lru_cache(2048)(self._show)

    @property
    def features_speak(self) -> bool:
        """Whether naming features helps: not so for pixels, or an embedding's numbered columns."""
        layout = self._features.layout
        named = bool(layout.names) and isinstance(layout.names[0], str)
        return named or (bool(layout.names) and self.items is None and self.name != "image")

    def difference(self, row: int, other: int) -> dict[str, Any] | None:
        """Where the features are pixels, a picture of how two rows differ."""
        if self.name != "image" or self.items is not None or self.show(row)["kind"] != "image":
            return None
        own, theirs = (previews.image(self._item(each)) for each in (row, other))
        return pictures.picture(pictures.from_difference(own - theirs))

    def _show(self, row: int) -> dict[str, Any]:
        try:
            return self._drawable(self._preview(self._item(row)))
        except Exception as error:  # one missing file must not blank the gallery
            return {"kind": "error", "text": f"Preview {self.name!r} failed: {in_words(error)}"}

    def _guess(self) -> str:
        features = self._features
        if self.items is not None:
            return previews.guess_for_item(self._item(0))
        if features.table is not None or features.gram is not None or sparse.issparse(self._sample):
            return "table"
        return previews.guess_for_rows(dense(self._sample), features.layout.shape)

    def _item(self, row: int) -> Any:
        features, position = self._features, int(self._features.index.positions[row])
        source = features.table if self.items is None else self.items
        if isinstance(source, pd.DataFrame):
            # Slicing a frame keeps each column's type; taking a row would make integers floats.
            record = source.iloc[position : position + 1].to_dict("records")[0]
            # Other columns may be private, and a label is no pixel.
            features_only = self._preview in (previews.table, previews.image, previews.series)
            names = features.layout.names if features_only and self.items is None else record
            return {name: record[name] for name in names}
        if source is not None:
            return source[position]
        if features.gram is not None:
            return {}
        values = self._item_array(row)
        if self._preview is not previews.table:
            return values
        worth_showing = (values != 0) | (not sparse.issparse(features.values))
        shown = np.flatnonzero(worth_showing).tolist()
        return {features.layout.names[column]: values.flat[column] for column in shown}

    def _item_array(self, row: int) -> Any:
        layout, values = self._features.layout, self._features.unscaled([row])[0]
        if layout.places is None:
            return values.reshape(layout.shape or -1)
        if len(layout.shape) < 2 or self._preview is previews.table:
            return values
        image = np.full(layout.shape, np.nan)  # masked pixels were left out
        image.flat[list(layout.places)] = values
        return image

    def _drawable(self, shown: Any) -> dict[str, Any]:
        if isinstance(shown, str):
            return {"kind": "text", "text": _shortened(shown)}
        if isinstance(shown, Mapping):
            return self._table(shown)
        if isinstance(shown, Image.Image):
            return pictures.picture(shown)
        values = np.asarray(shown)
        if values.ndim == 0 or values.dtype.kind not in "biuf":
            raise TypeError("A preview returns text, a mapping, an array of numbers or an image.")
        if values.ndim > 1:
            return pictures.picture(pictures.from_pixels(values, self._limits))
        if len(values) > MOST_SERIES_POINTS:  # each stretch's extremes, so that no spike is lost
            parts = np.array_split(values, MOST_SERIES_POINTS // 2)
            values = np.concatenate(
                [part[sorted([part.argmin(), part.argmax()])] for part in parts]
            )
        limits = self._limits if self._preview is previews.series else None
        return {"kind": "series", "values": values.astype(float).tolist(), "limits": limits}

    def _table(self, record: Mapping[Hashable, Any]) -> dict[str, Any]:
        """The most unusual entries, in their own order."""
        entries = list(record.items())
        most = MOST_TABLE_ROWS if len(entries) <= MOST_TABLE_ROWS else WIDE_TABLE_ROWS
        surprises = np.array([self._surprise(name, value) for name, value in entries])
        shown = np.sort(np.argsort(-np.abs(surprises), kind="stable")[:most]).tolist()
        rows = []
        for (name, value), surprise in ((entries[each], surprises[each]) for each in shown):
            level = (
                "rare" if (name, str(value)) in self._usual else "high" if surprise > 0 else "low"
            )
            unusual = level if abs(surprise) > UNUSUAL_DEVIATIONS else None
            rows.append({"name": column_title(name), "text": _cell(value), "unusual": unusual})
        return {"kind": "table", "rows": rows, "more": len(entries) - len(rows)}

    def _surprise(self, name: Hashable, value: Any) -> float:
        """Standard deviations from the mean; for a category, its rarity on the same scale."""
        if (level := (name, str(value))) in self._usual:
            return UNUSUAL_DEVIATIONS * math.sqrt(RARE_SHARE / max(self._usual[level][0], 1e-3))
        if name in self._usual and isinstance(value, Real) and np.isfinite(float(value)):
            mean, deviation = self._usual[name]
            return (float(value) - mean) / deviation if deviation else 0.0
        return 0.0


def _usual_values(features: Features, sample: Matrix) -> dict[Hashable, tuple[float, float]]:
    """Mean and deviation by feature, or by (feature, level), whose mean is its frequency."""
    mean, deviation = moments(sample)
    if scaling := features.scaling:
        mean, deviation = mean * scaling.spread + scaling.centre, deviation * scaling.spread
    keys: list[Hashable] = [] if features.layout.columns else list(features.layout.names)
    for column in features.layout.columns or ():
        keys += [(column.name, str(level)) for level in column.levels] or [column.name]
    return dict(zip(keys, zip(mean.tolist(), deviation.tolist(), strict=True), strict=True))


def _positional(items: Any, count: int) -> Any:
    if items is None:
        return None
    if isinstance(items, str) or not hasattr(items, "__len__"):
        raise TypeError(f"items must be a list with one entry a row, not {type(items).__name__}.")
    if is_table(items):
        frame = to_frame(items, "items")
        items = frame if frame.shape[1] > 1 else frame.iloc[:, 0].tolist()
    if len(items) != count:
        raise ValueError(f"items has {len(items):,} entries, and the data has {count:,} rows.")
    return np.asarray(items) if hasattr(items, "dims") else items


def column_title(name: Hashable) -> str:
    return f"column {name}" if isinstance(name, int) else str(name)


def _cell(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return number_text(float(value))
    return _shortened(str(value).removesuffix(" 00:00:00"))


def _shortened(text: str) -> str:
    return text if len(text) <= MOST_LETTERS else f"{text[:MOST_LETTERS]}…"
