"""Latent semantic analysis: hashed words with TF-IDF weights, reduced by a truncated SVD."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import seeded_rows
from critickit.core.parallel import slices
from critickit.core.progress import track

MOST_FITTED_TEXTS = 20_000
MOST_READ_LETTERS = 2000
TEXTS_PER_BLOCK = 20_000
Tokeniser = Callable[[str], list[str]]


@dataclass(frozen=True, eq=False)
class Topics:
    tokenise: Tokeniser
    #: The hashes of the words that several texts share. No other word makes two texts alike.
    vocabulary: Ints
    #: For each of those words, its inverse document frequency times its loading on each topic.
    loadings: Floats

    @classmethod
    def fit(cls, texts: Sequence[str], tokenise: Tokeniser, dimensions: int, seed: int) -> Self:
        """Fit latent semantic analysis, a truncated SVD of tf-idf. Topics past its rank are 0."""
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.utils.extmath import randomized_svd

        rows = seeded_rows(len(texts), MOST_FITTED_TEXTS, seed)
        mentions = _mentions([texts[row] for row in rows], tokenise)
        vocabulary = np.flatnonzero(mentions.sum(axis=0) > 1)
        loadings = np.zeros((len(vocabulary), dimensions))
        if len(vocabulary):
            shared = mentions[:, vocabulary]
            weighting = TfidfTransformer().fit(shared)
            rank = min(dimensions, *shared.shape)
            _, sizes, topics = randomized_svd(weighting.transform(shared), rank, random_state=seed)
            loadings[:, :rank] = weighting.idf_[:, None] * topics.T * (sizes > 1e-9)
        return cls(tokenise, vocabulary, loadings)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Project texts onto the topics, at unit length. A text with no known word gives 0."""
        vectors = np.empty((len(texts), self.loadings.shape[1]))
        blocks = list(slices(len(texts), TEXTS_PER_BLOCK))
        for block in track(blocks, "Reading words", len(blocks)):
            mentions = _mentions(texts[block], self.tokenise)
            vectors[block] = mentions[:, self.vocabulary] @ self.loadings
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.where(lengths > 1e-9, lengths, np.inf))


def _mentions(texts: Sequence[str], tokenise: Tokeniser) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(analyzer=tokenise, binary=True, norm=None)
    return sparse.csr_array(hasher.transform([text[:MOST_READ_LETTERS] for text in texts]))
