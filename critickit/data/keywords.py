"""Keywords: the words that mark a group of texts, and so describe it where an embedding cannot."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

import numpy as np

from critickit.core.arrays import Bools, Ints, largest_first
from critickit.core.blocks import seeded_rows
from critickit.data.columns import Column
from critickit.data.contents import FEWEST_WORDS
from critickit.data.contrast import share_deviation
from critickit.data.facts import Fact, Values
from critickit.data.features import Features
from critickit.data.formatting import isolated
from critickit.data.previews import is_absent
from critickit.data.statements import Kind, Statement, statement
from critickit.data.tables import Table
from critickit.data.texts import NEARLY_ALL, WORD, examples_of
from critickit.data.words import Words, split_words, words_in

SAMPLED_TEXTS = 50
LONGEST_NAME = 60
#: The most texts that are sampled from all rows, and from a group.
MOST_READ_TEXTS, MOST_READ_OF_GROUP = 10_000, 500
MOST_READ_LETTERS = 1000
FEWEST_MENTIONS = 3
#: A keyword's least z-score. It is high, since among thousands of words some stand out by chance.
BEYOND_CHANCE = 4
#: A keyword's least lift over all rows. With two equal topics, no word's can exceed 2.
RICHER = 1.5


def some_rows(features: Features) -> Table:
    """A sample of the table's rows, large enough to tell what each column of text holds."""
    return features.source.take(seeded_rows(len(features.source), SAMPLED_TEXTS, seed=0))


def prose_columns(features: Features) -> list[Hashable]:
    """The text columns behind the embeddings: those embedded here, or else the wordiest one."""
    if not features.embeddings:
        return []
    columns = features.layout.columns or ()
    if read := [each.name for each in columns if isinstance(each.conversion, Words)]:
        return read
    some = some_rows(features)
    lengths = {name: _mean_words(some.cells(name)) for name in some.all_names}
    longest = max(lengths, key=lambda name: lengths[name])
    return [longest] if lengths[longest] >= FEWEST_WORDS else []


def prose_column(features: Features) -> Hashable | None:
    return next(iter(prose_columns(features)), None)


def name_column(features: Features) -> Column | None:
    """The first column that gives nearly every row a short name of its own, for all the input."""
    source = features.source
    for column in source.read(source.names) if source.has_records else ():
        names = column.typed
        if column.content in ("names", "row numbers") and len(names.levels) >= NEARLY_ALL * len(
            source
        ):
            texts = examples_of(names.levels)
            worded = sum(len(text) <= LONGEST_NAME and bool(WORD.search(text)) for text in texts)
            if texts and worded >= NEARLY_ALL * len(texts):
                return names
    return None


class Keywords:
    """How often the rows of a group use each word of a column, against all rows.

    The column is the table's, unless its ``texts`` are given, for every row of the input.
    """

    def __init__(self, features: Features, column: Hashable, texts: Column | None = None) -> None:
        self.column, count = column, len(features.index)
        positions, texts = features.index.positions, texts or features.source.classes(column)
        self._values = Values(texts.take(positions), positions, features.weights)
        self._texts, self._codes = texts.levels, self._values.column.codes
        self._weights = np.ones(count) if features.weights is None else features.weights
        self._words: dict[int, list[str]] = {-1: []}
        rows = np.flatnonzero(self._weights)
        self._overall = self._shares(rows[seeded_rows(len(rows), MOST_READ_TEXTS, seed=0)])

    def marking(self, members: Ints, most: int, *, figures: bool = False) -> Statement | None:
        """The words that these rows use far more often than all rows do.

        A sample chooses them. Their ``figures`` are exact, and take a search of every text.
        """
        some = members[seeded_rows(len(members), MOST_READ_OF_GROUP, seed=0)]
        mentions = Counter(word for row in some for word in self._words_of(row))
        words = [word for word, count in mentions.items() if count >= FEWEST_MENTIONS]
        own, overall = (
            np.array([shares.get(word, 0) for word in words])
            for shares in (self._shares(some), self._overall)
        )
        scores = (own - overall) / share_deviation(overall)
        telling = (own >= RICHER * overall) & (scores * np.sqrt(len(some)) >= BEYOND_CHANCE)
        if not (best := [each for each in largest_first(scores) if telling[each]][:most]):
            return None
        chosen = [words[each] for each in best]
        pairs = [self._counted(word, members) for word in chosen] if figures else []
        quoted = (f"“{isolated(word)}”" for word in chosen)
        found = statement(Kind.WORDS, self._values.column, pairs, *quoted)
        return replace(found, difference=float(scores[best[0]]))

    def text(self, row: int) -> str:
        return "" if (code := self._codes[row]) < 0 else str(self._texts[code])

    def _counted(self, word: str, members: Ints) -> tuple[Fact, Fact]:
        # The search for its letters is far quicker than splitting a text into words.
        using = [word in text and word in split_words(text) for text in self._lowered]
        marked: Bools = np.array([*using, False])[self._codes]
        own = self._values.take(members).share_marked("share with word", marked[members], word)
        return own, self._values.share_marked("share with word", marked, word)

    @cached_property
    def _lowered(self) -> list[str]:
        return [str(text).lower() for text in self._texts]

    def _shares(self, rows: Ints) -> dict[str, float]:
        shares: dict[str, float] = {}
        parts = self._weights[rows] / self._weights[rows].sum()
        for row, part in zip(rows.tolist(), parts.tolist(), strict=True):
            for word in self._words_of(row):
                shares[word] = shares.get(word, 0) + part
        return shares

    def _words_of(self, row: int) -> list[str]:
        if (code := int(self._codes[row])) not in self._words:
            text = str(self._texts[code])[:MOST_READ_LETTERS].lower()
            self._words[code] = list(dict.fromkeys(words_in(text)))
        return self._words[code]


def _mean_words(values: list[object]) -> float:
    """The mean number of words, or 0 unless the values are texts that mostly differ."""
    values = [each for each in values if not is_absent(each)]
    texts = [each for each in values if isinstance(each, str)]
    if len(texts) < len(values) or len(set(texts)) <= len(texts) / 2:
        return 0
    return float(np.mean([len(text.split()) for text in texts]))
