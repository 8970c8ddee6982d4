"""What a reader needs to judge a finding: its story, the rows beside it, and the votes."""

from collections import Counter
from weakref import WeakKeyDictionary

import numpy as np

from critickit.auditing.auditing import Audit
from critickit.auditing.cells import as_text, text_counts, typed_value
from critickit.auditing.finding import Cause, Finding, excerpt, shown, title
from critickit.auditing.forms import form
from critickit.auditing.rows import is_private
from critickit.auditing.spellings import MOST_COMPARED, grouped, is_mistyped
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import map_rows
from critickit.core.distances import squared_distances
from critickit.data.columns import MISSING, Column

#: How many similar rows are shown beside a finding, and how many for each class or group.
SIMILAR_ROWS, ROWS_OF_A_CLASS = 3, 2
#: The sentence for a story of several cells, by cause. Its first finding fills in the blanks.
STORIES: dict[Cause, str] = {
    "spelling": "{column} has typos or other spellings, such as {value}{meant}.",
    "dependency": "{column} disagrees with {other}, such as {value}{meant}.",
    "default": "{column} is {value} in rows that share no {other}, as if a form had filled it in.",
    "id": "{column} has values that different rows share, such as {value}.",
    "gap": "{column} has gaps that rows with the same {other} can fill.",
    "placeholder": "{column} has words for no value, such as {value}.",
    "code": "{column} has numbers that seem to stand for no value, such as {value}.",
    "stray": "{column} has values that cannot be read, such as {value}.",
    "format": "{column} has values in another form, such as {value}{meant}.",
    "garbled": "{column} has garbled text, such as {value}{meant}.",
    "misplaced": "{column} is mixed up with the column beside it, such as {value}{meant}.",
    "factor": "{column} has values that are off by a factor, such as {value}{meant}.",
    "far": "{column} has values far from all others, such as {value}.",
    "prediction": "{column} has values that do not suit their rows, such as {value}{meant}.",
    "label": "{column} has labels that belie their rows, such as {value}{meant}.",
}
#: Kept for as long as each column lives, since every finding of a story asks for them again.
_FORMS: WeakKeyDictionary[Column, Counter[str]] = WeakKeyDictionary()


def story_text(story: list[Finding]) -> str:
    first = story[0]
    if first.cause == "twin" and story[1:]:
        return "Some rows repeat or nearly repeat an earlier row."
    if not (story[1:] and first.column and first.cause in STORIES):
        return first.text
    value, meant = typed_value(first.column, first.row), first.suggestion
    return STORIES[first.cause].format(
        column=title(first.column),
        value=shown(value, meant),
        meant="" if meant is None else f" for {shown(meant, value)}",
        other=next((title(each) for each in first.rule or () if each is not first.column), ""),
    )


def votes(finding: Finding) -> tuple[str, list[tuple[str, int, bool]]]:
    """A heading, and the competing values for a cell, each as (text, rows, is the cell's own)."""
    row, column = finding.row, finding.column
    if column and finding.rule and not is_private(finding.rule[1]):
        key, column = finding.rule
        value = "the same" if is_private(key) else excerpt(as_text(typed_value(key, row)))
        heading = f"{title(column)} where {title(key)} is {value or MISSING}"
        counts = _counts(column, np.flatnonzero(_in_group(key, row)))
    elif not column or is_private(column) or finding.cause not in ("spelling", "format"):
        return "", []
    elif finding.cause == "format":
        heading, counts = f"Forms in {title(column)}", _by_form(column, finding.value)
    else:
        heading, counts = f"Spellings in {title(column)}", text_counts(column.typed)
        meant = as_text(finding.suggestion)
        near = [text for text, _ in counts.most_common(MOST_COMPARED) if is_mistyped(text, meant)]
        counts = +Counter({text: counts[text] for text in (*near, finding.value, meant)})
    own, usual = as_text(typed_value(column, row)) or MISSING, counts.most_common(1)[0][0]
    return heading, [
        (excerpt(text, own if text == usual else usual), count, text == own)
        for text, count in counts.most_common()
    ]


def rows_beside(found: Audit, finding: Finding) -> list[tuple[str, list[int]]]:
    """Titled lists of rows to compare a finding with: its twin, or the nearest unflagged rows."""
    audited, row, column = found.audited, finding.row, finding.column
    if finding.twin is not None:
        return [("its twin" if column is None else f"same {title(column)}", [finding.twin])]

    # A row that is itself worth a look would be poor evidence.
    sound = np.ones(len(audited.index), bool)
    sound[found.doubtful_rows] = False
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
    values = key.typed.values
    return np.asarray(np.isnan(values) if np.isnan(values[row]) else values == values[row])


def _counts(column: Column, rows: Ints) -> Counter[str]:
    """Tally these rows' cells, as they were typed."""
    _, firsts, counts = np.unique(column.typed.values[rows], return_index=True, return_counts=True)
    total: Counter[str] = Counter()
    for row, count in zip(rows[firsts].tolist(), counts.tolist(), strict=True):
        total[as_text(typed_value(column, row)) or MISSING] += count
    return total


def _by_form(column: Column, own: str) -> Counter[str]:
    """Tally the forms, each under its commonest text. The cell's own text is counted apart."""
    counts = text_counts(column.typed)
    if column not in _FORMS:
        groups = grouped(counts, form)
        _FORMS[column] = Counter({next(iter(each)): each.total() for each in groups})
    others = {
        f"like {text}": count - counts[own] * (form(text) == form(own))
        for text, count in _FORMS[column].items()
    }
    return +Counter({**others, own: counts[own]})


def _distances(found: Audit, row: int, ignored: Bools | None = None) -> Floats:
    """Squared distances from one row to all, without the ``ignored`` columns of the points."""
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
