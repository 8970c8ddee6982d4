"""The TypeScript types are those that js/protocols.py writes, and they describe what is sent."""

import json
import runpy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, NotRequired, TypedDict

import numpy as np
import pytest
from numpy.typing import NDArray

from critickit.widgets.packets import Once, pack

JS = Path(__file__).parents[2] / "js"
GENERATOR = runpy.run_path(str(JS / "protocols.py"))


def test_every_protocol_is_up_to_date():
    written = {path: path.read_text() for path in JS.glob("src/**/protocol.ts")}
    assert written == GENERATOR["generated"](), "run: make protocols"


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Result:
    side: Literal["under", "over"]
    interval: Range | None
    rows: NDArray[np.int64]
    workings: object = field(default=None, repr=False)


class Packets(TypedDict):
    results: list[Once[Result] | None]
    note: NotRequired[str]


def test_a_result_is_sent_and_declared_as_it_is():
    packet = pack(Result("over", Range(0.5, np.inf), np.arange(3)))
    assert json.loads(packet["text"]) == {
        "side": "over",
        "interval": [0.5, None],
        "rows": {"$array": "int32", "buffer": 0},
    }
    protocol = GENERATOR["Protocol"]("example", None)
    protocol.spell(Packets)
    assert " ".join(protocol.text().split()).endswith(
        "export interface Packets { results: (Result | null)[]; note?: string; } "
        'export interface Result { side: "under" | "over"; '
        "interval: [low: number, high: number] | null; rows: Int32Array; }"
    )


def test_two_types_of_one_name_are_refused():
    protocol = GENERATOR["Protocol"]("example", None)
    protocol.spell(Result)
    with pytest.raises(TypeError, match="both Result"):
        protocol.spell(TypedDict("Result", {"row": int}))
