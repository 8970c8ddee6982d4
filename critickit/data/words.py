"""The conversion of free text to an embedding of its words."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, Self

from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.topics import Topics

DIMENSIONS = 24
#: Thai, Lao, Burmese and Khmer put spaces between phrases, and none between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_CLUSTER = re.compile(rf".[{texts.MARKS}]*")
#: A run of those scripts with more letters than this is cut into overlapping pieces of so many.
LONGEST_WORD, PIECE = 8, 4
#: scikit-learn's English stop words include these, which tell of a topic.
_CONTENT_WORDS = frozenset(
    (
        *("amount", "back", "bill", "bottom", "call", "cry", "describe", "detail", "empty", "fill"),
        *("find", "fire", "found", "front", "full", "interest", "mill", "move", "name", "part"),
        *("serious", "show", "side", "sincere", "system", "thick", "thin", "top"),
    )
)
_LETTERS = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{2,}")


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    return frozenset(ENGLISH_STOP_WORDS)


def split_words(text: str) -> list[str]:
    words: list[str] = texts.WORD.findall(text)
    return [piece for run in words for piece in _pieces(run)] if _UNSPACED.search(text) else words


def words_in(text: str) -> list[str]:
    """A text's words in lower case, without English stop words."""
    words, stop_words = split_words(text.lower()), _stop_words()
    return [word for word in words if word not in stop_words or word in _CONTENT_WORDS]


def _pieces(run: str) -> list[str]:
    letters = _CLUSTER.findall(run)
    if len(letters) <= LONGEST_WORD or not _UNSPACED.match(run):
        return [run]
    return ["".join(letters[start : start + PIECE]) for start in range(len(letters) - PIECE + 1)]


def _letters_in(text: str) -> list[str]:
    return [run for run in _LETTERS.findall(text.lower()) if run not in _stop_words()]


Tokens = Literal["words", "letters"]
#: A saved file names its tokeniser, so none of these may ever change.
TOKENISERS: dict[Tokens, Callable[[str], list[str]]] = {"words": words_in, "letters": _letters_in}


@dataclass(frozen=True, eq=False)
class Words:
    """Latent semantic analysis of a column, whose texts fix the topics for all later ones."""

    dimensions: int
    seed: int
    tokens: Tokens
    topics: Topics = field(compare=False)

    meaning = "free text, by its words"

    @classmethod
    def fit(
        cls, column: Column, seed: int, dimensions: int = DIMENSIONS, tokens: Tokens = "words"
    ) -> Self:
        topics = Topics.fit(column.level_texts, TOKENISERS[tokens], dimensions, seed)
        return cls(dimensions, seed, tokens, topics)

    def apply(self, column: Column) -> Column:
        vectors = column.mapped(self.topics.embed(column.level_texts))
        return column.converted(self, "embedding", vectors, order=())
