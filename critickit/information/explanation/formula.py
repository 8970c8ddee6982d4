"""A row's local value as a sum of terms, and what each count in it counts."""

from typing import TypedDict

from critickit.arguments import joined
from critickit.information.explanation.neighbourhood import COUNTS, Neighbourhood, Role

MOST_LETTERS = 45


class Term(TypedDict):
    sign: str
    symbols: str
    numbers: str
    role: Role | None


class Key(TypedDict):
    """A line of the legend."""

    role: Role
    count: str
    text: str


def terms(around: Neighbourhood) -> list[Term]:
    """None, for a row that is alone in its cell."""
    method, k = around.estimate.method, len(around.neighbours)
    function = "ln" if method == "counts" else "ψ"

    def plain(sign: str, symbol: str, value: int, role: Role | None = None) -> Term:
        symbols, numbers = f"{function}({symbol})", f"{function}({value})"
        return {"sign": sign, "symbols": symbols, "numbers": numbers, "role": role}

    def count(sign: str, name: str) -> Term:
        # An edge that counts holds the k-th neighbour, which takes the place of the row itself.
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
    """By the columns' names where those are short enough, and else by their variables' letters."""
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
    where = f"in the {count[-1]} strip" if count in ("n_x", "n_y") else f"near in {close}"
    return f"{where}; same {equal if short else 'classes'}" if same else where
