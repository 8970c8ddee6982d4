"""What a reader needs to judge a finding: its story, the rows beside it, and the votes."""

from collections import Counter

import numpy as np

from critickit.auditing.auditing import Audit
from critickit.auditing.finding import Cause, Finding, contrasted, excerpt, title
from critickit.auditing.texts import MOST_COMPARED, is_mistyped, shape
from critickit.core.arrays import Bools, Floats
from critickit.core.blocks import map_rows
from critickit.core.distances import squared_distances
from critickit.data.columns import Column

SIMILAR_ROWS = 3
ROWS_OF_A_CLASS = 2
#: How a story of several rows is told, by its first finding. Other stories keep that one's text.
STORIES: dict[Cause, str] = {
    "spelling": "{column} has typos, such as {value} for {meant}.",
    "dependency": "{column} disagrees with {other}, such as {value} for {meant}.",
    "gap": "{column} has gaps that rows with the same {other} can fill.",
    "placeholder": "{column} has words for no value, such as {value}.",
    "stray": "{column} has values that are no numbers, such as {value}.",
    "shape": "{column} has values of another form, such as {value}.",
    "garbled": "{column} has garbled text, such as {value}.",
}


def story_text(story: list[Finding]) -> str:
    first = story[0]
    if len(story) == 1 or not first.column or first.cause not in STORIES:
        return first.text
    value, meant = contrasted(first.column.written(first.row), first.meant)
    if first.column.kind == "number" and not first.column.strays:
        value, meant = first.column.written(first.row), first.meant
    other = next((title(each) for each in first.rule or () if each is not first.column), "")
    return STORIES[first.cause].format(
        column=title(first.column), value=value, meant=meant, other=other
    )


def changes(story: list[Finding]) -> list[tuple[str, str, list[int]]]:
    """What the story's cells hold, what was probably meant, and their rows. The commonest first."""
    rows: dict[tuple[str, str], list[int]] = {}
    for finding in story:
        if finding.column:
            own, meant = finding.column.written(finding.row), finding.meant
            rows.setdefault((excerpt(own, meant), excerpt(meant, own)), []).append(finding.row)
    return sorted(((*pair, own) for pair, own in rows.items()), key=lambda each: -len(each[2]))


def votes(finding: Finding) -> tuple[str, list[tuple[str, int, bool]]]:
    """A title, and the values that the cell was set against: their rows, and which is its own."""
    row, column = finding.row, finding.column
    if column and finding.rule:
        key, column = finding.rule
        rows = np.flatnonzero(_in_group(key, row)).tolist()
        heading = f"{title(column)} where {title(key)} is {excerpt(key.written(row))}"
        counts, own = Counter(map(column.written, rows)), column.written(row)
    elif column and finding.cause in ("spelling", "shape"):
        levels = zip(column.levels, column.counts.tolist(), strict=True)
        counts = Counter({level: count for level, count in levels if isinstance(level, str)})
        heading, own = f"Spellings in {title(column)}", column.written(row)
        if finding.cause == "shape":
            heading, counts = f"Forms in {title(column)}", _by_shape(counts, own)
        else:
            near = [text for text, _ in counts.most_common(MOST_COMPARED)] + [own]
            counts = Counter({t: counts[t] for t in near if is_mistyped(t, finding.meant)})
    else:
        return "", []
    usual = counts.most_common(1)[0][0]
    return heading, [
        (excerpt(text, own if text == usual else usual), count, text == own)
        for text, count in counts.most_common()
    ]


def rows_beside(found: Audit, finding: Finding) -> list[tuple[str, list[int]]]:
    """Groups of rows, each under its title."""
    audited, row, column = found.audited, finding.row, finding.column
    if finding.kind == "twin":
        return [("its twin", [int(found.twins.earlier[row])])]

    # A row that is itself worth a look would be poor evidence.
    sound = np.ones(len(audited.index), bool)
    sound[[each.row for each in found.findings]] = False
    if finding.kind == "label" and audited.labels and found.labels:
        labels, distances = audited.labels, _distances(found, row)
        return [
            (
                f"nearest labelled {labels.text(code)}",
                _nearest(distances, sound & (labels.values == code), ROWS_OF_A_CLASS),
            )
            for code in (found.labels.suggested[row], labels.values[row])
        ]
    if column is None:
        return [("nearest rows", _nearest(_distances(found, row), sound, SIMILAR_ROWS))]
    place = audited.measured.index(column) if column in audited.measured else -1
    distances = _distances(found, row, np.asarray(audited.owners == place) if place >= 0 else None)
    if finding.rule:
        key, dependent = finding.rule
        group = _in_group(key, row) & ~dependent.missing
        values, counts = np.unique(dependent.values[group], return_counts=True)
        majority = group & np.isin(dependent.values, values[counts == counts.max(initial=0)])
        ranked = np.where(sound, distances, np.inf)
        return [(f"same {title(key)}", _nearest(ranked, majority, ROWS_OF_A_CLASS))]
    return [("otherwise most alike", _nearest(distances, sound & ~column.missing, SIMILAR_ROWS))]


def _in_group(key: Column, row: int) -> Bools:
    key = key.strays if key.strays and key.missing[row] else key
    return np.asarray(key.values == key.values[row])


def _by_shape(counts: Counter[str], own: str) -> Counter[str]:
    """The rows of each shape, under its commonest text. The cell's own text stands alone."""
    examples: dict[str, str] = {}
    total: Counter[str] = Counter()
    for text, count in counts.most_common():
        total[text if text == own else f"like {examples.setdefault(shape(text), text)}"] += count
    return total


def _distances(found: Audit, row: int, ignored: Bools | None = None) -> Floats:
    points = found.audited.points
    used = slice(None) if ignored is None else ~ignored
    own = points[[row]][:, used]
    distances: Floats = map_rows(
        lambda block: squared_distances(own, block[:, used])[0], points, "Finding similar rows"
    )
    return distances


def _nearest(distances: Floats, allowed: Bools, count: int) -> list[int]:
    rows = np.flatnonzero(allowed)
    return list(rows[np.argsort(distances[rows], kind="stable")[:count]].tolist())
