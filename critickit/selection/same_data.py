"""The data of a saved selection: read by the file's schema, and checked against its digests."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from critickit.arguments import listed
from critickit.data.encoding import Saved
from critickit.data.features import Features
from critickit.data.frames import without_index
from critickit.data.records import Record, restored_field
from critickit.data.schema import Field, Scale, Schema
from critickit.data.tables import Table
from critickit.report import Doubt, silenced, warn
from critickit.selection import legacy, saving
from critickit.selection.options import SelectionOptions

_OTHER_VALUES = ": the values differ, or their order does"


class OtherDataError(ValueError):
    """The file is sound, but was saved with other data."""


@contextmanager
def damage(path: Path) -> Iterator[None]:
    """Report an error in reading a file's records as damage to that file."""
    try:
        yield
    except OtherDataError:
        raise
    except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path.name} is damaged: {fault}") from error


@dataclass(frozen=True, eq=False)
class SavedData:
    """A saved selection, whose options are in the present format, beside the data to restore."""

    path: Path
    document: Record
    #: The data as the user passed it, and opened.
    data: Any
    table: Table
    target: Any
    precomputed: bool

    def restore(self, roles: Record) -> tuple[SelectionOptions, Features]:
        """Read the data as it was read when the file was saved, or say how it differs."""
        with silenced():  # until it is known to be the same data
            options, features = self._paired_as_saved(self._roles(roles))
        for doubt in features.report.doubts:
            warn(doubt)
        self._warn_of_renamed_classes(features)
        return options, features

    def _roles(self, given: Record) -> Record:
        """Find the labels and weights: as passed again, or else the columns that the file names."""
        name, given = self.path.name, dict(given)
        with damage(self.path):
            options = self.document["options"]
            named = {"labels": options["label_column"], "weights": options["weight_column"]}
            had = {role: self.document["data"][role] is not None for role in given}
        for role, column in named.items():
            if given[role] is None and column is not None:
                is_coordinate = self.table.is_coordinate(column)
                given[role] = column if is_coordinate else self._named([column])[0]
            if given[role] is None and had[role]:
                raise ValueError(f"{name} was saved with {role}. Pass the same ones as {role}=.")
        if given["weights"] is not None and not had["weights"]:
            raise ValueError(f"{name} was saved without weights, so weights= must be left out.")
        return given

    def _paired_as_saved(self, roles: Record) -> tuple[SelectionOptions, Features]:
        """Pair a series with the rows by its index or, if the digests then differ, by position."""
        try:
            return self._restored(roles)
        except ValueError:
            bare = {name: without_index(role) for name, role in roles.items()}
            if any(bare[name] is not roles[name] for name in roles):
                with suppress(ValueError):
                    return self._restored(bare)
            raise

    def _warn_of_renamed_classes(self, features: Features) -> None:
        legacy.warn_of_renamed_classes(self.document, features.labels, self.path.name)
        saved, found = self.document["data"]["labels"], saving.role_digests(features)["labels"]
        if saved and saved["names"] not in (None, found["names"]):
            text = (
                f"The labels' classes have other names than when {self.path.name} was saved. If "
                "they were not renamed on purpose, check the labels."
            )
            warn(Doubt("renamed classes", text))

    def _restored(self, roles: Record) -> tuple[SelectionOptions, Features]:
        with damage(self.path):
            options, record = self._options(roles), self.document["data"]
            rows = record["rows"]
        given = self.data if self.precomputed else self.table
        table = options.read(given, precomputed=self.precomputed)
        if len(table) != rows:
            raise self._other_data(f": it had {rows} rows, and data has {len(table)}")
        with damage(self.path):
            if self.document["version"] < saving.VERSION:
                record = legacy.data_record(self.document, table, self.data, roles["labels"])
            if record is None or (table.array is None) != (record["values"] is None):
                raise self._other_data(_OTHER_VALUES)
            table, saved = self._by_schema(table, record, self.document["options"]["scale"])
        features = options.encode(table, precomputed=self.precomputed, saved=saved)
        with damage(self.path):
            self._check(record, features)
        return options, features

    def _options(self, roles: Record) -> SelectionOptions:
        saved = dict(self.document["options"])
        del saved["label_column"], saved["weight_column"]
        if saved["subsample"] == "float32":  # which is what "auto" comes to for these rows
            saved["subsample"] = "auto"
        saved["features"] = saved["features"] and self._named(saved["features"])
        return SelectionOptions(**saved | roles, target=self.target)

    def _by_schema(self, table: Table, record: Record, scale: Scale) -> tuple[Table, Saved]:
        """Restore the schema, and keep only the columns that were offered when it was fitted."""
        names = self._named([each["name"] for each in record["columns"]])
        kept, fields = saving.kept_rows(record["dropped"], len(table)), dict[Hashable, Field]()
        for name, column in zip(names, record["columns"], strict=True):
            typed = table.typed([name])[0] if table.array is None else None
            field = fields[name] = restored_field(column, typed)
            if typed and column["digest"] not in (None, saving.digest_of(typed, field, kept)):
                raise self._other_data(f": the values differ in {name!r}, or their order does")
        if table.array is None:
            offered = {*names, *(name for name in table.names if str(name) in record["unused"])}
            table = replace(table, names=[name for name in table.all_names if name in offered])
        if (labels := table.role("labels")) and record["labels"]:
            steps = {"content": "values", "steps": record["labels"]["steps"], "scaling": None}
            labels = restored_field(steps, labels.typed).read(labels.typed)
            table = replace(table, roles={**table.roles, "labels": [labels]})
        features = names if table.array is None else table.names
        return table, Saved(Schema(fields, features, scale), kept)

    def _check(self, record: Record, features: Features) -> None:
        if record["values"] and record["values"] != saving.array_digest(features):
            raise self._other_data(_OTHER_VALUES)
        kept = np.isin(np.arange(record["rows"]), features.index.positions)
        if record["dropped"] not in (None, saving.dropped_text(kept)):
            raise self._other_data(": other rows were dropped")
        found = saving.role_digests(features)
        if record["labels"] and record["labels"]["rows"] != found["labels"]["rows"]:
            raise self._other_data(": the labels differ")
        if record["weights"] != found["weights"]:
            raise self._other_data(": the weights differ")

    def _named(self, texts: list[str]) -> list[Any]:
        """Find the columns whose names, of any type, the file holds as these texts."""
        names = defaultdict(list)
        for name in self.table.all_names:
            names[str(name)].append(name)
        if absent := [text for text, count in Counter(texts).items() if len(names[text]) < count]:
            raise self._other_data(f", which had {listed(absent)}")
        return [names[text].pop(0) for text in texts]

    def _other_data(self, fault: str) -> OtherDataError:
        return OtherDataError(f"{self.path.name} was saved with other data{fault}.")
