"""The snapshot's reasons, with a card for each row that they name."""

from collections.abc import Mapping
from typing import Any

from critickit.data.formatting import column_title
from critickit.selection import reasons
from critickit.selection.profile import spreads
from critickit.selection.snapshot import Snapshot
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.protocol import Spread
from critickit.widgets.selection.galleries import beside
from critickit.widgets.selection.protocol import Change, Claim, Details, Pick

MOST_SWAPS = 20


def about_step(now: Snapshot, cards: Cards) -> Pick | Change | None:
    reason, card = now.reason, cards.card
    if reason is None:
        return None
    if isinstance(reason, reasons.PickReason):
        gain = reason.claim.gain
        return {
            "kind": reason.role,
            "manual": reason.manual,
            "text": reason.text,
            "claim": _claim(cards, reason.claim),
            "rivals": [
                {"card": card(each.row), "lead": each.gain - gain} for each in reason.rivals
            ],
        }
    kind: Any = reason.action
    return {
        "kind": kind,
        "card": None if reason.row is None else card(reason.row),
        "text": reason.text,
        "swaps": [(slot + 1, card(old), card(new)) for slot, old, new in reason.swaps[:MOST_SWAPS]],
        "trials": [
            {"gamma": each.gamma, "factor": each.factor, "score": each.score, "chosen": each.chosen}
            for each in now.steps[now.cursor - 1].trials
        ],
    }


def about_row(
    now: Snapshot, cards: Cards, row: int | None, remarks: Mapping[int, str]
) -> Details | None:
    if row is None:
        return None
    standing, state = now.standing(row), now.state
    peers = state.prototype_rows if standing.place == "prototype" else state.criticism_rows
    profiled = standing.place == "prototype" and cards.previewer.features_speak
    return {
        "card": cards.card(row),
        "place": standing.place,
        "number": peers.index(row) + 1 if row in peers else None,
        "text": standing.text,
        "remark": remarks.get(row, ""),
        "claims": [_claim(cards, claim) for claim in standing.claims],
        "witness": standing.witness,
        "beside": beside(now, cards, row),
        "spreads": _spreads(now, peers.index(row)) if profiled else [],
        "replaceable": standing.replaceable,
        "step": standing.step,
    }


def _spreads(now: Snapshot, slot: int) -> list[Spread]:
    return [
        {
            "name": column_title(each.feature),
            "text": each.text,
            "kind": each.kind,
            "labels": list(each.labels),
            "own": each.own.tolist(),
            "overall": each.overall.tolist(),
        }
        for each in spreads(now.features, now.nearest.slot, slot)
    ]


def _claim(cards: Cards, claim: reasons.Claim) -> Claim:
    return {"card": cards.card(claim.row), "terms": list(claim.terms), "gain": claim.gain}
