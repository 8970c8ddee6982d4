"""A snapshot as the view needs it: heading, steps, map, inspector and galleries, in that order."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from critickit import plugins
from critickit.arguments import counted
from critickit.core.arrays import Ints, Matrix
from critickit.core.blocks import seeded_rows
from critickit.core.criticisms import Rule
from critickit.data.features import Features
from critickit.data.formatting import column_title, figure, value_text
from critickit.data.marks import groups_of
from critickit.selection.balance import shown_balance, verdict
from critickit.selection.history import Action, Step
from critickit.selection.kernel_choice import PRECOMPUTED, KernelChoice
from critickit.selection.profile import histograms, shown_marks
from critickit.selection.reasons import PickReason
from critickit.selection.snapshot import Snapshot
from critickit.selection.summary import Overview, overview
from critickit.widgets.packets import Once
from critickit.widgets.parts import colouring
from critickit.widgets.parts import protocol as parts
from critickit.widgets.parts.cards import Cards, paged
from critickit.widgets.parts.display import Display
from critickit.widgets.parts.map_view import light
from critickit.widgets.parts.protocol import Badges, Colours, Lit, Rings, Spread, spread
from critickit.widgets.selection.protocol import (
    Balances,
    Beside,
    Criticism,
    Criticisms,
    Details,
    FarRow,
    Heading,
    Prototypes,
    Settings,
    Why,
)

#: The same as SHAPES in js/src/selection/symbols.ts.
SHAPES: dict[Action, parts.Shape] = {
    "prototype": "circle",
    "criticism": "diamond",
    "exclude": "cross",
    "kernel": "square",
    "refine": "triangle",
}
TITLES = {
    "witness": "witness",
    "gain": "next gain",
    "label": "label",
    "prototype": "nearest prototype",
    "distance": "distance to it",
}
MOST_SWAPS = 20
#: More excluded rows than this would hide the map, so only some get a cross.
MOST_CROSSES = 1000
MOST_RINGS = 2000
PAGE = 120
FARTHEST = 10


def heading(now: Snapshot) -> Heading:
    features = now.features
    size = counted(len(features.index), "row")
    if features.layout.names:
        size += f" × {counted(len(features.layout.names), 'feature')}"
    if now.target:
        size += f", for a target of {len(now.target.index):,}"
    facts = [size, now.kernel.title]
    if now.noise_floor:
        facts.append(f"kernel mean estimated, noise floor {figure(now.noise_floor, 2)}")
    return {
        "text": " · ".join(facts),
        "aimed": now.target is not None,
        "tunable": now.tunable,
        "hint": now.tuning_hint or "",
    }


def introduction(now: Snapshot, cards: Cards) -> Overview:
    return overview(now, cards.previewer.features_speak, cards.previewer.words)


def steps(features: Features, taken: tuple[Step, ...]) -> Once[list[parts.Step]]:
    def words(step: Step, before: Step | None) -> str:
        if step.trials:
            return "tuned"
        if step.rows:
            return f"excluded {counted(len(step.rows), 'row')}"
        if step.row is None:
            return "new kernel" if step.action == "kernel" else "refined"
        name = features.index.name(step.row)
        if step.action == "exclude":
            return f"excluded {name}"
        if step.instead and before and before.row is not None:
            return f"{step.action} {name}, instead of {features.index.name(before.row)}"
        return f"{step.action} {name}{', by hand' if step.manual else ''}"

    return Once(
        [
            {
                "shape": SHAPES[step.action],
                "text": f"{words(step, before)} · MMD² {figure(step.mmd2)}",
            }
            for before, step in pairwise((None, *taken))
            if step
        ]
    )


def settings(now: Snapshot, rule: Rule, display: Display, replaced: bool) -> Settings:
    """The settings' menus. A ``replaced`` kernel is listed apart, so the new one can be chosen."""
    kernel = (now.kernel.name or now.kernel.title) + " (earlier version)" * replaced
    others = [] if kernel == PRECOMPUTED else plugins.available()["kernel"]
    return {
        "kernel": {"chosen": kernel, "names": list(dict.fromkeys([*others, kernel]))},
        "preview": {"chosen": display.cards.previewer.name, "names": display.names("preview")},
        "rule": rule,
        "gamma": now.kernel.gamma,
        "defaultGamma": now.default_gamma,
    }


def is_replaced(kernel: KernelChoice, probe: Matrix, _registrations: int) -> bool:
    """Whether the kernel's name now means another. The last argument is only a cache key."""
    return kernel.is_replaced(probe)


# The map.


def colourings(now: Snapshot) -> dict[str, str]:
    titles = {"set": "pool or target"} if now.target else {}
    titles |= TITLES
    return {name: text for name, text in titles.items() if name != "label" or now.features.labels}


def colours(now: Snapshot, name: str) -> Colours:
    rows, count = len(now.features.index), len(now.state.prototypes)
    if name == "label" and (labels := now.features.labels):
        if now.features.class_labels:  # as numbers, many of them would get a ramp
            labels = replace(labels, levels=tuple(map(value_text, labels.levels)))
        return colouring.by_column(labels)
    if name == "set":
        return colouring.plain(rows, "")
    if name == "gain":
        if not now.free:
            return colouring.plain(rows, "No row is left to pick.")
        return colouring.sequential(now.ranking().gains(), ("worst", "best next prototype"))
    if not count:
        return colouring.plain(rows, "Colours appear with the first prototype.")
    if name == "witness":
        return colouring.diverging(now.witness, ("over-represented", "under-represented"))
    if name == "distance":
        return colouring.sequential(now.nearest.distance, ("near", "far"))
    most = colouring.CLASS_COLOURS
    numbers = [str(slot + 1) for slot in range(min(count, most))]
    return colouring.classes(
        now.nearest.slot % most, numbers, "then colours repeat" * (count > most)
    )


def badges(now: Snapshot) -> list[Badges]:
    state = now.state
    crossed = state.excluded[:: len(state.excluded) // MOST_CROSSES + 1]
    return [
        {"shape": SHAPES["prototype"], "rows": np.array(state.prototype_rows, np.int32)},
        {"shape": SHAPES["criticism"], "rows": np.array(state.criticism_rows, np.int32)},
        {"shape": SHAPES["exclude"], "rows": np.array(crossed, np.int32)},
    ]


def latest_pick(now: Snapshot) -> int | None:
    return now.latest.row if now.latest and now.latest.action != "exclude" else None


def group(now: Snapshot, chosen: int | None) -> Lit | None:
    if chosen is None or (rows := now.members(chosen)) is None:
        return None
    size, state = counted(len(rows), "row") + " of the target" * bool(now.target), now.state
    if chosen in state.prototype_rows:
        text = f"{size} nearest to prototype {state.prototype_rows.index(chosen) + 1}"
    else:
        text = f"{size} that criticism {state.criticism_rows.index(chosen) + 1} stands for"
    return light(now.features, np.array([chosen]) if now.target else rows, text)


def ringed_rows(now: Snapshot) -> Ints | None:
    """The target's rows that the map draws."""
    if now.unmatched is None:
        return None
    rows = np.unique(now.unmatched.checked)
    return np.asarray(rows[seeded_rows(len(rows), MOST_RINGS, now.seed)])


def rings(now: Snapshot, rows: Ints | None, chosen: int | None) -> Rings | None:
    if rows is None or now.unmatched is None:
        return None
    members, total = None if chosen is None else now.members(chosen), len(now.population.index)
    return {
        "name": "the target" + f" ({len(rows):,} of its {total:,} rows)" * (len(rows) < total),
        "flagged": np.isin(rows, now.unmatched.rows),
        "flag": "nothing like it in the pool",
        "lit": None if members is None else np.isin(rows, members),
    }


# The inspector.


def about_step(now: Snapshot, cards: Cards, chosen: int | None) -> Why | None:
    """The reason for the latest step or, if that remade the chosen row's pick, for that pick."""
    reason = (chosen is not None and now.remade_reason(chosen)) or now.reason
    if reason is None or now.latest is None:
        return None
    if isinstance(reason, PickReason):
        rows = [claim.row for claim in (reason.claim, reason.beaten, *reason.rivals) if claim]
    else:
        reason = replace(reason, swaps=reason.swaps[:MOST_SWAPS])
        rows = [row for swap in reason.swaps for row in (swap.old, swap.new)]
        rows += [] if reason.row is None else [reason.row]
    return {
        "reason": reason,
        "cards": {int(row): cards.card(row) for row in rows},
        "count": len(now.latest.rows),
        "trials": now.latest.trials,
    }


def about_row(
    now: Snapshot, cards: Cards, row: int | None, remarks: Mapping[int, str]
) -> Details | None:
    if row is None:
        return None
    standing, state = now.standing(row), now.state
    peers = state.prototype_rows if standing.place == "prototype" else state.criticism_rows
    members = now.members(row) if cards.previewer.features_speak else None
    return {
        "card": cards.card(row),
        "standing": standing,
        "number": peers.index(row) + 1 if row in peers else None,
        "remark": remarks.get(row, ""),
        "beside": beside(now, cards, row),
        "spreads": [] if members is None else _spreads(now.population, members),
    }


def _spreads(features: Features, members: Ints) -> list[Spread]:
    return [spread(said.feature, said.text, bars) for said, bars in histograms(features, members)]


def prototypes(now: Snapshot, cards: Cards, page: int, remarks: Mapping[int, str]) -> Prototypes:
    picks = now.state.prototypes
    paging, slots = paged("prototypes", len(picks), page, PAGE)
    apart = _marks(now, cards, groups_of(now.population, now.assigned.slot, slots.stop))
    return {
        "paging": paging,
        "tiles": [
            {
                "card": cards.card(picks[slot].row),
                "manual": picks[slot].manual,
                "share": float(now.shares[slot]),
                "marks": apart[slot] or _repeating(now, slot),
                "remark": remarks.get(picks[slot].row, ""),
            }
            for slot in slots
        ],
        "uncovered": list(now.uncovered_classes),
        "brief": cards.previewer.lists_features,
    }


def _repeating(now: Snapshot, slot: int) -> list[tuple[str, str]]:
    """Why a prototype has no group: prototypes count equally, so a common row is picked twice."""
    first = int(now.nearest.slot[now.state.prototypes[slot].row])
    return [] if first == slot else [("repeats", f"prototype {first + 1}, to give it more weight")]


def criticisms(now: Snapshot, cards: Cards, page: int) -> Criticisms:
    picks = now.state.criticisms
    paging, slots = paged("criticisms", len(picks), page, PAGE)

    def tile(slot: int) -> Criticism:
        pick = picks[slot]
        return {
            "card": cards.card(pick.row),
            "manual": pick.manual,
            "stale": now.is_stale(pick),
            "witness": float(now.witness[pick.row]) if now.state.prototypes else None,
            "beside": beside(now, cards, pick.row),
            "rows": len(now.far_group(pick)) if pick.far else None,
            "marks": _marks(now, cards, [now.far_group(pick)])[0] if pick.far else [],
        }

    return {"paging": paging, "tiles": list(map(tile, slots))}


def _marks(now: Snapshot, cards: Cards, groups: list[Ints]) -> list[list[tuple[str, str]]]:
    found = shown_marks(now, groups, cards.previewer.features_speak, cards.previewer.words)
    return [[(column_title(mark.feature), mark.brief) for mark in marks] for marks in found]


def balance(now: Snapshot) -> Balances | None:
    """The balance table, or None for data whose columns have no names to show, such as images."""
    if not now.features.describable:
        return None
    shown = shown_balance(now)
    return {
        "verdict": verdict(now, shown) if shown else "",
        "columns": [
            {
                "name": column_title(each.feature),
                "difference": each.difference,
                "chance": each.chance,
                "text": each.text,
            }
            for each in shown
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
