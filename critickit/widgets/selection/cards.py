"""Samples as the galleries and lists show them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.core.arrays import Bools, Ints
from critickit.selection.assignment import differences
from critickit.selection.engine import Engine
from critickit.selection.history import History, Pick
from critickit.selection.results import shares
from critickit.widgets.selection.previewer import Previewer, column_title

Card = dict[str, Any]
MOST_IN_GALLERY = 120
FARTHEST = 10
DIFFERENCES = 3
PAGE = 12


@dataclass(frozen=True, eq=False)
class Cards:
    engine: Engine
    history: History
    previewer: Previewer

    def card(self, row: int) -> Card:
        features = self.engine.features
        labels, label = features.labels, None
        if labels and not np.isnan(labels.values[row]):
            label = labels.text(labels.values[row])
        return {
            "row": row,
            "position": features.index.positions[row],
            "name": features.index.name(row),
            "label": label,
            "preview": self.previewer.show(row),
        }

    def beside_prototype(self, row: int) -> Card | None:
        """A row's nearest prototype, and how the two differ."""
        state = self.history.state
        if not state.prototypes:
            return None
        coverage = self.engine.coverage(state)
        slot = int(coverage.nearest.slot[row])
        prototype, features = state.prototypes[slot].row, self.engine.features
        speak = self.previewer.features_speak
        return {
            "prototype": self.card(prototype),
            "number": slot + 1,
            "distance": coverage.nearest.distance[row],
            "witness": coverage.gram.mean[row] - coverage.similarity[row] / coverage.size,
            "picture": self.previewer.difference(row, prototype),
            "differences": [
                {
                    "name": column_title(each.feature),
                    "own": each.text,
                    "theirs": each.prototype_text,
                }
                for each in (differences(features, row, prototype, DIFFERENCES) if speak else [])
                if each.difference
            ],
        }

    def galleries(self) -> dict[str, Any]:
        state = self.history.state
        coverage = self.engine.coverage(state)
        prototypes = zip(state.prototypes[:MOST_IN_GALLERY], shares(coverage), strict=False)
        return {
            "prototypes": [self._pick(pick) | {"share": share} for pick, share in prototypes],
            "criticisms": [
                self._pick(pick)
                | {"stale": self.history.is_stale(pick), "beside": self.beside_prototype(pick.row)}
                for pick in state.criticisms[:MOST_IN_GALLERY]
            ],
            "farthest": self._farthest() if state.prototypes else [],
            "uncovered": self._uncovered_classes() if state.prototypes else [],
        }

    def page(self, rows: Ints, number: int) -> dict[str, Any]:
        pages = max(-(-len(rows) // PAGE), 1)
        number = min(max(number, 0), pages - 1)
        cards = [self.card(row) for row in rows[number * PAGE : (number + 1) * PAGE].tolist()]
        return {"count": len(rows), "page": number, "pages": pages, "cards": cards}

    def lit(self, chosen: int | None, marked: Ints) -> Bools | None:
        """The rows that a chosen prototype stands for, or else the marked ones."""
        state = self.history.state
        if chosen in state.prototype_rows:
            slots = self.engine.coverage(state).nearest.slot
            return np.equal(slots, state.prototype_rows.index(chosen))
        return (
            np.bincount(marked, minlength=len(self.engine.features.index)) > 0
            if len(marked)
            else None
        )

    def _pick(self, pick: Pick) -> Card:
        return self.card(pick.row) | {"manual": pick.manual}

    def _farthest(self) -> list[Card]:
        distance = self.engine.coverage(self.history.state).nearest.distance
        count = min(FARTHEST, len(distance))
        rows = sorted(np.argpartition(distance, -count)[-count:].tolist())
        rows.sort(key=lambda row: -distance[row])
        return [self.card(row) | {"distance": distance[row]} for row in rows if distance[row] > 0]

    def _uncovered_classes(self) -> list[str]:
        if (labels := self.engine.features.labels) is None:
            return []
        codes = labels.codes
        present = np.bincount(codes + 1, minlength=len(labels.levels) + 1)[1:] > 0
        covered = codes[list(self.history.state.prototype_rows)]
        present[covered[covered >= 0]] = False
        return sorted(labels.text(code) for code in np.flatnonzero(present).tolist())
