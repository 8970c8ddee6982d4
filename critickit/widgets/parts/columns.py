"""Any one of the user's columns, a feature or not, for the rows on the map."""

from collections.abc import Hashable

from critickit.data.columns import Column, coded, read_column
from critickit.data.features import Features
from critickit.widgets.parts.items import embeddings


def column_names(features: Features) -> list[Hashable]:
    if features.table is None:
        return list(features.layout.names)
    vectors = embeddings(features)
    return [name for name in features.table.columns.tolist() if name not in vectors]


def column_named(features: Features, name: Hashable) -> Column:
    if features.table is None:
        return features.columns(which=[list(features.layout.names).index(name)])[0]
    series = features.table[name].iloc[features.index.positions]
    try:
        column = read_column(series, name)
    except ValueError:  # what would not do as a feature, such as digits in text, is still classes
        return coded(series, name)
    if column.kind == "embedding":
        raise ValueError(f"Column {name!r} holds many numbers a row, where one is needed.")
    return column
