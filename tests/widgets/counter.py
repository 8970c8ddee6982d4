"""The smallest widget that uses all of the base."""

import numpy as np

from critickit.arguments import whole_number
from critickit.report import Doubt
from critickit.widgets.base import Widget
from critickit.widgets.packets import Once, Screen
from critickit.widgets.page import Page
from critickit.widgets.traits import Marks, mirror

ODD = Doubt("odd", "Two rows are odd.", np.array([1, 3]))


class Counter(Widget):
    count = mirror(lambda self: self._count, lambda self, count: self._on_set(count), help="")
    double = mirror(lambda self: 2 * self._count, help="")
    _stopped = "Stopped counting."

    def __init__(self, rows=100):
        self._count = 0
        super().__init__("ksg", Marks(rows))

    def card(self, number):
        return {"number": number, "text": str(number) * 10_000}

    def _draw(self):
        count = self._count
        packets = {
            "_count": count,
            "_cards": [Once(self.card(number)) for number in range(count)],
            "_marked": self._reuse(np.sort, self._marks.marked),
        }
        return Screen(packets, doubts=[ODD], notes=["A note."])

    def _page(self):
        return Page("Counting")

    def _on_set(self, count):
        self._count = whole_number("count", count)

    def _on_add(self, count):
        for _ in range(count):
            self.count += 1
        return self.count
