"""What a step puts on the map: colours, badges, and a lit group."""

import numpy as np

from critickit.arguments import counted
from critickit.data.features import Features
from critickit.selection.snapshot import Snapshot
from critickit.widgets.parts import colouring
from critickit.widgets.parts.map_view import light
from critickit.widgets.parts.protocol import Badges, Colours, Lit
from critickit.widgets.selection.overview import SHAPES

TITLES = {
    "witness": "witness",
    "gain": "next gain",
    "label": "label",
    "prototype": "nearest prototype",
    "distance": "distance to it",
}


def colourings(features: Features) -> dict[str, str]:
    return {name: title for name, title in TITLES.items() if name != "label" or features.labels}


def colours(now: Snapshot, name: str) -> Colours:
    rows, count = len(now.features.index), len(now.state.prototypes)
    if name == "label" and now.features.labels:
        return colouring.by_column(now.features.labels)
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
    return [
        {"shape": SHAPES["prototype"], "rows": np.array(state.prototype_rows, np.int32)},
        {"shape": SHAPES["criticism"], "rows": np.array(state.criticism_rows, np.int32)},
        {"shape": SHAPES["exclude"], "rows": np.array(state.excluded, np.int32)},
    ]


def latest_pick(now: Snapshot) -> int | None:
    return now.latest.row if now.latest and now.latest.action != "exclude" else None


def group(now: Snapshot, chosen: int | None) -> Lit | None:
    if chosen is None or now.place_of(chosen) != "prototype":
        return None
    rows, number = now.group(chosen), now.state.prototype_rows.index(chosen) + 1
    return light(now.features, rows, f"{counted(len(rows), 'row')} nearest to prototype {number}")
