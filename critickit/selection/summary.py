"""A step of a selection in plain words: its groups, its criticisms and its warnings."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from critickit.arguments import counted, joined
from critickit.core.arrays import Ints, largest_first
from critickit.data.facts import Values
from critickit.data.features import Features
from critickit.data.formatting import column_title, isolated, percent, visible
from critickit.data.group_stats import differences
from critickit.data.keywords import Keywords, name_column, prose_column
from critickit.data.marks import group_marks
from critickit.data.statements import Statement, quoted, written
from critickit.data.tables import Table
from critickit.data.words import Words
from critickit.prose import Section, markdown
from critickit.selection.balance import shown_balance, verdict
from critickit.selection.history import Pick
from critickit.selection.profile import shown_marks
from critickit.selection.snapshot import Snapshot

MOST_ITEMS = 50
MOST_DIFFERENCES = 2
MOST_QUOTED_LETTERS = 140
#: The most groups of each role, and the most columns of each kind, that an overview names.
MOST_LINES, MOST_NAMED = 3, 8
_SIDES = (
    "A row is under-represented where {} has more rows like it than the prototypes "
    "suggest, and over-represented where it has fewer."
)
_FAR = "Rows that lie close together, and far from every earlier pick, may be a rare kind."
_READ_AS = {
    "number": "numbers",
    "boolean": "classes",
    "category": "classes",
    "text": "classes",
    "ordinal": "ordered classes",
    "date": "dates",
    "time": "times of day",
    "duration": "durations",
    "embedding": "vectors",
}


@dataclass(frozen=True)
class Mention:
    """A group in a few words."""

    row: int
    #: Its pick's place among those of its role, from 1.
    number: int
    size: str
    text: str


@dataclass(frozen=True)
class Overview:
    """The opening of a screen: how the data was read, and its largest and its rare groups."""

    reading: str
    largest: list[Mention]
    rare: list[Mention]


def summary(snapshot: Snapshot) -> str:
    return markdown(sections(snapshot))


def sections(snapshot: Snapshot) -> list[Section]:
    """The summary's sections: a few sentences on what was found, and then the details."""
    found = [Section("", _opening(snapshot))]
    if snapshot.target and (shown := shown_balance(snapshot)):
        items = (f"{column_title(each.feature)}: {each.text}." for each in shown)
        found.append(Section("Balance", verdict(snapshot, shown), tuple(items)))
    if snapshot.state.prototypes:
        found.append(_groups(snapshot))
    if snapshot.state.criticisms:
        found.append(_criticisms(snapshot))
    if snapshot.doubts:
        found.append(Section("Warnings", "", tuple(doubt.text for doubt in snapshot.doubts)))
    return found


def _opening(snapshot: Snapshot) -> str:
    features, state = snapshot.features, snapshot.state
    sentences = [f"This is a summary of {_kept_size(snapshot.population)}"]
    if snapshot.target:
        sentences = [
            f"These picks come from a pool of {_kept_size(features)}, and are to resemble a "
            f"target of {_kept_size(snapshot.target)}"
        ]
    if features.layout.names:
        sentences[0] += f", by {counted(len(features.layout.names), 'feature')}"
    if count := len(state.prototypes):
        sentences.append(
            f"It has {counted(count, 'prototype')}: a prototype is a real row that stands for "
            f"its group, the rows{' of the target' * bool(snapshot.target)} that are nearest to it"
        )
    else:
        sentences.append("It has no prototype yet, that is, no row that stands for others")
    if count > 1:
        largest, smallest = percent(snapshot.shares.max()), percent(snapshot.shares.min())
        sentences.append(
            f"The largest group holds {largest} of {snapshot.subject}, and the smallest {smallest}"
        )
    if state.criticisms:
        sentences.append(
            f"It has {counted(len(state.criticisms), 'criticism')}: a criticism is a row of a "
            "kind that the prototypes describe badly"
        )
    if state.excluded:
        sentences.append(f"It excludes {counted(len(state.excluded), 'row')} from being picked")
    if snapshot.population.weights is not None:
        sentences.append("All shares count each row by its weight")
    return ". ".join(sentences) + "."


def _kept_size(features: Features) -> str:
    kept, given = len(features.index), len(features.index.given)
    return f"{kept:,} of the " * (kept < given) + counted(given, "row")


def _groups(snapshot: Snapshot) -> Section:
    features, picks, shares = snapshot.population, snapshot.state.prototypes, snapshot.shares
    order = largest_first(shares)
    listed, rest = order[:MOST_ITEMS], order[MOST_ITEMS:]
    groups = [snapshot.group(picks[slot].row) for slot in listed]
    described = zip(listed, group_marks(features, groups, word_shares=True), strict=True)
    items = [_group(snapshot, picks[slot], shares[slot], apart) for slot, apart in described]
    if rest.size:
        share = percent(shares[rest].sum())
        others = counted(len(rest), "more group")
        items.append(f"Left unlisted: {others}, with {share} of {snapshot.subject}.")
    text = "The largest comes first."
    if features.describable:
        against = "the whole target" if snapshot.target else "all rows"
        text += f" What sets a group apart is given against {against}."
    if snapshot.uncovered_classes:
        text += f" No prototype has the label {joined(snapshot.uncovered_classes, 5, 'or')}."
    return Section("Groups", text, tuple(items))


def _group(snapshot: Snapshot, pick: Pick, share: float, apart: list[Statement]) -> str:
    features, members = snapshot.features, snapshot.group(pick.row)
    sentences = [
        f"{_subject(features, pick)} stands for {percent(share)} of {snapshot.subject} "
        f"({counted(len(members), 'row')})"
    ]
    sentences += [f"{column_title(mark.feature)} is {mark.text}" for mark in apart]
    if features.describable and share and not apart:
        sentences.append("On average its rows are much like the rest")
    if label := _usual_label(snapshot.population, members):
        sentences.append(f"Its {label[0]} label is {label[1]}")
    return ". ".join(sentences) + "." + _quotation(features, pick.row)


def _usual_label(features: Features, members: Ints) -> tuple[str, str] | None:
    """A group's typical label, such as ("commonest", "Gentoo (91%)") or ("median", "192.7")."""
    if not (labels := features.quantity or features.labels):
        return None
    own = Values(labels, features.index.positions, features.weights).take(members)
    if own.empty:
        return None
    if features.quantity:
        return "median", written(labels, own.quantile(0.5))[0]
    code = int(own.shares(np.arange(len(labels.levels))).argmax())
    return "commonest", f"{quoted(labels, code)} ({percent(own.share(code).value)})"


def _criticisms(snapshot: Snapshot) -> Section:
    picks = snapshot.state.criticisms
    items = [_criticism(snapshot, pick) for pick in picks[:MOST_ITEMS]]
    if rest := len(picks[MOST_ITEMS:]):
        items.append(f"Left unlisted: {counted(rest, 'later criticism')}.")
    sides = _SIDES.format(snapshot.subject)
    text = " ".join(dict.fromkeys(_FAR if pick.far else sides for pick in picks))
    return Section("Criticisms", text, tuple(items))


def _criticism(snapshot: Snapshot, pick: Pick) -> str:
    features = snapshot.features
    if pick.far:
        members = snapshot.far_group(pick)
        (apart,) = group_marks(snapshot.population, [members], word_shares=True)
        sentences = [f"{_subject(features, pick)} stands for {counted(len(members), 'row')}"]
        sentences += [f"{column_title(mark.feature)} is {mark.text}" for mark in apart]
    else:
        side = "under" if snapshot.witness[pick.row] >= 0 else "over"
        sentences = [f"{_subject(features, pick)} is {side}-represented"]
    if neighbour := snapshot.neighbour(pick.row):
        nearest = f"Its nearest prototype is row {features.index.name(neighbour.prototype)}"
        if parts := _differences(features, pick.row, neighbour.prototype):
            nearest += f", from which it differs most in {' and '.join(parts)}"
        sentences.append(nearest)
    if snapshot.is_stale(pick):
        sentences.append("It was chosen under other prototypes or another kernel")
    return ". ".join(sentences) + "." + _quotation(features, pick.row)


def _differences(features: Features, row: int, other: int) -> list[str]:
    if not features.describable:
        return []
    found = differences(features, row, other, MOST_DIFFERENCES + len(features.layout.embeddings))
    return [
        f"{column_title(each.feature)} ({', against '.join(each.texts)})"
        for each in found
        if len(set(each.texts)) > 1  # skip values that read alike, as two vectors do
    ][:MOST_DIFFERENCES]


def _subject(features: Features, pick: Pick) -> str:
    name = f"Row {features.index.name(pick.row)}"
    return f"{name}, picked by hand," if pick.manual else name


def _quotation(features: Features, row: int) -> str:
    excerpt = _excerpt(features, row)
    return excerpt and f" It reads {excerpt}"


def _excerpt(features: Features, row: int, items: Keywords | None = None) -> str:
    """Quote the start of a row's item or of its free text. Empty if it has neither."""
    text = items.text(row) if items else None
    if not items and (column := prose_column(features)) is not None:
        text = features.source.record(features.index.positions[row])[column]
    if not isinstance(text, str):
        return ""
    start = textwrap.wrap(text, MOST_QUOTED_LETTERS, max_lines=1, placeholder="…")
    return f"“{isolated(visible(start[0]))}”" if start else ""


def overview(
    snapshot: Snapshot, by_features: bool = True, items: Keywords | None = None
) -> Overview:
    """How the data was read, its largest groups, and its first far criticisms.

    Where the features tell a reader nothing, as an embedding's do, ``items`` may have words.
    """
    features, state, shares = snapshot.features, snapshot.state, snapshot.shares
    whole = "target" if snapshot.target else "rows" if features.weights is None else "weight"

    def texts(rows: list[int], groups: list[Ints], plain: str) -> list[str]:
        traits = shown_marks(snapshot, groups, by_features, items)
        named = by_features and features.describable
        return [
            _in_brief(snapshot, row, members, apart, items)
            or (plain if named else f"like row {features.index.name(row)}")
            for row, members, apart in zip(rows, groups, traits, strict=True)
        ]

    slots = [slot for slot in largest_first(shares)[:MOST_LINES].tolist() if shares[slot]]
    rows = [state.prototypes[slot].row for slot in slots]
    said = texts(rows, list(map(snapshot.group, rows)), "much like the rest")
    largest = [
        Mention(row, slot + 1, f"{percent(shares[slot])} of the {whole}", text)
        for row, slot, text in zip(rows, slots, said, strict=True)
    ]
    rare = []
    far = [(number, pick) for number, pick in enumerate(state.criticisms, 1) if pick.far]
    for number, pick in far[:MOST_LINES]:
        members = snapshot.far_group(pick)
        (text,) = texts([pick.row], [members], "far from every other pick")
        rare.append(Mention(pick.row, number, counted(len(members), "row"), text))
    return Overview(_reading(features, snapshot.target), largest, rare)


def _in_brief(
    snapshot: Snapshot, row: int, members: Ints, apart: list[Statement], items: Keywords | None
) -> str:
    """Describe a group in one line: its usual label, what sets it apart, and an example."""
    features = snapshot.features
    parts = [f"{column_title(mark.feature)} {mark.brief}" for mark in apart]
    example = _name(features, row)
    if not parts and (excerpt := _excerpt(features, row, items)):
        parts, example = ["no word stands out"], excerpt
    if example:
        parts.append(f"{'namely' if len(members) == 1 else 'such as'} {example}")
    if label := _usual_label(snapshot.population, members):
        parts.insert(0, f"{label[0]} label {label[1]}")
    return "; ".join(parts)


def _name(features: Features, row: int) -> str:
    names, position = name_column(features), features.index.positions[row]
    return isolated(names.written(position)) if names and not names.missing[position] else ""


def _columns_with_gaps(source: Table) -> int:
    """Count the columns, used or not, that have an empty cell. Codes for gaps do not count."""
    typed = (column.typed for column in source.read(source.all_names))
    return sum(bool((c.missing & c.strays.missing if c.strays else c.missing).any()) for c in typed)


def _reading(features: Features, target: Features | None) -> str:
    layout, source = features.layout, features.source
    size = counted(len(features.index), "row")
    if dropped := len(features.index.given) - len(features.index):
        size += f" (and {dropped:,} dropped)"
    if target:
        size = f"A pool of {size} and a target of {len(target.index):,}"
    if features.gram is not None:
        return f"{size}, compared by a precomputed kernel."
    if layout.columns is None:
        if features.describable:
            return f"{size}, each of {counted(len(layout.names), 'number')}."
        return f"{size}, each of {' × '.join(map(str, layout.shape))} numbers."
    kinds = defaultdict(list)
    for column in layout.columns:
        kind = "words" if isinstance(column.conversion, Words) else _READ_AS[column.kind]
        kinds[kind].append(column_title(column.name))
    read = joined(f"{kind} ({joined(names, MOST_NAMED)})" for kind, names in kinds.items())
    sentences = [f"{size}, compared by their {read}."]
    if gappy := _columns_with_gaps(source):
        sentences.append(f"There are gaps in {counted(gappy, 'column')}.")
    used = set(layout.names)
    if unused := [column_title(name) for name in source.names if name not in used]:
        sentences.append(f"Left out: {joined(unused, MOST_NAMED)}.")
    return " ".join(sentences)
