"""What the feature widget's saved page says."""

from collections.abc import Mapping, Sequence

from critickit.arguments import counted
from critickit.features import words
from critickit.features.snapshot import Snapshot
from critickit.information.explanation.words import NAT
from critickit.prose import Section
from critickit.widgets.page import Page

TERMS = {
    "nat": NAT,
    "gain": "What a column tells about the target beyond what the columns before it tell.",
    "chance": "The gain that the best of so many useless columns beats one time in twenty.",
}


def features_page(now: Snapshot, terms: Mapping[str, str], contents: Sequence[str]) -> Page:
    """``terms`` and ``contents`` are those of the open estimate, if there is one."""
    picks = tuple(
        f"{words.names(now, [pick.column])} adds {pick.gain:.3g} nats, and tells "
        f"{now.alone[pick.column]:.3g} alone."
        for pick in now.state.picks
    )
    return Page(
        title="Which columns matter?",
        opening=[*words.findings(now), words.outlook(now)],
        sections=[Section("The chosen columns", "", picks)] if picks else [],
        terms={**terms, **TERMS},
        contains=[
            f"the names and gains of {counted(len(now.candidates.columns), 'column')}",
            *contents,
        ],
    )
