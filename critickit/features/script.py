"""The Python calls that lead to the present state. Users' text appears only through ``repr``."""

from itertools import groupby

from critickit.arguments import joined, literal
from critickit.features.snapshot import Snapshot


def script(snapshot: Snapshot) -> str:
    """An argument that has no literal goes by its own name, as in ``target=target``."""
    candidates = snapshot.candidates
    options = {"target": literal(candidates.target.name) if candidates.target_is_column else None}
    if candidates.hand_picked:
        options["features"] = literal(candidates.names)
    options |= {"k": literal(snapshot.options.k), "seed": literal(snapshot.options.seed)}
    arguments = ", ".join(f"{name}={code or name}" for name, code in options.items())
    needed = joined(["data", *(name for name, code in options.items() if code is None)])
    lines = [
        "import critickit as ck",
        "",
        f"# First define {needed}, as given to the selection.",
        f"fs = ck.FeatureSelection(data, {arguments})",
    ]
    for manual, steps in groupby(snapshot.steps[: snapshot.cursor], lambda step: step.manual):
        if not manual:
            lines.append(f"fs.add_features({len(list(steps))})")
            continue
        for step in steps:
            call = "exclude" if step.action == "exclude" else "pick"
            name = candidates.names[step.column]
            lines.append(f"fs.{call}({literal(name) or repr(str(name))})")
    return "\n".join(lines) + "\n"
