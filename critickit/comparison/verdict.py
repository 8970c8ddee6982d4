"""A comparison in a sentence or two: what to act on, with its figures, and how large it all is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from critickit.arguments import counted, joined
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import Comparison
from critickit.comparison.findings import Finding
from critickit.comparison.rows import RowFinding, changed_duplicates, changed_link
from critickit.data.formatting import column_name, figure, percent
from critickit.data.group_stats import PROBE_ROWS, RELATED
from critickit.data.statements import Kind, Sides

MOST_WORDS, MOST_CLAUSES, MOST_NAMED = 50, 3, 2
#: A change in a smaller share of the rows is left to the columns' own texts.
SLIGHT = 0.01
#: A fault weighs so many times its size, and no claim stands beside one so many times its weight.
DWARFING = 4
#: A claim of this weight stands beside any.
WEIGHTY = 0.05
#: Of an array with more columns, their numbers tell a reader nothing.
MOST_UNNAMED = 40
_EXAMPLES = "see the examples, which are the rows whose change is largest"


@dataclass
class _Claim:
    """The same findings in one or more columns."""

    findings: list[Finding]
    weight: float
    columns: list[ColumnChange] = field(default_factory=list)

    def clause(self, *, dated: bool = False) -> str:
        plural = len(self.columns) > 1
        predicates = [
            each.said.predicate(plural=plural, dated=dated and not number)
            for number, each in enumerate(self.findings)
        ]
        return f"{_names(self.columns)} {' and '.join(predicates)}"

    def swaps(self, change: ColumnChange) -> bool:
        said = self.findings[0].said
        return said.kind is Kind.SWAPPED and said.about == (column_name(change.name),)


def verdict(found: Comparison) -> str:
    if not found.testable and not found.differs:
        units = f"{found.pair.units.noun}s"
        return (
            f"The two sets have too few {units} to tell whether they differ{_reservation(found)}."
        )
    if not found.differs:
        varying = ", given how much their periods vary" * (found.pair.units.noun == "period")
        cause = varying + _reservation(found)
        return f"The two sets do not differ by more than chance would make them{cause}."
    splitting = [each for each in found.leading if each.splits]
    changed = [each for each in found.leading if not each.splits]
    # Where the kernel still sees a column that leads, the joint tests cannot speak of the rest.
    rest = found.rest_differs and bool(
        found.changed or found.link or found.repeats or found.set_aside == found.leading
    )
    if not changed and not rest:
        return _only_split(found, splitting)
    size = max([found.rest_size * rest, *(each.effect for each in changed)])
    closing = f"The sets differ in {_share(size)} of their rows"
    closing += f", apart from their split by {_names(splitting)}" if splitting else ""
    changed += found.changed * rest
    opening = _opening(found, changed, MOST_WORDS - len(closing.split()))
    if opening:
        return f"{_capital(opening)}. {closing}."
    if changed and columns_speak(found):
        return f"{closing}. Only {_names(changed)} changed, and slightly."
    cause = f"{counted(len(changed), 'column')} changed" if changed else "No single column shows it"
    return f"{closing}. {cause}: {_EXAMPLES}."


def columns_speak(found: Comparison) -> bool:
    """Which of many pixels or coordinates changed most tells the reader nothing."""
    layout = found.features.layout
    return layout.columns is not None or len(layout.names) <= MOST_UNNAMED


def sizes_text(found: Comparison) -> str:
    n, m = np.bincount(found.after).tolist()
    groups, after = found.pair.groups, "after" if found.sides == Sides() else found.sides.now
    grouped = (
        "" if groups is None else f", in {counted(len(np.unique(groups)), found.pair.units.noun)}"
    )
    return f"{counted(n, 'row')} {found.sides.then}, {m:,} {after}{grouped}"


def p_text(found: Comparison) -> str:
    """More permutations might lower the least p-value that these can give."""

    def text(p_value: float) -> str:
        least = round(p_value * (found.pair.options.permutations + 1)) == 1
        return f"{figure(p_value, 2)}{' or less' * least}"

    rest = found.set_aside and len(found.set_aside) < len(found.columns)
    return text(found.p_value) + f" ({text(found.rest_p_value)} for the rest)" * bool(rest)


def link_text(found: Comparison) -> str | None:
    link = changed_link(found) if columns_speak(found) else None
    return f"{_capital(link.clause)}." if link else None


def _opening(found: Comparison, changed: list[ColumnChange], words: int) -> str:
    """The weightiest claims that fit in so many words, and the columns that they leave untold."""
    claims = _candidates(found, changed)

    def text(told: Sequence[_Claim | RowFinding]) -> str:
        clauses = [
            each.clause(dated=each is told[0]) if isinstance(each, _Claim) else each.clause
            for each in told
        ]
        covered = [column for each in told if isinstance(each, _Claim) for column in each.columns]
        untold = [each for each in changed if each not in covered and not _echoes(each, told)]
        if len(untold) == 1:
            clauses.append(f"{_names(untold)} changed too")
        elif untold:
            clauses.append(f"{len(untold):,} more columns changed")
        return ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))

    texts = [text(claims[:count]) for count in range(min(len(claims), MOST_CLAUSES), 0, -1)]
    if claims and isinstance(first := claims[0], _Claim):
        texts.append(text([replace(first, findings=first.findings[:1])]))
    return next((each for each in texts if len(each.split()) <= words), "".join(texts[-1:]))


def _candidates(found: Comparison, changed: list[ColumnChange]) -> list[_Claim | RowFinding]:
    """All that is worth saying, the weightiest first."""
    speak, claims = columns_speak(found), list[_Claim | RowFinding]()
    duplicates = changed_duplicates(found)
    others = [each for each in changed if duplicates and not _echoes(each, [duplicates])]
    # Another change makes rows repeat too, so duplicates are told only where they are the cause.
    if duplicates and not any(each.severe or each.effect > duplicates.weight for each in others):
        claims, changed = [duplicates] * (duplicates.weight >= SLIGHT), others
    if speak:
        claims += [*_distinct(found, _claims(changed)), *filter(None, [changed_link(found)])]
    else:
        claims += _claims([each for each in changed if each.leads])[:1]
    claims.sort(key=lambda each: -each.weight)
    return [each for each in claims if each.weight >= min(claims[0].weight / DWARFING, WEIGHTY)]


def _echoes(change: ColumnChange, told: Sequence[_Claim | RowFinding]) -> bool:
    """Whether one of these already speaks for it: a swap, a link, or duplicated rows."""
    if any(isinstance(each, RowFinding) and change.name in each.linked for each in told):
        return True
    kinds = {each.said.kind for each in change.findings}
    if kinds == {Kind.MORE_REPEATS}:
        return any(isinstance(each, RowFinding) and each.duplicates for each in told)
    return any(isinstance(each, _Claim) and each.swaps(change) for each in told)


def _claims(changes: Sequence[ColumnChange], least: float = SLIGHT) -> list[_Claim]:
    """The weightiest first. Columns of which the very same would be said share a claim."""
    claims: dict[str, _Claim] = {}
    for change in changes:
        weights = {each: _finding_weight(each, change, least) for each in change.findings}
        ranked = sorted(
            (each for each in weights if weights[each] >= 0), key=lambda each: -weights[each]
        )
        # Its weightiest finding, and beside a fault or as one, the next.
        told = ranked[: 1 + any(each.severe for each in ranked[:2])]
        if told and not any(each.swaps(change) for each in claims.values()):
            key = " ".join(each.said.text for each in told)
            claims.setdefault(key, _Claim(told, weights[told[0]])).columns.append(change)
    return sorted(claims.values(), key=lambda each: -each.weight)


def _finding_weight(finding: Finding, change: ColumnChange, least: float) -> float:
    """By the share of rows that it is about, or −1 if that is under ``least``."""
    share = change.effect if finding.share is None or change.leads else finding.share
    # A few wild values can spoil every sum.
    wild = finding.severe and finding.said.kind is Kind.LONGER_TAIL
    if share < least and not wild:
        return -1
    if finding.severe:
        return share * DWARFING
    # That some of many customers or aircraft have come and gone is seldom something to act on.
    turnover = finding.said.kind in (Kind.NEW_CLASSES, Kind.LOST_CLASSES, Kind.MIX)
    return share / DWARFING if turnover else share


def _distinct(found: Comparison, claims: list[_Claim]) -> Iterator[_Claim]:
    """Passes over a mild change in a column that all but duplicates one which is told before it."""
    told: list[pd.Series[float]] = []
    for claim in claims[:MOST_UNNAMED]:
        (column,) = found.pair.sampled([claim.columns[0].place])
        first = claim.findings[0]
        # Columns that move together, as a stone's weight and price do, each seem to have a factor.
        fault = first.recoded if first.said.kind is Kind.CONVERTED else first.severe
        if column.has_levels or column.kind == "embedding" or fault:
            yield claim
            continue
        ranks = pd.Series(column.values[:: len(column.values) // PROBE_ROWS + 1]).rank()
        pairs = pd.concat([ranks, *told], axis=1).corr().to_numpy()[0, 1:]
        if not (np.abs(pairs) > RELATED).any():
            told.append(ranks)
            yield claim


def _only_split(found: Comparison, splitting: list[ColumnChange]) -> str:
    first, *others = splitting
    how = first.findings[0].said.predicate(dated=True)
    text = f"{column_name(first.name)} separates the sets, and {how}."
    text += f" So {'do' if others[1:] else 'does'} {_names(others)}." if others else ""
    if len(splitting) < len(found.columns):
        text += f" No other column has clearly changed{_reservation(found)}."
    return _capital(text)


def _reservation(found: Comparison) -> str:
    """What falls short of proof, and yet would make a bare "no change" too comforting."""
    if not columns_speak(found):
        return ""
    rest = [each for each in found.columns if not (found.differs and each.leads)]
    if close := _claims([each for each in rest if each.changed]):
        return f", though there is a hint that {close[0].clause(dated=True)}"
    if odd := _claims([each for each in rest if not each.changed], least=0):
        return f", though {odd[0].clause()}"
    return _overlap(found) if found.shared.any() and not found.leading else ""


def _overlap(found: Comparison) -> str:
    old, new = (np.bincount(found.keys, rows) for rows in (~found.after, found.after))
    own = zip((old - new, new - old), found.sides, strict=True)
    parts = [f"{rows.clip(0).sum():,.0f} only in {side}" for rows, side in own if rows.max() > 0]
    shared = counted(int(np.minimum(old, new).sum()), "row")
    aside = ", IDs aside" * bool(found.pair.ids)
    return f"; they have {shared} in common{aside}, with {joined(parts)}" if parts else ""


def _share(size: float) -> str:
    share = percent(size) if size >= 0.005 else f"{figure(100 * size, 1)}%"
    return f"at least {share}" if size < 0.995 else share


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _names(changes: Sequence[ColumnChange]) -> str:
    names = [column_name(each.name) for each in changes]
    return joined(names, MOST_NAMED + (len(names) == MOST_NAMED + 1))
