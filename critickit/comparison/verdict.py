"""A comparison in a sentence or two: what to act on, with its figures, and how large it all is."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from critickit.arguments import counted, joined
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import MOST_UNNAMED, Comparison
from critickit.comparison.findings import Finding, RowFinding
from critickit.data.formatting import column_name, figure, percent
from critickit.data.group_stats import PROBE_ROWS, RELATED
from critickit.data.statements import Kind

MOST_WORDS, MOST_CLAUSES, MOST_NAMED = 50, 3, 2
#: A change in a smaller share of the rows is left to the columns' own texts.
SLIGHT = 0.01
#: A fault's weight is its size times this. A claim outweighed by this factor is dropped.
DWARFING = 4
#: A claim of at least this weight is never dropped for being outweighed.
WEIGHTY = 0.05
_ALLOWANCES = {
    "period": ", given how much their periods vary",
    "block": ", given how alike their neighbouring rows are",
}


@dataclass
class _Claim:
    """The same findings in one or more columns."""

    findings: list[Finding]
    #: The key for ranking claims: a share of the rows, weighted by the findings' urgency.
    effect: float
    changes: list[ColumnChange] = field(default_factory=list)

    @property
    def columns(self) -> list[Hashable]:
        """The columns that it accounts for."""
        return [*(each.name for each in self.changes), *self.findings[0].swapped_with]

    def clause(self, *, dated: bool = False) -> str:
        plural = len(self.changes) > 1
        predicates = [
            each.said.predicate(plural=plural, dated=dated and not number)
            for number, each in enumerate(self.findings)
        ]
        return f"{_names(self.changes)} {' and '.join(predicates)}"


def verdict(found: Comparison) -> str:
    if not found.differs:
        noun, cause = found.pair.blocks.noun, _reservation(found)
        if not found.testable:
            return f"The two sets have too few {noun}s to tell whether they differ{cause}."
        given = _ALLOWANCES.get(noun, "")
        return f"The two sets do not differ by more than chance would make them{given}{cause}."
    splitting = [each for each in found.leading if each.splits]
    changed = [each for each in found.leading if not each.splits]
    # Where the kernel still sees a column that leads, the joint tests cannot speak of the rest.
    rest = found.rest_differs and bool(
        found.changed or found.correlation or found.duplicates or found.set_aside == found.leading
    )
    if not changed and not rest:
        return _only_split(found, splitting)
    size = max([found.rest_size * rest, *(each.effect for each in changed)])
    closing = f"The sets differ in {_share(size)} of their rows"
    closing += f", apart from their split by {_names(splitting)}" if splitting else ""
    changed += found.changed * rest
    if opening := _opening(found, changed, MOST_WORDS - len(closing.split())):
        return f"{_capital(opening)}. {closing}."
    if changed and found.columns_speak:
        return f"{closing}. Only {_names(changed)} changed, and slightly."
    cause = f"{counted(len(changed), 'column')} changed" if changed else "No single column shows it"
    return f"{closing}. {cause}: see the examples, which are the rows whose change is largest."


def correlation_text(found: Comparison) -> str | None:
    link = found.correlation if found.columns_speak else None
    return f"{_capital(link.text)}." if link else None


def _opening(found: Comparison, changed: list[ColumnChange], words: int) -> str:
    """Word the weightiest claims within a limit of ``words``, and mention other changed columns."""

    def text(told: Sequence[_Claim | RowFinding]) -> str:
        clauses = [
            each.clause(dated=each is told[0]) if isinstance(each, _Claim) else each.text
            for each in told
        ]
        covered = {name for each in told for name in each.columns}
        untold = [each for each in changed if each.name not in covered]
        if len(untold) == 1:
            clauses.append(f"{_names(untold)} changed too")
        elif untold:
            clauses.append(f"{len(untold):,} more columns changed")
        return ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))

    claims = _candidates(found, changed)
    texts = [text(claims[:count]) for count in range(min(len(claims), MOST_CLAUSES), 0, -1)]
    if claims and isinstance(first := claims[0], _Claim):
        texts.append(text([replace(first, findings=first.findings[:1])]))
    return next((each for each in texts if len(each.split()) <= words), "".join(texts[-1:]))


def _candidates(found: Comparison, changed: list[ColumnChange]) -> list[_Claim | RowFinding]:
    """The claims that are large enough for the verdict, the weightiest first."""
    claims: list[_Claim | RowFinding] = []
    if duplicates := found.duplicates:
        others = [each for each in changed if each.name not in duplicates.columns]
        # Another change makes rows repeat too, so duplicates are told only as the cause.
        if not any(each.severe or each.effect > duplicates.effect for each in others):
            claims, changed = [duplicates] * (duplicates.effect >= SLIGHT), others
    if found.columns_speak:
        claims += [*_uncorrelated(found, _claims(changed)), *filter(None, [found.correlation])]
    else:
        claims += _claims([each for each in changed if each.leads])[:1]
    claims.sort(key=lambda each: -each.effect)
    return [each for each in claims if each.effect >= min(claims[0].effect / DWARFING, WEIGHTY)]


def _claims(changes: Sequence[ColumnChange], least: float = SLIGHT) -> list[_Claim]:
    """Turn changes into claims, the weightiest first. Columns with the same wording share one."""
    claims: dict[str, _Claim] = {}
    for change in changes:
        weights = {each: _weight(each, change, least) for each in change.findings}
        ranked = sorted((each for each in weights if weights[each] >= 0), key=lambda e: -weights[e])
        # Its weightiest finding and, if either is a fault, the next.
        told = ranked[: 1 + any(each.severe for each in ranked[:2])]
        if told and not any(change.name in c.findings[0].swapped_with for c in claims.values()):
            key = " ".join(each.said.text for each in told)
            claims.setdefault(key, _Claim(told, weights[told[0]])).changes.append(change)
    return sorted(claims.values(), key=lambda each: -each.effect)


def _weight(finding: Finding, change: ColumnChange, least: float) -> float:
    """A finding's share of the rows, weighted by urgency, or −1 if the share is under ``least``."""
    share = change.effect if finding.share is None or change.leads else finding.share
    share = finding.distance or share
    outliers = finding.severe and finding.said.kind is Kind.LONGER_TAIL  # a few spoil every sum
    if share < least and not outliers:
        return -1
    if finding.severe:
        return share * DWARFING
    # That some of many customers or aircraft have come and gone is seldom something to act on.
    turnover = finding.said.kind in (Kind.NEW_CLASSES, Kind.LOST_CLASSES, Kind.MIX)
    return share / DWARFING if turnover else share


def _uncorrelated(found: Comparison, claims: list[_Claim]) -> Iterator[_Claim]:
    """Drop each claim of drift whose column is strongly rank-correlated with an earlier one's."""
    told: list[pd.Series[float]] = []
    for claim in claims[:MOST_UNNAMED]:
        (column,), first = found.pair.sampled([claim.changes[0].place]), claim.findings[0]
        # Columns that move together, as a stone's weight and price do, each seem to have a factor.
        fault = first.recoded if first.said.kind is Kind.CONVERTED else first.severe
        if not (column.has_levels or column.kind == "embedding" or fault):
            ranks = pd.Series(column.values[:: len(column.values) // PROBE_ROWS + 1]).rank()
            correlations = pd.concat([ranks, *told], axis=1).corr().to_numpy()[0, 1:]
            if (np.abs(correlations) > RELATED).any():
                continue
            told.append(ranks)
        yield claim


def _only_split(found: Comparison, splitting: list[ColumnChange]) -> str:
    """The verdict where the sets differ only in the columns that they were split by."""
    first, *others = splitting
    how = first.findings[0].said.predicate(dated=True)
    text = f"{column_name(first.name)} separates the sets, and {how}."
    text += f" So {'do' if others[1:] else 'does'} {_names(others)}." if others else ""
    if len(splitting) < len(found.columns):
        text += f" No other column has clearly changed{_reservation(found)}."
    return _capital(text)


def _reservation(found: Comparison) -> str:
    """A caveat on what is not significant, but would make a bare "no change" misleading."""
    if not found.columns_speak:
        return ""
    rest = [each for each in found.columns if not (found.differs and each.leads)]
    if close := _claims([each for each in rest if each.changed]):
        return f", though there is a hint that {close[0].clause(dated=True)}"
    if odd := _claims([each for each in rest if not each.changed], least=0):
        return f", though {odd[0].clause()}"
    overlaps = found.overlap.shared.any() and not found.leading
    return found.overlap.clause(found.pair) if overlaps else ""


def _share(size: float) -> str:
    share = percent(size) if size >= 0.005 else f"{figure(100 * size, 1)}%"
    return f"at least {share}" if size < 0.995 else share


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _names(changes: Sequence[ColumnChange]) -> str:
    names = [column_name(each.name) for each in changes]
    return joined(names, MOST_NAMED + (len(names) == MOST_NAMED + 1))
