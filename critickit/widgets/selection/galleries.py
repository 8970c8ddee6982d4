"""The picks and the farthest rows, as tiles."""

from collections.abc import Mapping

from critickit.data.formatting import column_title
from critickit.selection.profile import marks
from critickit.selection.snapshot import Snapshot
from critickit.widgets.parts.cards import Cards, paged
from critickit.widgets.selection.protocol import Beside, Criticisms, FarRow, Prototypes

PAGE = 120
FARTHEST = 10


def prototypes(now: Snapshot, cards: Cards, page: int, remarks: Mapping[int, str]) -> Prototypes:
    picks = now.state.prototypes
    paging, slots = paged("prototypes", len(picks), page, PAGE)
    speak = cards.previewer.features_speak
    apart = marks(now.features, now.nearest.slot, slots.stop) if speak else [[]] * slots.stop
    return {
        "paging": paging,
        "tiles": [
            {
                "card": cards.card(picks[slot].row),
                "manual": picks[slot].manual,
                "share": float(now.shares[slot]),
                "marks": [(column_title(mark.feature), mark.brief) for mark in apart[slot]],
                "remark": remarks.get(picks[slot].row, ""),
            }
            for slot in slots
        ],
        "uncovered": list(now.uncovered_classes),
        "brief": cards.previewer.lists_features,
    }


def criticisms(now: Snapshot, cards: Cards, page: int) -> Criticisms:
    picks = now.state.criticisms
    paging, slots = paged("criticisms", len(picks), page, PAGE)
    return {
        "paging": paging,
        "tiles": [
            {
                "card": cards.card(pick.row),
                "manual": pick.manual,
                "stale": now.is_stale(pick),
                "witness": float(now.witness[pick.row]) if now.state.prototypes else None,
                "beside": beside(now, cards, pick.row),
            }
            for pick in (picks[slot] for slot in slots)
        ],
    }


def farthest(now: Snapshot, cards: Cards) -> list[FarRow]:
    return [
        {"card": cards.card(row), "distance": float(now.nearest.distance[row])}
        for row in now.farthest(FARTHEST)
    ]


def beside(now: Snapshot, cards: Cards, row: int) -> Beside | None:
    if (nearest := now.neighbour(row)) is None:
        return None
    return {
        "prototype": cards.card(nearest.prototype),
        "number": nearest.slot + 1,
        "distance": nearest.distance,
        "contrast": cards.contrast(row, nearest.prototype),
    }
