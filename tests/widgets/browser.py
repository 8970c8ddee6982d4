"""A stand-in for the front end, which knows of a widget only what it is sent."""

import json
import threading
import uuid

import numpy as np

from critickit.widgets.packets import pack


def size(packet):
    return len(packet["text"]) + sum(map(len, packet["buffers"]))


class Refused(Exception):  # noqa: N818
    """The reply was an error. The message is what the widget would show."""


class Browser:
    """``browser["_frame"]`` is a packet as a view reads it, and ``browser["step"]`` a trait."""

    def __init__(self, widget):
        self.widget = widget
        self.state = widget.get_state()
        #: Each change of state, and each other message, since this was made.
        self.updates, self.messages = [], []
        widget._send = self._receive

    def __getitem__(self, name):
        if name == "brushed":
            return np.frombuffer(self.state[name], np.int32).tolist()
        return unpack(self.state[name], self.state) if name.startswith("_") else self.state[name]

    @property
    def received(self):
        """The bytes of all packets in `updates`."""
        values = [value for update in self.updates for value in update.values()]
        return sum(size(value) for value in values if isinstance(value, dict))

    def send(self, request, /, **args):
        """Makes a request, and returns its whole reply, an error too."""
        name = uuid.uuid4().hex
        for message in (
            {"id": name, "type": request, "args": args},
            {"id": name, "type": "recall"},
        ):
            self.widget._handle_custom_msg(json.loads(json.dumps(message)), [])
            for reply in self.messages:
                if (reply["id"], reply["kind"]) == (name, "reply"):
                    return reply
        raise AssertionError(f"{request} got no reply")

    def ask(self, request, /, **args):
        """Makes a request, and returns what the handler did."""
        reply = self.send(request, **args)
        if "error" in reply:
            raise Refused(reply["error"])
        return unpack(reply, {})

    def agrees(self):
        """Asserts that the screen and the traits are those of the widget's model."""
        for name in self.widget.trait_names(mirror=True):
            assert self[name] == getattr(self.widget, name), name
        for name, packet in packed(self.widget).items():
            assert self.state.get(name) == packet, name
        return True

    def _receive(self, data, buffers=None):
        if data["method"] == "custom":
            self.messages.append(data["content"] | {"buffers": buffers})
            return
        for (*path, last), buffer in zip(data["buffer_paths"], buffers, strict=True):
            holder = data["state"]
            for key in path:
                holder = holder[key]
            holder[last] = buffer
        if "_revision" in data["state"]:
            assert data["state"]["_since"] <= self.state["_revision"], "a change was skipped"
        self.updates.append(data["state"])
        self.state |= data["state"]


def packed(widget):
    """A fresh drawing's packets by name, with the values that travel once beside them."""
    shelf = {}
    return {name: pack(value, shelf) for name, value in widget._draw().values().items()} | shelf


def unpack(packet, shelf):
    def decode(value):
        if "$once" in value:
            return unpack(shelf[value["$once"]], shelf)
        if "$array" in value:
            return np.frombuffer(packet["buffers"][value["buffer"]], value["$array"])
        return value

    return json.loads(packet["text"], object_hook=decode)


def wait_for_maps():
    for thread in threading.enumerate():
        if thread.name == "critickit-map":
            thread.join(30)
