"""The Python calls that lead to the present state. Users' text appears only through ``repr``."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby

from critickit import kernels
from critickit.arguments import literal
from critickit.core.criticisms import Rule
from critickit.data.features import Features
from critickit.selection.engine import Engine
from critickit.selection.history import History, Step
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.options import SelectionOptions


def script(options: SelectionOptions, engine: Engine, history: History) -> str:
    features, unnamed = engine.features, list[object]()
    #: The variables that the code takes for granted.
    needed = ["data"]

    def kernel_code(choice: KernelChoice) -> str:
        if choice.name is not None and not choice.is_replaced(engine.probe):
            return _named_kernel(choice)
        if not any(known is choice.function for known in unnamed):
            unnamed.append(choice.function)
        number = [known is choice.function for known in unnamed].index(True) + 1
        needed.append("kernel" if number == 1 else f"kernel_{number}")
        return needed[-1]

    arguments = ["data"]
    for name, value in _options(options, features):
        needed += [name] if value is None else []
        arguments.append(f"{name}={value or name}")
    arguments.append(f"kernel={kernel_code(history.start.kernel)}")
    lines = [f"sel = ck.Selection({', '.join(arguments)})"]
    for _, group in groupby(enumerate(history.done, 1), lambda each: _run_of(each[1])):
        (number, step), *more = group
        position = None if step.row is None else int(features.index.positions[step.row])
        rule = _changed(step.rule) if step.rule else []
        if history.kept_picks(number):  # set_kernel would pick anew
            call, arguments = "tune", []
        elif step.action == "kernel":
            call, arguments = "set_kernel", [kernel_code(step.state.kernel)]
        elif step.rows:
            positions = features.index.positions[list(step.rows)].tolist()
            call, arguments = "exclude", [f"position={positions}"]
        elif step.action in ("refine", "exclude"):
            call, arguments = step.action, [] if position is None else [f"position={position}"]
        elif step.manual:
            how = ["instead=True"] if step.instead else [f"role={step.action!r}", *rule]
            call, arguments = "pick", [f"position={position}", *how]
        else:
            call, arguments = f"add_{step.action}s", [str(1 + len(more)), *rule]
        lines.append(f"sel.{call}({', '.join(arguments)})")
    remark = f"# First define {', '.join(dict.fromkeys(needed))}, as given to the selection."
    return "\n".join(["import critickit as ck", "", remark, *lines, ""])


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


def _options(options: SelectionOptions, features: Features) -> Iterator[tuple[str, str | None]]:
    """Each option that is set, and its code. None is for a value that only a variable can hold."""
    if options.target is not None:
        yield "target", None
    if options.features is not None:
        yield "features", literal(list(features.layout.names))
    for name in ("labels", "weights"):
        if (value := getattr(options, name)) is not None:
            yield name, literal(value) if features.source.is_name(value) else None
    # The code names the kernel's gamma, beside which "auto" leaves every array as it is.
    if (scale := features.schema.scale) != ("robust" if features.source.tabular else None):
        yield "scale", literal(scale)
    for name in ("ordinal", "class_local", "missing", "text", "subsample", "seed"):
        if (value := getattr(options, name)) != getattr(SelectionOptions, name):
            yield name, literal(value)
