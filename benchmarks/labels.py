"""``audit`` against cleanlab over cross-validated logistic regression, with 3% of labels flipped.

The sentence embeddings need a model of 23 MB, which is downloaded from the Hugging Face Hub.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from huggingface_hub import hf_hub_download
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from tokenizers import Tokenizer, Truncation

from benchmarks.audit import real_table, standardised
from critickit.auditing.auditing import audit
from critickit.core.arrays import Floats, Ints

MODEL = "Xenova/all-MiniLM-L6-v2"
SEEDS = range(100, 103)
MOST_TEXTS = 1200
TABLES = {
    "palmerpenguins/penguins": "species",
    "ggplot2/diamonds": "cut",
    "ISLR/College": "Private",
    "dslabs/olive": "area",
    "modeldata/mlc_churn": "churn",
    "modeldata/cells": "class",
    "ggplot2/mpg": "drv",
    # These played no part in choosing the method or its constants.
    "modeldata/credit_data": "Status",
    "modeldata/two_class_dat": "Class",
    "openintro/email": "spam",
    "Stat2Data/Hawks": "Species",
    "datasets/iris": "Species",
    "mosaicData/SaratogaHouses": "heating",
}
#: The table, its column of texts, its column of labels, and how many of the commonest classes.
TEXTS = [
    ("openintro/ucla_f18", "course", "subject", 40),
    ("modeldata/training_data", "review", "score", 2),
    ("modeldata/tate_text", "title", "artist", 10),
]


def embed(texts: list[str]) -> Floats:
    tokenizer = Tokenizer.from_pretrained(MODEL)
    tokenizer.truncation, tokenizer.padding = Truncation(max_length=64), None
    compiled = tokenizer.compile()
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))
    sums = []
    for text in texts:
        ids = np.array([compiled.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        sums.append(model.run(None, inputs)[0][0].sum(axis=0))
    return np.array(sums, float) / np.linalg.norm(sums, axis=1, keepdims=True)


def tasks() -> Iterator[tuple[str, str, Any, Floats, Ints]]:
    """The kind, the name, the data as audit takes it and as a regression does, and the labels."""
    for name, target in TABLES.items():
        table = real_table(name).drop(columns=["model", "BandNumber"], errors="ignore")
        labels = table.pop(target).factorize()[0]
        classes = table.select_dtypes(exclude="number")
        classes = classes.loc[:, classes.nunique() <= 50]
        marks = [pd.get_dummies(column) for _, column in classes.items()]
        yield "table", name, table, np.hstack([standardised(table), *marks]), labels
    digits = load_digits()
    yield "images", "digits", digits.images, digits.data / 16, digits.target
    for name, text, target, count in TEXTS:
        table = real_table(name, 10_000).dropna(subset=[text, target]).drop_duplicates(text)
        table = table[table[target].isin(table[target].value_counts().index[:count])][:MOST_TEXTS]
        vectors = embed(table[text].tolist())
        yield "sentences", name, vectors, vectors, table[target].factorize()[0]


def ranked_first(data: Any, matrix: Floats, true: Ints, seed: int) -> dict[str, float]:
    """Of m flipped labels, the share that each method puts among its first m."""
    random, labels, classes = np.random.default_rng(seed), true.copy(), true.max() + 1
    flipped = random.choice(len(true), round(0.03 * len(true)), replace=False)
    labels[flipped] = (true[flipped] + random.integers(1, classes, len(flipped))) % classes
    chances = cross_val_predict(
        LogisticRegression(max_iter=500), matrix, labels, method="predict_proba"
    )
    trust = {
        "audit": -audit(data, labels=labels).label_doubt.values,
        "cleanlab": get_label_quality_scores(labels, chances),
    }
    return {
        name: np.isin(each.argsort()[: len(flipped)], flipped).mean()
        for name, each in trust.items()
    }


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    shares = pd.DataFrame(
        {
            (kind, name): pd.DataFrame([ranked_first(*task, seed) for seed in SEEDS]).mean()
            for kind, name, *task in tasks()
        }
    ).T
    shares.loc[("all", "mean"), :] = shares.mean()
    print(f"\nFlipped labels that rank first\n{shares.to_string(float_format='{:.1%}'.format)}")


if __name__ == "__main__":
    main()
