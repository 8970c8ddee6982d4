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
from critickit.steps import script


def to_code(options: SelectionOptions, engine: Engine, history: History) -> str:
    positions = engine.features.index.positions
    unnamed: dict[int, str] = {}  # the variables that stand for unregistered kernels

    def kernel_code(choice: KernelChoice) -> str:
        if choice.name is not None and not choice.is_replaced(engine.probe):
            return _named_kernel(choice)
        variable = f"kernel_{len(unnamed) + 1}" if unnamed else "kernel"
        return unnamed.setdefault(id(choice.function), variable)

    def call(number: int, step: Step, count: int) -> list[str]:
        """The method that takes a run of steps, and its arguments."""
        rule = _changed(step.rule) if step.rule else []
        if step.action == "kernel":  # where tuning kept the picks, set_kernel would pick anew
            kept = history.kept_picks(number)
            return ["tune"] if kept else ["set_kernel", kernel_code(step.state.kernel)]
        if step.action == "refine":
            return ["refine"]
        if not step.manual:
            return [f"add_{step.action}s", str(count), *rule]
        where = f"position={positions[list(step.rows) if step.rows else step.row].tolist()}"
        if step.action == "exclude":
            return ["exclude", where]
        how = ["instead=True"] if step.instead else [f"role={step.action!r}", *rule]
        return ["pick", where, *how]

    given = dict(_options(options, engine.features)) | {"kernel": kernel_code(history.start.kernel)}
    keywords = ", ".join(f"{name}={code or name}" for name, code in given.items())
    lines = [f"sel = ck.Selection(data, {keywords})"]
    for _, run in groupby(enumerate(history.done, 1), lambda each: _run_of(each[1])):
        first, *more = run
        method, *arguments = call(*first, 1 + len(more))
        lines.append(f"sel.{method}({', '.join(arguments)})")
    needed = [name for name, code in given.items() if code is None]
    return script(["data", *needed, *unnamed.values()], lines)


def _run_of(step: Step) -> object:
    """A key that is equal for consecutive greedy steps that one call takes."""
    greedy = step.row is not None and not step.manual
    return (step.action, step.rule) if greedy else id(step)


def _changed(rule: Rule) -> list[str]:
    """The keyword arguments in which a rule differs from the default."""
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
    """Yield each non-default option and its code, or None if it must be passed as a variable."""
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
