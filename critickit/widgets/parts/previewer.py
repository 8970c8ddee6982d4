"""From a row to what the browser shows of it: an image, a table, text or a sparkline."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from scipy import sparse

from critickit import plugins
from critickit.core.arrays import Floats
from critickit.core.blocks import row_width, seeded_rows
from critickit.core.evaluation import name_of
from critickit.data import previews
from critickit.data.features import Features
from critickit.widgets.parts import items as item_of
from critickit.widgets.parts import pictures
from critickit.widgets.parts.protocol import Preview
from critickit.widgets.parts.records import Usual, shortened
from critickit.widgets.requests import in_words

MOST_SAMPLED_ROWS = 1000
MOST_SAMPLED_VALUES = 2**21
MOST_WHOLE_ENTRIES = 8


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
        #: As the user gave them.
        self.items = self._items = item_of.positional(items, len(features.index.given))
        plain = items is None and isinstance(preview, str) and preview in ("auto", "text", "image")
        #: The column that is shown in place of an embedding, if one is.
        self.column = item_of.embedded_column(features) if plain else None
        if features.table is not None and self.column is not None:
            self._items = features.table[self.column].tolist()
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
        return named or (bool(layout.names) and self.items is None and self.name != "image")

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
        return pictures.picture(pictures.from_difference(own - theirs), SMALL.pixels)

    def show(self, row: int, size: Size = SMALL) -> Preview:
        try:
            if item_of.is_absent(item := self._item(row)):
                return {"kind": "absent", "text": "no item"}
            if self.plugin is previews.image:
                return self._drawable(previews.image(item, size.pixels), size)
            return self._drawable(self.plugin(item), size)
        except Exception as error:  # one missing file must not blank the gallery
            return {"kind": "error", "text": f"Preview {self.name!r} failed: {in_words(error)}"}

    @cached_property
    def _usual(self) -> Usual:
        rows, weights = self._some_rows, self._features.weights
        if weights is not None:
            chances = weights / weights.sum()
            rows = np.sort(np.random.default_rng(0).choice(len(weights), len(rows), p=chances))
        return Usual.among(self._features, rows)

    @cached_property
    def _sample(self) -> Floats | None:
        """Some rows as they were given, if the previews are of a dense array's rows."""
        features = self._features
        own_rows = self._items is None and features.table is None and features.gram is None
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
            present = (item for item in items if not item_of.is_absent(item))
            return previews.guess_for_item(next(present, ""))
        if self._sample is None:
            return "table"
        return previews.guess_for_rows(self._sample, self._features.layout.shape)

    def _item(self, row: int) -> Any:
        features, position = self._features, int(self._features.index.positions[row])
        if isinstance(self._items, pd.DataFrame):
            return item_of.record(self._items, position)
        if self._items is not None:
            return self._items[position]
        if features.table is not None:
            record = item_of.record(features.table, position)
            # Other columns may be private, and a label is no pixel.
            features_only = self.plugin in (previews.table, previews.image, previews.series)
            return (
                {name: record[name] for name in features.layout.names} if features_only else record
            )
        if features.gram is not None:
            return {}
        if self.plugin is previews.table:
            return item_of.array_record(features, row)
        return item_of.array_row(features, row)

    def _drawable(self, shown: Any, size: Size) -> Preview:
        if isinstance(shown, str):
            return {"kind": "text", "text": shortened(shown, size.letters)}
        if isinstance(shown, Mapping):
            most = len(shown) if len(shown) <= MOST_WHOLE_ENTRIES else size.entries
            return self._usual.table(shown, most, size.letters)
        if isinstance(shown, Image.Image):
            return pictures.picture(shown, size.pixels)
        values = np.asarray(shown)
        if values.ndim == 0 or values.dtype.kind not in "biuf":
            raise TypeError("A preview returns text, a mapping, an array of numbers or an image.")
        if values.ndim > 1:
            return pictures.picture(pictures.from_pixels(values, self._limits), size.pixels)
        if len(values) > size.points:  # each stretch's extremes, so that no spike is lost
            parts = np.array_split(values, size.points // 2)
            values = np.concatenate(
                [part[sorted([part.argmin(), part.argmax()])] for part in parts]
            )
        limits = self._limits if self.plugin is previews.series else None
        return {"kind": "series", "values": values.astype(float).tolist(), "limits": limits}
