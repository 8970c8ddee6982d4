"""The Python calls that lead to the present state. Users' text appears only through ``repr``."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

import numpy as np

from critickit import kernels
from critickit.core.criticisms import Rule
from critickit.samples.features import Features
from critickit.samples.labels import is_column_name
from critickit.selection.history import History, Step
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.options import Options


def script(options: Options, features: Features, history: History) -> str:
    unnamed: list[object] = []

    def kernel_code(choice: KernelChoice) -> str:
        if choice.name is not None:
            return _named_kernel(choice)
        if not any(known is choice.function for known in unnamed):
            unnamed.append(choice.function)
        number = [known is choice.function for known in unnamed].index(True) + 1
        return "kernel" if number == 1 else f"kernel_{number}"

    arguments = [
        "data",
        *_options(options, features),
        f"kernel={kernel_code(history.start.kernel)}",
    ]
    lines = ["import critickit as ck", "", f"sel = ck.Selection({', '.join(arguments)})"]
    for _, group in groupby(history.steps[: history.cursor], _run_of):
        step, *more = group
        position = None if step.row is None else int(features.index.positions[step.row])
        rule = _changed(step.rule) if step.rule else []
        if step.action == "kernel":
            call, arguments = "set_kernel", [kernel_code(step.state.kernel)]
        elif step.action in ("refine", "exclude"):
            call, arguments = step.action, [] if position is None else [f"position={position}"]
        elif step.manual:
            how = ["instead=True"] if step.instead else [f"role={step.action!r}", *rule]
            call, arguments = "pick", [f"position={position}", *how]
        else:
            call, arguments = f"add_{step.action}s", [str(1 + len(more)), *rule]
        lines.append(f"sel.{call}({', '.join(arguments)})")
    return "\n".join(lines) + "\n"


def _run_of(step: Step) -> object:
    """Equal for neighbouring steps that one call takes."""
    greedy = step.row is not None and not step.manual
    return (step.action, step.rule) if greedy else id(step)


def _changed(rule: Rule) -> list[str]:
    return [
        f"{key}={value!r}" for key, value in asdict(rule).items() if value != getattr(Rule, key)
    ]


def _named_kernel(choice: KernelChoice) -> str:
    if not choice.parameters:
        return repr(choice.name)
    kind, parameters = type(choice.function), choice.parameters
    built_in = getattr(kernels, kind.__name__, None) is kind
    maker = (
        f"ck.kernels.{kind.__name__}" if built_in else f"ck.plugins.get('kernel', {choice.name!r})"
    )
    return f"{maker}({', '.join(f'{key}={value!r}' for key, value in parameters.items())})"


def _options(options: Options, features: Features) -> Iterator[str]:
    if options.features is not None:
        names = [_plain(name) for name in features.layout.names]
        literal = all(isinstance(name, str | int | float) for name in names)
        yield f"features={names!r}" if literal else "features=features"
    if options.labels is not None:
        yield (
            f"labels={_plain(options.labels)!r}"
            if is_column_name(options.labels)
            else "labels=labels"
        )
    for name in ("class_local", "scale", "missing", "subsample", "seed"):
        if (value := getattr(options, name)) != getattr(Options, name):
            yield f"{name}={_plain(value)!r}"


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
