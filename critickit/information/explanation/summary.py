"""A whole estimate in words."""

import math

from critickit.information.estimate import Estimate
from critickit.information.explanation.words import three_digits

NAT = "A unit of information, equal to 1.44 bits. The toss of a fair coin holds 0.69 nats."
STANDARD_ERROR = (
    "± is one standard error: how much the estimate would vary with other rows from the same "
    "source. It says nothing of bias."
)
#: In nats. Below, a correlation would only dress up noise; above, it rounds to 1.
LEAST_COMPARED, MOST_COMPARED = 0.05, 2.0


def amount(estimate: Estimate) -> str:
    """Such as "0.696 ± 0.031 nats"."""
    summary = estimate.in_units()
    error = f" ± {summary['std_error'][0]:.2g}" if "std_error" in summary else ""
    return f"{three_digits(summary['mi'][0])}{error} {estimate.options.units}"


def headline(estimate: Estimate) -> str:
    p_value = estimate.summary.get("p_value")
    return amount(estimate) + ("" if p_value is None else f", p = {p_value[0]:.3g}")


def method_name(estimate: Estimate) -> str:
    if estimate.method == "counts":
        return "plain counts"
    names = {
        "conditional": "conditional KSG1",
        "ross": "Ross’s estimator",
        "mixed": "KSG1 within classes",
    }
    return f"{names.get(estimate.method, estimate.method.upper())}, k = {estimate.options.ks[0]}"


def chance(estimate: Estimate) -> str:
    """What the p-value rests on, or nothing if there is none."""
    if not (tries := estimate.options.permutations):
        return ""
    summary = {name: values[0] for name, values in estimate.in_units().items()}
    as_high = round(summary["p_value"] * (tries + 1)) - 1
    low, high = three_digits(summary["null_low"]), three_digits(summary["null_high"])
    return (
        f"Chance alone, imitated by {estimate.null_method}, gave as much in "
        f"{f'{as_high:,}' if as_high else 'none'} of {tries:,} tries, "
        f"and from {low} to {high} in 95% of them."
    )


def footnotes(estimate: Estimate) -> list[str]:
    """What the figures of the headline rest on."""
    error = STANDARD_ERROR * ("std_error" in estimate.summary)
    return [note for note in (error, chance(estimate)) if note]


def findings(estimate: Estimate) -> list[str]:
    """What was found, for a reader who did not make the estimate."""
    problem, nats = estimate.problem, float(estimate.summary["mi"][0])
    known = f"Once {problem.given.name} is known, the" if problem.given else "The"
    sentences = [
        f"{known} mutual information between {problem.x.name} and {problem.y.name} is "
        f"{amount(estimate)}, from {len(problem.index):,} rows ({method_name(estimate)}).",
        f"It would be 0 if neither told anything{' more' * bool(problem.given)} about the other.",
    ]
    if nats < 0:
        sentences.append("The true value is never below 0, but an estimate can be.")
    elif LEAST_COMPARED < nats < MOST_COMPARED and not (problem.x.labels or problem.y.labels):
        correlation = math.sqrt(1 - math.exp(-2 * nats))
        sentences.append(f"Two normal variables with correlation {correlation:.2f} share as much.")
    if "p_value" not in estimate.summary:
        return [*sentences, "It was not tested against chance."]
    p_value = estimate.summary["p_value"][0]
    verdict = "Chance alone rarely gives" if p_value <= 0.05 else "Chance alone could give"
    return [*sentences, f"{verdict} so high a value (p = {p_value:.3g})."]


def glossary(estimate: Estimate) -> dict[str, str]:
    """The terms that the panel uses for this estimate."""
    problem, counts = estimate.problem, estimate.local.counts
    terms = {
        "nat": NAT,
        "local MI": "One row's own value; the estimate is the mean of them all. It is high where "
        "the row's x and y occur together more often than they would by chance.",
        "x, y" + ", z" * bool(problem.given): "; ".join(
            f"{letter} is {each.name}"
            for letter, each in zip("xyz", problem.variables, strict=False)
        )
        + ".",
    }
    if any(each.labels for each in problem.variables):
        terms["cell"] = "The rows that are in the same class in every column of classes."
    if estimate.method != "counts":
        terms["k"] = "How many nearest rows, the neighbours, set the size of the box around a row."
        terms["strip"] = "The band of rows that lie within the box's reach in x alone, or y alone."
        terms["ψ"] = "The digamma function, which for a count is close to its logarithm."
    if any(each.jittered for each in problem.numeric):
        terms["jitter"] = "Noise far too small to see, which parts rows that have equal values."
    near = "in its classes" if estimate.method == "counts" else "as near as its neighbours"
    terms[", ".join(counts)] = f"How many other rows are {near}, in the variables that are named."
    if "n_z" not in counts:
        terms["N"] = "The number of rows."
    if "p_value" in estimate.summary:
        terms["p"] = "How often chance alone gives an estimate at least this high."
    return terms
