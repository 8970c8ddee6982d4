"""An embedding's numbers tell a reader nothing, but the words of the text beside it do."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Ints, Matrix, largest_first
from critickit.core.blocks import seeded_rows
from critickit.data.column_stats import Contrast, share_deviation
from critickit.data.features import Features
from critickit.data.formatting import percent

SAMPLED_TEXTS = 50
FEWEST_WORDS = 3
MOST_READ_TEXTS = 10_000
MOST_READ_LETTERS = 1000
FEWEST_MENTIONS = 3
#: In standard errors. Among thousands of words, some stand out a little by chance.
BEYOND_CHANCE = 4
_WORD = re.compile(r"[^\W\d_]{3,}")


def prose_column(features: Features) -> Hashable | None:
    """In a table with an embedding, the column of free text that it was likely made from."""
    if features.table is None or not features.layout.embeddings:
        return None
    some = features.table.iloc[seeded_rows(len(features.table), SAMPLED_TEXTS, seed=0)]
    lengths = {name: _mean_words(column.dropna().tolist()) for name, column in some.items()}
    longest = max(lengths, key=lambda name: lengths[name])
    return longest if lengths[longest] >= FEWEST_WORDS else None


@dataclass(frozen=True, eq=False)
class Keywords:
    """Which words occur in the texts of a seeded sample of the rows."""

    column: Hashable
    rows: Ints
    weights: Floats
    words: list[str]
    mentions: Matrix  # of rows by words, 0 or 1
    shares: Floats

    @classmethod
    def of(cls, features: Features) -> "Keywords | None":
        if features.table is None or (name := prose_column(features)) is None:
            return None
        weights = np.ones(len(features.index)) if features.weights is None else features.weights
        rows = np.flatnonzero(weights)
        rows = rows[seeded_rows(len(rows), MOST_READ_TEXTS, seed=0)]
        numbers: dict[str, int] = {}
        found = [
            [numbers.setdefault(word, len(numbers)) for word in _words(text)]
            for text in features.table[name].iloc[features.index.positions[rows]]
        ]
        starts = np.cumsum([0, *map(len, found)])
        entries = (np.ones(starts[-1]), np.concatenate(found).astype(np.intp), starts)
        mentions = sparse.csr_array(entries, (len(rows), len(numbers)))
        shares = weights[rows] @ mentions / weights[rows].sum()
        return cls(name, rows, weights[rows], list(numbers), mentions, shares)

    def marking(self, members: Ints, most: int) -> Contrast | None:
        """The words that these rows use far more often than all rows do."""
        inside = np.flatnonzero(np.isin(self.rows, members))
        if len(inside) < FEWEST_MENTIONS:
            return None
        mentions, weights = self.mentions[inside], self.weights[inside]
        own = weights @ mentions / weights.sum()
        scores = (own - self.shares) / share_deviation(self.shares)
        telling = (mentions.sum(axis=0) >= FEWEST_MENTIONS) & (own >= 2 * self.shares)
        found = np.flatnonzero(telling & (scores * np.sqrt(len(inside)) >= BEYOND_CHANCE))
        if not (best := found[largest_first(scores[found])[:most]].tolist()):
            return None
        words = [f"“{self.words[word]}”" for word in best]
        parts = [
            f"{text} ({percent(own[word])}, against {percent(self.shares[word])})"
            for text, word in zip(words, best, strict=True)
        ]
        return Contrast(float(scores[best[0]]), f"rich in {', '.join(parts)}", ", ".join(words))


def _words(text: object) -> dict[str, None]:
    return dict.fromkeys(
        _WORD.findall(text[:MOST_READ_LETTERS].lower()) if isinstance(text, str) else ()
    )


def _mean_words(values: list[object]) -> float:
    """0 for anything but texts that mostly differ."""
    texts = [each for each in values if isinstance(each, str)]
    if len(texts) < len(values) or len(set(texts)) <= len(texts) / 2:
        return 0
    return float(np.mean([len(text.split()) for text in texts]))
