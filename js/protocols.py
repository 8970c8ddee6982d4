"""Write each ``src/<folder>/protocol.ts`` from the types in ``critickit/widgets/<folder>``.

Run it, as ``make protocols``, after changing what a widget sends or answers.
"""

import dataclasses
import importlib
import inspect
import json
import pkgutil
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, Unpack, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np

import critickit as ck
from critickit.widgets.base import Widget
from critickit.widgets.packets import Once, pack

SOURCES = Path(__file__).parent / "src"
#: The folder whose types any other may use.
COMMON = "parts"
PLAIN: dict[object, str] = {Any: "any", object: "unknown", NoneType: "null", None: "null"}
PLAIN |= {bool: "boolean", str: "string", int: "number", float: "number"}


def examples() -> list[Widget]:
    """One widget of each kind, since only an instance knows its parts."""
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    return [
        ck.CleaningWidget(x),
        ck.ComparisonWidget(x, y),
        ck.FeatureWidget({"x": x}, target=y),
        ck.KSGPanel(x, y),
        ck.SelectionWidget(x),
    ]


def folder_of(cls: type) -> str | None:
    """The folder of widgets that declares a class; None for a result from a lower layer."""
    found = re.match(r"critickit\.widgets\.(\w+)\.", cls.__module__)
    return found[1] if found else None


def stem(cls: type) -> str:
    """``MapView`` goes with ``MapPackets``, and gives ``MapRequests`` and ``MapHost``."""
    return re.sub("(View|Controls|Gallery|Widget|Panel)$", "", cls.__name__)


class Protocol:
    """The declarations of one folder. A type of another folder is declared there, and imported."""

    def __init__(self, folder: str, others: Callable[[str], "Protocol"]) -> None:
        self.folder, self._others = folder, others
        self._sources: dict[str, object] = {}
        self._declarations: dict[str, str] = {}
        self._imports: dict[str, set[str]] = {}
        #: The name of each alias that the folder's modules use, and the folder that declares it.
        self._aliases: dict[object, tuple[str, str]] = {}

    def add_packets(self) -> None:
        """Declare the TypedDicts of the folder's modules. Its aliases are declared when used."""
        package = importlib.import_module(f"critickit.widgets.{self.folder}")
        members = [
            member
            for each in pkgutil.iter_modules(package.__path__)
            for member in vars(importlib.import_module(f"{package.__name__}.{each.name}")).items()
        ]
        self._aliases = {
            hint: (name, self.folder)
            for name, hint in members
            if get_origin(hint) in (Literal, Union, UnionType, tuple)
        }
        if self.folder != COMMON:
            self._aliases |= self._others(COMMON)._aliases
        for _, hint in members:
            if is_typeddict(hint) and folder_of(hint) == self.folder:
                self.spell(hint)

    def add_requests(self, name: str, owner: type, prefix: str, parts: Sequence[type] = ()) -> None:
        """Declare what a class answers, which is its methods that start with ``prefix``."""
        bases = [self._imported(f"{stem(part)}Requests", folder_of(part)) for part in parts]
        lines = [
            self._signature(method.removeprefix(prefix), getattr(owner, method))
            for method in dir(owner)
            if method.startswith(prefix) and (owner is Widget or not hasattr(Widget, method))
        ]
        self._declare(name, owner, _interface(name, lines, bases))
        packets, host = name.replace("Requests", "Packets"), f"{stem(owner)}Host"
        if packets in self._declarations:
            self._imports["../shared/host"] = {"Host"}
            self._declare(host, owner, f"type {host} = Host<{packets}, {name}>;")

    def spell(self, hint: Any) -> str:
        """The TypeScript for what `pack` makes of a value of this type."""
        if hint not in self._aliases:
            return self._spelt_out(hint)
        name, folder = self._aliases[hint]
        home = self if folder == self.folder else self._others(folder)
        home._declare(name, hint, f"type {name} = {home._spelt_out(hint)};")
        return self._imported(name, folder)

    def _spelt_out(self, hint: Any) -> str:
        origin, args = get_origin(hint), get_args(hint)
        if hint in PLAIN:
            return PLAIN[hint]
        if is_typeddict(hint) or dataclasses.is_dataclass(hint):
            return self._record(hint)
        if origin in (Once, Unpack):
            return self.spell(args[0])
        if origin is Literal:
            return " | ".join(map(json.dumps, args))
        if origin in (Union, UnionType):
            return " | ".join(dict.fromkeys(map(self.spell, args)))
        if origin in (list, Sequence) or args[-1:] == (...,):
            item = self.spell(args[0])
            return f"({item})[]" if "|" in item else f"{item}[]"
        if origin is tuple:
            return f"[{', '.join(map(self.spell, args))}]"
        if hasattr(hint, "_fields"):  # a NamedTuple travels as a list
            return f"[{', '.join(self._fields(get_type_hints(hint)))}]"
        if origin in (dict, Mapping):
            return f"Record<{self.spell(args[0])}, {self.spell(args[1])}>"
        if origin is np.ndarray:
            sent = json.loads(pack(np.empty(0, get_args(args[1])[0]))["text"])
            return f"{sent['$array'].title()}Array"
        if hasattr(hint, "__value__"):  # an alias, as NDArray is in recent NumPy
            return self.spell(hint.__value__[args] if args else hint.__value__)
        raise TypeError(f"{hint} cannot be sent")

    def text(self) -> str:
        imports = [
            f'import type {{ {", ".join(sorted(names))} }} from "{path}";'
            for path, names in sorted(self._imports.items())
        ]
        heading = "// Written by js/protocols.py, from the types in critickit/widgets. Do not edit."
        declarations = [f"export {text}" for _, text in sorted(self._declarations.items())]
        return "\n\n".join(["\n".join([heading, *imports]), *declarations]) + "\n"

    def _record(self, cls: Any) -> str:
        name: str = cls.__name__
        if (folder := folder_of(cls) or self.folder) != self.folder:
            return self._imported(self._others(folder).spell(cls), folder)
        if self._sources.get(name) is not cls:
            self._declare(name, cls, "")  # a record may refer to itself
            bases, hints = _inherited_packets(cls), get_type_hints(cls)
            omitted = {key for base in bases for key in _keys(base)}
            if dataclasses.is_dataclass(cls):
                omitted = {field.name for field in dataclasses.fields(cls) if not field.repr}
            own = {key: hint for key, hint in hints.items() if key not in omitted}
            fields = self._fields(own, getattr(cls, "__optional_keys__", ()))
            self._declare(name, cls, _interface(name, fields, list(map(self.spell, bases))))
        return name

    def _fields(self, hints: Mapping[str, Any], optional: Iterable[str] = ()) -> list[str]:
        return [f"{name}{'?' * (name in optional)}: {self.spell(hints[name])}" for name in hints]

    def _signature(self, name: str, handler: Callable[..., object]) -> str:
        hints, parameters = get_type_hints(handler), inspect.signature(handler).parameters
        reply = self.spell(hints.pop("return"))
        optional = [key for key in hints if parameters[key].default is not inspect.Parameter.empty]
        if unpacked := [hint for hint in hints.values() if get_origin(hint) is Unpack]:
            args = self.spell(unpacked[0])
        else:
            args = f"{{ {'; '.join(self._fields(hints, optional))} }}" if hints else "object"
        return f"{name}(args: {args}): {reply}"

    def _imported(self, name: str, folder: str | None) -> str:
        if folder != self.folder:
            self._imports.setdefault(f"../{folder}/protocol", set()).add(name)
        return name

    def _declare(self, name: str, source: object, text: str) -> None:
        if (other := self._sources.setdefault(name, source)) != source:
            raise TypeError(f"In {self.folder}, {other} and {source} are both {name}: rename one.")
        self._declarations[name] = text


def _inherited_packets(cls: type) -> list[type]:
    """The sets of packets that this one extends, as its module names them.

    They are told by their keys, since before Python 3.12 a TypedDict forgets its bases.
    """
    if not (folder_of(cls) and cls.__name__.endswith("Packets")):
        return []
    sets = [each for name, each in vars(inspect.getmodule(cls)).items() if name.endswith("Packets")]
    bases = [each for each in sets if _keys(each) < _keys(cls)]
    return [each for each in bases if not any(_keys(each) < _keys(other) for other in bases)]


def _keys(cls: type) -> set[str]:
    return set(cls.__annotations__)


def _interface(name: str, lines: Sequence[str], bases: Sequence[str] = ()) -> str:
    extends = f" extends {', '.join(bases)}" if bases else ""
    return "\n".join([f"interface {name}{extends} {{", *(f"  {line};" for line in lines), "}"])


def generated() -> dict[Path, str]:
    """What each protocol.ts should hold."""
    protocols: dict[str, Protocol] = {}

    def protocol(folder: str | None) -> Protocol:
        name = folder or "shared"
        if name not in protocols:
            protocols[name] = Protocol(name, protocol)
            if folder:
                protocols[name].add_packets()
        return protocols[name]

    protocol(None).add_requests("CommonRequests", Widget, "_on_")
    for widget in examples():
        own, parts = type(widget), [type(part) for part in widget._parts]
        for part in parts:
            protocol(folder_of(part)).add_requests(f"{stem(part)}Requests", part, "on_")
        protocol(folder_of(own)).add_requests("Requests", own, "_on_", parts)
        widget.close()
    return {SOURCES / name / "protocol.ts": each.text() for name, each in protocols.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
