"""A snapshot of a feature selection, as the widget draws it and as its saved page tells it."""

from collections.abc import Mapping, Sequence

from critickit.arguments import counted
from critickit.data.formatting import figure, visible
from critickit.features import summary
from critickit.features.snapshot import Snapshot, Step
from critickit.information.explanation.words import CORRELATION, NAT
from critickit.prose import Section
from critickit.widgets.features.protocol import Column, Columns, Heading
from critickit.widgets.packets import Once
from critickit.widgets.page import Page
from critickit.widgets.parts import protocol

STOPPED = "Stopped before the next step's gains were estimated."
TERMS = {
    "nat": NAT,
    "correlation": CORRELATION,
    "gain": "What a column tells about the target beyond what the columns before it tell.",
    "chance": "The gain that the best of so many useless columns beats one time in twenty.",
}


def heading(now: Snapshot, estimated: bool) -> Heading:
    candidates = now.candidates
    used, given = len(candidates.index), len(candidates.index.given)
    parts = [
        f"{counted(len(candidates.columns), 'column')} against {visible(candidates.target.name)}",
        counted(used, "row") if used == given else f"{used:,} of {given:,} rows",
        *["rare classes kept"] * candidates.enriched,
        f"k = {now.options.k}",
    ]
    coming = summary.outlook(now) if estimated else STOPPED
    return {"text": " · ".join(parts), "outlook": coming, "estimated": estimated}


def columns(now: Snapshot, opened: int | None, estimated: bool) -> Columns:
    def column(place: int, gain: float | None) -> Column:
        judged = estimated and gain is not None
        tested = judged and (place == opened or place in now.leaders)
        return {
            "place": place,
            "name": summary.names(now, [place]),
            "alone": now.alone[place],
            "gain": gain,
            "aloneAtLeast": now.at_least(place, alone=True),
            "gainAtLeast": judged and now.at_least(place),
            "correlation": now.correlation(place) if judged else None,
            "chance": now.chance(place) if tested else None,
            "remark": summary.remark(now, place) if judged else "",
        }

    return {
        "chosen": [column(pick.column, pick.gain) for pick in now.state.picks],
        "eligible": [column(place, now.gains[place]) for place in now.ranked]
        if estimated
        else [column(place, None) for place in now.eligible],
        "excluded": [column(place, None) for place in now.state.excluded],
        "open": opened,
    }


def line(now: Snapshot) -> protocol.StepSlider:
    return {"cursor": now.cursor, "steps": Once([_step(now, step) for step in now.steps])}


def _step(now: Snapshot, step: Step) -> protocol.Step:
    name = summary.names(now, [step.column])
    if step.action == "exclude":
        return {"shape": "cross", "text": f"Excluded {name}"}
    verb = "You chose" if step.manual else "Added"
    text = f"{verb} {name}: {figure(step.gain, signed=True)} nats"
    if step.passed_over:
        text += f". Passed over as no better than chance: {summary.names(now, step.passed_over)}"
    return {"shape": "circle", "text": text}


def features_page(now: Snapshot, terms: Mapping[str, str], contents: Sequence[str]) -> Page:
    """The saved page. ``terms`` and ``contents`` are those of the open estimate, if any."""
    picks = summary.picks(now)
    return Page(
        title="Which columns matter?",
        opening=[*summary.findings(now), summary.outlook(now)],
        sections=[Section("The chosen columns", "", picks)] if picks else [],
        terms={**terms, **TERMS},
        contains=[
            f"the names and gains of {counted(len(now.candidates.columns), 'column')}",
            *contents,
        ],
    )
