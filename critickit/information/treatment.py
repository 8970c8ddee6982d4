"""The notes on what was done to an estimate's variables."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import NamedTuple

from critickit.arguments import listed
from critickit.core.ranks import JITTER
from critickit.information.variables import Variable

SCALED = {
    "normal": "Replaced each column of numbers by the normal scores of its ranks.",
    "std": "Scaled each column of numbers to a standard deviation of 1.",
    "rank": "Replaced each column of numbers by its ranks, with ties in random order.",
}


class Treatment(NamedTuple):
    """Notes on how variables were prepared, which merge across estimates without repeats."""

    sentences: tuple[str, ...] = ()
    jittered: tuple[Hashable, ...] = ()
    counted: tuple[Hashable, ...] = ()

    @classmethod
    def of(cls, variables: Sequence[Variable]) -> "Treatment":
        notes = [note for each in variables for note in each.notes]
        if variables[0].constant or variables[1].constant:
            return cls(tuple(notes))
        notes += [each.view for each in variables if each.view]
        options = variables[0].options
        if all(each.labels for each in variables[:2]) and not options.textbook:
            notes.append("Corrected for what chance adds where both sides hold classes.")
        if any(each.numbers for each in variables) and options.scaling:
            notes.append(SCALED[options.scaling])
            if variables[2:] and variables[2].discrete and not variables[2].constant:
                notes.append(
                    f"Scaled the numbers again within each class of {variables[2].name!r}."
                )
        notes += [
            f"Took {each.name!r} as discrete, with {each.classes.max() + 1:,} classes."
            if each.discrete
            else f"Encoded {listed(column.name for column in each.labels)} as classes, so that "
            "neighbours are sought within each."
            for each in variables
            if each.labels and not (each.constant or each.ratings)
        ]
        jittered = tuple(column.name for each in variables for column in each.jittered)
        counted = tuple(column.name for each in variables for column in each.ratings)
        return cls(tuple(notes), jittered, counted)

    @classmethod
    def joined(cls, parts: Sequence["Treatment"]) -> "Treatment":
        return cls(*(tuple(chain(*field)) for field in zip(*parts, strict=True)))

    def notes(self) -> list[str]:
        notes = []
        if self.counted:
            notes.append(
                f"Counted the values of {listed(dict.fromkeys(self.counted))} as classes, where "
                "only ratings or the lines of a grid take part: discrete=None keeps them numbers."
            )
        if self.jittered:
            notes.append(
                f"Broke the ties in {listed(dict.fromkeys(self.jittered))} with seeded jitter of "
                f"{JITTER:g} standard deviations."
            )
        return [*notes, *dict.fromkeys(self.sentences)]
