"""Each widget's Python types are written out as TypeScript, and tsc compares the two sides."""

import importlib
import inspect
import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    NotRequired,
    TypedDict,
    Union,
    Unpack,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import numpy as np
import pytest
from numpy.typing import NDArray

import critickit as ck
from critickit.widgets.base import Widget
from critickit.widgets.packets import Once, pack

ROOT = Path(__file__).parents[2]
SOURCES = ROOT / "js/src"
WIDGETS = sorted(
    file.parent.name
    for file in SOURCES.glob("*/protocol.ts")
    if file.with_name("index.ts").exists()
)
COMMON = {name[4:]: each for name, each in vars(Widget).items() if name.startswith("_on_")}
PLAIN = {Any: "any", object: "any", NoneType: "null", None: "null", bool: "boolean", str: "string"}
PLAIN |= {int: "number", float: "number"}
# Whole makes every field required, since TypeScript lets an extra optional one pass.
PRELUDE = """\
type Whole<T> = T extends ArrayBufferView ? T
  : T extends object ? { [Key in keyof T]-?: Whole<T[Key]> } : T;
declare function a<T>(): T;
"""


def typescript(hint):
    origin, args = get_origin(hint), get_args(hint)
    if hint in PLAIN:
        return PLAIN[hint]
    if is_typeddict(hint):
        return record(get_type_hints(hint), hint.__optional_keys__)
    if origin in (Once, Unpack):
        return typescript(args[0])
    if origin is Literal:
        return f"({' | '.join(map(json.dumps, args))})"
    if origin in (Union, UnionType):
        return f"({' | '.join(map(typescript, args))})"
    if origin in (list, Sequence) or args[-1:] == (...,):
        return f"{typescript(args[0])}[]"
    if origin is tuple:
        return f"[{', '.join(map(typescript, args))}]"
    if origin in (dict, Mapping):
        return f"Record<{typescript(args[0])}, {typescript(args[1])}>"
    if origin is np.ndarray:
        sent = json.loads(pack(np.empty(0, get_args(args[1])[0]))["text"])
        return f"{sent['$array'].title()}Array"
    if hasattr(hint, "__value__"):  # an alias, as NDArray is in recent NumPy
        return typescript(hint.__value__[args] if args else hint.__value__)
    raise TypeError(f"{hint} cannot be sent")


def record(hints, optional=()):
    fields = (f"{name}{'?' * (name in optional)}: {typescript(hints[name])}" for name in hints)
    return f"{{ {'; '.join(fields)} }}"


def example(name):
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    return {
        "comparison": lambda: ck.ComparisonWidget(x, y),
        "features": lambda: ck.FeatureWidget({"x": x}, target=y),
        "ksg": lambda: ck.KSGPanel(x, y),
        "selection": lambda: ck.SelectionWidget(x),
    }[name]()


def comparisons(packets, handlers):
    """Triples of a name, a type in protocol.ts, and the type that Python gives it."""
    hints = get_type_hints(packets) if packets else {}
    yield "packets", "keyof Packets", " | ".join(map(json.dumps, hints)) or "never"
    for name, hint in hints.items():
        yield name, f'Packets["{name}"]', typescript(hint)
    yield "requests", "keyof Requests", " | ".join(map(json.dumps, handlers)) or "never"
    for name, handler in handlers.items():
        hints, parameters = get_type_hints(handler), inspect.signature(handler).parameters
        yield f"{name} reply", f'ReturnType<Requests["{name}"]>', typescript(hints.pop("return"))
        optional = [
            each for each in hints if parameters[each].default is not inspect.Parameter.empty
        ]
        unpacked = [hint for hint in hints.values() if get_origin(hint) is Unpack]
        args = typescript(unpacked[0]) if unpacked else record(hints, optional)
        yield f"{name} arguments", f'Parameters<Requests["{name}"]>[0]', args


def differences(folder, heading, packets, handlers):
    """The compiler's complaints, by the name of what differs."""
    lines = [*heading.splitlines(), *PRELUDE.splitlines()]
    names = {}
    for name, declared, python in comparisons(packets, handlers):
        for one, other in [(declared, python), (f"Whole<{declared}>", f"Whole<{python}>")]:
            lines.append(f"a<{one}>() satisfies {other}; a<{other}>() satisfies {one};")
            names[len(lines)] = name
    (folder / "check.ts").write_text("\n".join(lines))
    options = {"extends": str(ROOT / "js/tsconfig.json"), "include": ["check.ts"]}
    (folder / "tsconfig.json").write_text(json.dumps(options))
    command = [shutil.which("tsc", path=ROOT / "js/node_modules/.bin"), "--pretty", "false"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 or "check.ts(" in done.stdout, done.stdout + done.stderr
    complaints = done.stdout.split("check.ts(")[1:]
    return {names.get(int(each.partition(",")[0]), "other"): each for each in complaints}


@pytest.mark.parametrize("name", WIDGETS)
def test_both_sides_of_a_protocol_declare_the_same(name, tmp_path):
    packets = importlib.import_module(f"critickit.widgets.{name}.protocol").Packets
    own = {name: each for name, each in example(name)._handlers.items() if name not in COMMON}
    heading = (
        f"import type {{ Packets, Requests }} from {json.dumps(str(SOURCES / name / 'protocol'))};"
    )
    assert differences(tmp_path, heading, packets, own) == {}


def test_both_sides_declare_the_same_common_requests(tmp_path):
    channel = json.dumps(str(SOURCES / "shared/channel"))
    heading = f"import type {{ CommonRequests as Requests }} from {channel};\ntype Packets = {{}};"
    assert differences(tmp_path, heading, None, COMMON) == {}


def test_the_comparison_notices_each_kind_of_difference(tmp_path):
    class Card(TypedDict):
        row: int
        note: NotRequired[str]

    class Packets(TypedDict):
        same: list[Once[Card]]
        nullable: float | None
        extra: Card
        array: NDArray[np.int64]

    def goto(step: int) -> bool: ...

    heading = """\
    interface Packets {
      same: { row: number; note?: string }[];
      nullable: number;
      extra: { row: number; note?: string; more?: string };
      array: Float32Array;
    }
    interface Requests { goto(args: { to: number }): boolean; undo(args: object): null }"""
    found = differences(tmp_path, heading, Packets, {"goto": goto})
    assert set(found) == {"nullable", "extra", "array", "requests", "goto arguments"}
