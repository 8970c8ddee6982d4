"""An estimate in words and symbols: the whole of it, and then one row's part in it."""

from typing import TypedDict

import numpy as np

from critickit.arguments import counted, joined
from critickit.core.arrays import ROUNDING
from critickit.data.formatting import figure, visible
from critickit.information.estimate import RAISED, Estimate
from critickit.information.explanation.neighbourhood import (
    COUNTS,
    Membership,
    Neighbourhood,
    classes_of,
    own_columns,
    text_at,
)
from critickit.information.limits import LEVEL, Correlation, Noise

NAT = "A unit of information, equal to 1.44 bits. The toss of a fair coin holds 0.69 nats."
STANDARD_ERROR = (
    "± is one standard error: how much the estimate would vary with other rows from the same "
    "source. It says nothing of bias."
)
CORRELATION = (
    "The same information on a scale from 0 to 1: two normal variables with this correlation "
    "share as much. It has no sign, and for classes 1 is the most that they could share."
)
CORRECTION = "Chance alone makes counted classes look related, and the correction takes that away."
NORMAL_SCORES = (
    "The values that a normal variable would have at the same ranks. Distances are measured in "
    "these, so units and outliers change nothing."
)
INTERVAL = "Near 0 a correlation magnifies noise, so a rough 95% interval stands beside it."


def correlation_of(estimate: Estimate) -> Correlation:
    joint, k, summary = estimate.sample.joint, estimate.options.ks[0], estimate.summary
    rough = Correlation.of(joint, k, summary["mi"][0], summary.get("std_error", [None])[0])
    return rough._replace(by_chance=bool(estimate.flags["by_chance"][0]))


def strength(estimate: Estimate) -> str:
    """The correlation as text: "correlation 0.87", "partial correlation 0.08 (0.00 to 0.21)"."""
    return f"{'partial ' * bool(estimate.sample.given)}correlation {correlation_of(estimate)}"


def amount(estimate: Estimate) -> str:
    """The estimate as text, such as "0.696 ± 0.031 nats" or "at least 5.98 nats"."""
    summary = estimate.in_units()
    error = f" ± {figure(summary['std_error'][0], 2)}" if "std_error" in summary else ""
    bound = "at least " * bool(estimate.flags["at_least"][0])
    return f"{bound}{figure(summary['mi'][0])}{error} {estimate.options.units}"


def headline(estimate: Estimate) -> str:
    p_value = estimate.summary.get("p_value")
    return amount(estimate) + ("" if p_value is None else f", p = {figure(p_value[0])}")


def method_name(estimate: Estimate) -> str:
    if estimate.method == "counts":
        return "plain counts" if estimate.local.correction is None else "corrected counts"
    names = {
        "conditional": "conditional KSG1",
        "ross": "Ross’s estimator",
        "mixed": "KSG1 within classes",
    }
    return f"{names.get(estimate.method, estimate.method.upper())}, k = {estimate.options.ks[0]}"


def null_method(estimate: Estimate) -> str:
    """How the null permutes the data, such as "shuffling y"."""
    joint = estimate.sample.joint
    if joint.z is None:
        return joint.dependence.moving("y") if joint.dependence else "shuffling y"
    moved: str = joint.permuted
    if (joint.z.dimensions or joint.dependence) and getattr(joint, moved).dimensions:
        moved = f"what z does not explain of {moved}"
    if joint.dependence:
        return joint.dependence.moving(moved)
    return f"shuffling {moved} among rows that are alike in z"


def chance(estimate: Estimate) -> str:
    """A sentence on the permutation test behind the p-value, or "" if there was none."""
    if not (tries := estimate.options.permutations):
        return ""
    summary = {name: values[0] for name, values in estimate.in_units().items()}
    as_high = round(summary["p_value"] * (tries + 1)) - 1
    low, high = figure(summary["null_low"]), figure(summary["null_high"])
    return (
        f"Chance alone, imitated by {null_method(estimate)}, gave as much in "
        f"{f'{as_high:,}' if as_high else 'none'} of {tries:,} tries, "
        f"and from {low} to {high} in 95% of them."
    )


def views(estimate: Estimate) -> list[str]:
    """For each side of many columns, a sentence on how it was reduced or why it was not."""
    return [each.view for each in estimate.sample.variables if each.view]


def _correction(estimate: Estimate) -> str:
    """What the correction in each row's value is for, or nothing if there is none."""
    if estimate.local.correction is None:
        return ""
    return RAISED if estimate.raised[0] else CORRECTION


def footnotes(estimate: Estimate) -> list[str]:
    """Notes that explain the headline's correction, error, interval and p-value."""
    error = STANDARD_ERROR * ("std_error" in estimate.summary)
    interval = INTERVAL * bool(correlation_of(estimate).interval)
    if interval and (bias := Noise.of(estimate.sample.joint, estimate.options.ks[0]).mean):
        size = f"{figure(estimate.options.in_units(bias), 2)} {estimate.options.units}"
        interval += f" It allows for the {size} or so that counting gives unrelated classes."
    return [note for note in (_correction(estimate), error, interval, chance(estimate)) if note]


def findings(estimate: Estimate) -> list[str]:
    """What was found, for a reader who did not make the estimate."""
    sample, nats = estimate.sample, float(estimate.summary["mi"][0])
    known = f"Once {sample.given.name} is known, the" if sample.given else "The"
    sentences = [
        f"{known} mutual information between {sample.x.name} and {sample.y.name} is "
        f"{amount(estimate)}, from {len(sample.index):,} rows ({method_name(estimate)}).",
        f"It would be 0 if neither told anything{' more' * bool(sample.given)} about the other.",
    ]
    sentences += views(estimate)
    if nats < 0:
        sentences.append("The true value is never below 0, but an estimate can be.")
    sentences.append(f"On a scale from 0 to 1, that is a {strength(estimate)}.")
    if "p_value" not in estimate.summary:
        return [*sentences, "It was not tested against chance."]
    p_value = estimate.summary["p_value"][0]
    verdict = "Chance alone rarely gives" if p_value <= LEVEL else "Chance alone could give"
    return [*sentences, f"{verdict} so high a value (p = {figure(p_value)})."]


def glossary(estimate: Estimate) -> dict[str, str]:
    """The terms that the panel uses. Variables go by name, since a column may be called x."""
    sample, counts = estimate.sample, estimate.local.counts
    terms = {
        "nat": NAT,
        "correlation": CORRELATION,
        "local MI": "One row's own value; the estimate is the mean of them all. It is high where "
        "the row's values occur together more often than they would by chance.",
    }
    if any(each.labels for each in sample.variables):
        terms["cell"] = "The rows that are in the same class in every column of classes."
    if correction := _correction(estimate):
        terms["correction"] = correction
    if sample.numeric and estimate.options.scaling == "normal":
        terms["normal scores"] = NORMAL_SCORES
    if estimate.method != "counts":
        terms["k"] = "How many nearest rows, the neighbours, set the size of the box around a row."
        terms["strip"] = "The band of rows that lie within the box's reach in one variable alone."
        terms["ψ"] = "The digamma function, which for a count is close to its logarithm."
    if any(each.jittered for each in sample.numeric):
        terms["jitter"] = "Noise far too small to see, which parts rows that have equal values."
    near = "the same as this one" if estimate.method == "counts" else "as near as its neighbours"
    names = {
        letter: f"“{each.name}”" for letter, each in zip("xyz", sample.variables, strict=False)
    }
    for count in counts:
        where = joined(names[letter] for letter in COUNTS[count][1])
        terms[count] = f"How many other rows are {near} in {where}."
    if "n_z" not in counts:
        terms["N"] = "The number of rows."
    if "p_value" in estimate.summary:
        terms["p"] = "How often chance alone gives an estimate at least this high."
    return terms


# One row.

MOST_VALUES = 6
MOST_LETTERS = 45


class Term(TypedDict):
    sign: str
    symbols: str
    numbers: str
    role: Membership | None


class Key(TypedDict):
    """A line of the legend."""

    role: Membership
    count: str
    text: str


class Value(TypedDict):
    """One of the chosen row's cells, with the letter of its variable."""

    letter: str
    name: str
    text: str


class Words(TypedDict):
    heading: str
    values: list[Value]
    legend: list[Key]
    terms: list[Term]
    value: str
    remarks: list[str]


def explanation(around: Neighbourhood) -> Words:
    estimate, row = around.estimate, around.row
    index, units = estimate.sample.index, estimate.options.units
    position, name = int(index.positions[row]), index.name(row)
    nats = estimate.local.mi[0, row]
    local = estimate.options.in_units(nats)
    return {
        "heading": f"Point {position}" + (f" · index {name}" if name != str(position) else ""),
        "values": _values(around),
        "legend": legend(around),
        "terms": terms(around),
        "value": f"{figure(nats)} nats" + f" = {figure(local)} bits" * (units == "bits"),
        "remarks": [*remarks(around), f"The estimate is the mean of {len(index):,} such values."],
    }


def _values(around: Neighbourhood) -> list[Value]:
    values: list[Value] = []
    for letter, strip in around.strips.items():
        variable, columns = strip.side.variable, own_columns(strip.side.variable)
        for column in columns[:MOST_VALUES]:
            text = text_at(variable, column, around.row)
            text = text.replace("-", "−") if column.kind == "number" else text
            values.append({"letter": letter, "name": visible(column.name), "text": text})
        if (more := len(columns) - MOST_VALUES) > 0:
            values.append({"letter": letter, "name": f"and {more:,} more", "text": ""})
    return values


def terms(around: Neighbourhood) -> list[Term]:
    """The formula of the row's local MI."""
    counted, correction = _counted_terms(around), around.estimate.local.correction
    if correction is None or abs(nats := correction[0, around.row]) < ROUNDING:
        return counted
    term: Term = {
        "sign": "−" if nats < 0 else "+" * bool(counted),
        "symbols": "correction",
        "numbers": figure(abs(nats)),
        "role": None,
    }
    return [*counted, term]


def _counted_terms(around: Neighbourhood) -> list[Term]:
    """The digamma or log terms of the formula. A row that is alone in its cell has none."""
    method, k = around.estimate.method, len(around.neighbours)
    function = "ln" if method == "counts" else "ψ"

    def plain(sign: str, symbol: str, value: int, role: Membership | None = None) -> Term:
        symbols, numbers = f"{function}({symbol})", f"{function}({value})"
        return {"sign": sign, "symbols": symbols, "numbers": numbers, "role": role}

    def count(sign: str, name: str) -> Term:
        # A count that includes its edge holds the k-th neighbour, which replaces the + 1.
        role, letters = COUNTS[name]
        if around.edge_counts and around.strips[letters[0]].side.has_numbers:
            return plain(sign, name, around.counts[name], role)
        return plain(sign, f"{name} + 1", around.counts[name] + 1, role)

    if "n_z" in around.counts:
        rest = [count("+", "n_z"), count("−", "n_xz"), count("−", "n_yz")]
    else:
        everyone = plain("+", "N", int(around.estimate.local.total[around.row]))
        rest = [everyone, count("−", "n_x"), count("−", "n_y")]
    if method == "counts":
        return [count("", "n_xyz" if "n_z" in around.counts else "n_xy"), *rest]
    if method == "ksg2":
        rest.insert(0, {"sign": "−", "symbols": "1/k", "numbers": f"1/{k}", "role": None})
    return [plain("", "k", k), *rest] if k else []


def legend(around: Neighbourhood) -> list[Key]:
    keys: list[Key] = [
        {"role": COUNTS[name][0], "count": f"{name} = {count:,}", "text": _who(around, name)}
        for name, count in around.counts.items()
    ]
    if around.estimate.method == "counts":
        return keys
    in_cell = any(strip.side.variable.labels for strip in around.strips.values())
    kind = "classmates" if around.estimate.method == "ross" else "in its cell"
    text = f"nearest {kind if in_cell else 'neighbours'}"
    return [{"role": "neighbour", "count": f"k = {len(around.neighbours)}", "text": text}, *keys]


def _who(around: Neighbourhood, count: str) -> str:
    """Describe the rows in a count, by the columns' names if short, or else by their letters."""
    sides = {letter: around.strips[letter].side for letter in COUNTS[count][1]}
    near = {letter: side.number_names for letter, side in sides.items() if side.has_numbers}
    same = {letter: side.class_names for letter, side in sides.items() if side.class_names}
    names = [name for each in (*near.values(), *same.values()) for name in each]
    short = len(", ".join(names)) <= MOST_LETTERS
    close, equal = (
        joined([name for each in group.values() for name in each] if short else list(group))
        for group in (near, same)
    )
    if not near:
        return f"others with the same {equal}"
    where = f"in the strip of {close}" if count in ("n_x", "n_y") else f"near in {close}"
    return f"{where}; same {equal if short else 'classes'}" if same else where


def remarks(around: Neighbourhood) -> list[str]:
    kinds = _cell_remark, _edge_remark, _ties_remark, _columns_remark, _window_remark
    return [remark for kind in kinds if (remark := kind(around))]


def _cell_remark(around: Neighbourhood) -> str:
    variables = [strip.side.variable for strip in around.strips.values()]
    labels = [text for variable in variables for text in classes_of(variable, around.row)]
    if not labels:
        return ""
    estimate, found = around.estimate, len(around.neighbours)
    noun = "class" if len(labels) == 1 else "cell of classes"
    cell = f"Its {noun}, {', '.join(labels)}, holds {counted(around.cell_size, 'row')}"
    if estimate.method == "counts":
        return f"{cell}. Classes are counted, so no neighbours are needed."
    if not found:
        adds = "exactly 0" if estimate.local.correction is None else "only the correction"
        return f"{cell}. With no neighbour there to measure by, this row adds {adds}."
    if found < estimate.options.ks[0]:
        return f"{cell}, so k is only {found} here."
    return f"{cell}. Neighbours come from these alone."


def _edge_remark(around: Neighbourhood) -> str:
    method, neighbours = around.estimate.method, around.neighbours
    if not neighbours.size:
        return ""
    strips = {letter: each for letter, each in around.strips.items() if each.side.has_numbers}
    if not any(strip.reach for strip in strips.values()):
        left = "only jitter" if any(strip.radius for strip in strips.values()) else "0"
        return f"Its neighbours have exactly its values, so the strips’ width is {left}."
    points = around.estimate.sample.index.positions[neighbours]
    if method == "ross":
        return (
            f"Classmate {points[-1]} sets the strip’s width. Rows of any class in it are counted."
        )
    if method == "ksg2":
        wide, tall = (points[strip.distances[neighbours].argmax()] for strip in strips.values())
        if wide == tall:
            return f"One neighbour, {wide}, fixes the rectangle from its corner. KSG2 counts it."
        return (
            f"Neighbour {wide} fixes the rectangle’s width, and neighbour {tall} its height. "
            "KSG2 counts both."
        )
    last = neighbours[-1]
    column = max(strips.values(), key=lambda strip: strip.distances[last]).side.widest(
        around.row, last
    )
    return f"Neighbour {points[-1]} sets the box’s size, in {column}. The edge is not counted."


def _ties_remark(around: Neighbourhood) -> str:
    options = around.estimate.options
    if options.scale == "rank":
        split = " and ".join(
            f"{left_out:,} fell outside the strip of {strip.side.variable.name}"
            for letter, strip in around.strips.items()
            if around.neighbours.size and (left_out := around.split_by_rank(letter))
        )
        return (
            split and f"Equal values are ranked in random order, and an edge parts some: {split}."
        )
    sums = "; ".join(
        f"{tie.count} = {tie.inside:,} inside + {tie.taken:,} of {tie.on_edge:,} on the edge"
        for tie in around.ties()
    )
    repeats = any(np.any(strip.side.variable.repeats) for strip in around.strips.values())
    cause = "Jitter" if options.ties == "jitter" and repeats else "Rounding"
    return sums and f"{cause} put rows that tie with an edge in or out: {sums}."


def _columns_remark(around: Neighbourhood) -> str:
    sides = {letter: strip.side for letter, strip in around.strips.items()}
    if not around.neighbours.size:
        return ""
    if "z" in sides:
        return "The close-up holds only the rows that n_z counts, and the neighbours."
    if any(side.has_numbers and len(own_columns(side.variable)) > 1 for side in sides.values()):
        return "A row is counted only if it is near in every column, as the close-up shows."
    return ""


def _window_remark(around: Neighbourhood) -> str:
    dependence = around.estimate.sample.joint.dependence
    return f"{dependence.hiding} are left out." if dependence and dependence.window else ""
