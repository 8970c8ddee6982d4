"""The widget's small print: its heading, its line of steps, its curve and its settings."""

from collections.abc import Hashable

from critickit import plugins
from critickit.arguments import counted
from critickit.charts.steps import curve_chart, curve_rows
from critickit.core.arrays import Matrix
from critickit.core.criticisms import Rule
from critickit.data.features import Features
from critickit.report import Doubt
from critickit.selection.history import Action, Step
from critickit.selection.kernel_choice import PRECOMPUTED, KernelChoice
from critickit.selection.snapshot import Snapshot
from critickit.widgets.packets import Once
from critickit.widgets.parts import protocol as parts
from critickit.widgets.parts.curves import step_curve
from critickit.widgets.parts.display import Display
from critickit.widgets.selection.protocol import Heading, Settings

#: The same as SHAPES in js/src/selection/symbols.ts.
SHAPES: dict[Action, parts.Shape] = {
    "prototype": "circle",
    "criticism": "diamond",
    "exclude": "cross",
    "kernel": "square",
    "refine": "triangle",
}


def heading(now: Snapshot) -> Heading:
    features = now.features
    size = counted(len(features.index), "row")
    if features.layout.names:
        size += f" × {counted(len(features.layout.names), 'feature')}"
    facts = [size, now.kernel.title]
    if now.noise_floor:
        facts.append(f"kernel mean estimated, noise floor {now.noise_floor:.2g}")
    return {"text": " · ".join(facts), "tunable": now.tunable, "hint": now.tuning_hint or ""}


def doubts(now: Snapshot, shown: Hashable) -> list[Doubt]:
    """That a column was left out is no news where it is what every card shows."""
    return [each for each in now.doubts if (each.kind, each.columns) != ("left out", (shown,))]


def steps(features: Features, taken: tuple[Step, ...]) -> Once[list[parts.Step]]:
    def words(step: Step) -> str:
        if step.trials:
            return "tuned"
        if step.row is None:
            return "new kernel" if step.action == "kernel" else "refined"
        name = features.index.name(step.row)
        if step.action == "exclude":
            return f"excluded {name}"
        return f"{step.action} {name}{', by hand' if step.manual else ''}"

    return Once(
        [
            {"shape": SHAPES[step.action], "text": f"{words(step)} · MMD² {step.mmd2:.3g}"}
            for step in taken
        ]
    )


def curve(now: Snapshot) -> parts.Curve:
    return step_curve(curve_chart, curve_rows(now))


def settings(now: Snapshot, rule: Rule, display: Display, replaced: bool) -> Settings:
    """A kernel whose name was ``replaced`` is listed apart, so that the new one can be chosen."""
    kernel = (now.kernel.name or now.kernel.title) + " (earlier version)" * replaced
    others = [] if kernel == PRECOMPUTED else plugins.available()["kernel"]
    return {
        "kernel": {"chosen": kernel, "names": list(dict.fromkeys([*others, kernel]))},
        "projection": {"chosen": display.map.name, "names": display.names("projection")},
        "preview": {"chosen": display.cards.previewer.name, "names": display.names("preview")},
        "rule": {"side": rule.side, "regularizer": rule.regularizer, "diversity": rule.diversity},
        "gamma": now.kernel.gamma,
        "defaultGamma": now.default_gamma,
    }


def is_replaced(kernel: KernelChoice, probe: Matrix, _registrations: int) -> bool:
    """It may run the user's kernel, so it is reused until a plugin is next registered."""
    return kernel.is_replaced(probe)
