"""A stock Firefox, driven over WebDriver BiDi: Playwright needs a build of its own."""

import itertools
import json
import shutil
import subprocess
import time
from contextlib import closing, contextmanager

import websocket

from tests.browser.lab import PATIENCE_SECONDS


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox(profile):
    command = [find_firefox(), "--headless", "--profile", profile, "--remote-debugging-port=0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        note = profile / "WebDriverBiDiServer.json"
        server = json.loads(until(lambda: note.exists() and note.read_text()))
        address = f"ws://127.0.0.1:{server['ws_port']}/session"
        connection = websocket.create_connection(address, PATIENCE_SECONDS, suppress_origin=True)
        with closing(connection):
            yield FirefoxTab(connection)
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)


def until(condition, what=""):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Timed out. {what}"
        time.sleep(0.2)
    return value


class FirefoxTab:
    def __init__(self, connection):
        self._connection, self._numbers = connection, itertools.count()
        #: The errors that its pages have logged.
        self.problems = []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]
        size = {"width": 1300, "height": 1400}
        self._call("browsingContext.setViewport", context=self._context, viewport=size)

    def goto(self, address):
        self._call("browsingContext.navigate", context=self._context, url=address, wait="complete")

    def evaluate(self, expression):
        """The remote value, as the protocol describes it."""
        target = {"context": self._context}
        done = self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"]

    def wait_for(self, expression):
        until(lambda: self.evaluate(f"Boolean({expression})")["value"], expression)

    def wait_for_text(self, text):
        self.wait_for(f"document.body.innerText.includes({json.dumps(text)})")

    def press(self, name):
        """Clicks the first button with that text, with the mouse."""
        buttons = "[...document.querySelectorAll('.ck-root button')]"
        found = f"{buttons}.find((each) => each.innerText.trim() === {json.dumps(name)})"
        self.wait_for(found)
        self.evaluate(f"{found}.scrollIntoView({{ block: 'center' }})")
        origin = {"type": "element", "element": {"sharedId": self.evaluate(found)["sharedId"]}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._call("input.performActions", context=self._context, actions=[mouse])

    def _call(self, method, **params):
        number = next(self._numbers)
        self._connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv())).get("id") != number:
            if message["params"]["level"] == "error":
                self.problems.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
