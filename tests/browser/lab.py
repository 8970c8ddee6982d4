"""A real JupyterLab on loopback, driven by Playwright. Benchmarks and screenshots use it too."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import BrowserContext, expect

AXE = Path(__file__).parents[2] / "js/node_modules/axe-core/axe.min.js"
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking"),
    # Playwright's own way of blocking requests would switch off the cache.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
    "docmanager-extension/plugin": {"autosave": False},
}
#: The debugger logs an error when a kernel is shut down before it has answered.
PAGE_CONFIG = {"disabledExtensions": {"@jupyterlab/debugger-extension": True}}
VIEWPORT = {"width": 1300, "height": 1400}
PANEL = "window.jupyterapp.shell.currentWidget"
KERNEL = f"{PANEL}.sessionContext.session.kernel"
CONNECTED = f"{KERNEL.replace('.', '?.')}?.connectionStatus === 'connected'"
IMPORTS = "import numpy as np, pandas as pd, critickit as ck"
#: As in js/src/parts/steps/controls.ts.
PLAY_PAUSE_MS = 550

#: Only a test that fails waits this long, so it can be generous to a slow or busy machine.
PATIENCE_SECONDS = 180

expect.set_options(timeout=1000 * PATIENCE_SECONDS // 3)


def find_chromium(playwright):
    names = ["chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path]
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=find_chromium(playwright), args=CHROMIUM_FLAGS
    )


@contextmanager
def serving(arguments, folder, **environment):
    """Runs `python -m <arguments> --port=N` on a free port, and yields its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = folder / "server.log"
    inherited = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", *arguments, f"--port={port}"],
            cwd=folder,
            env=inherited | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not listens(port):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait(60)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def write_notebook(path, *sources, kernel="python3"):
    spec = {"kernelspec": {"name": kernel, "display_name": kernel, "language": "python"}}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=spec), path)


def add_kernel(folder, name, *packages):
    """Offers a kernel with these folders first on its path to the server that runs in `folder`."""
    kernel = {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": name,
        "language": "python",
        "env": {"PYTHONPATH": os.pathsep.join(map(str, packages))},
    }
    (place := folder / "data/kernels" / name).mkdir(parents=True)
    (place / "kernel.json").write_text(json.dumps(kernel))


@contextmanager
def jupyter(folder, app="jupyterlab", settings=None, **environment):
    """Yields the address of an empty notebook, in a server that ignores the user's settings."""
    for name, values in (LAB_SETTINGS | (settings or {})).items():
        file = folder / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    (folder / "config/labconfig").mkdir()
    (folder / "config/labconfig/page_config.json").write_text(json.dumps(PAGE_CONFIG))
    write_notebook(folder / "test.ipynb")
    token = secrets.token_hex()
    application = "LabApp" if app == "jupyterlab" else "JupyterNotebookApp"
    arguments = [
        *(app, "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        f"--{application}.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",  # which runs npm, among others
    ]
    kinds = ("CONFIG", "DATA", "RUNTIME")
    places = {f"JUPYTER_{kind}_DIR": str(folder / kind.lower()) for kind in kinds}
    with serving(arguments, folder, JUPYTER_TOKEN=token, **places, **environment) as address:
        route = "doc/tree" if app == "jupyterlab" else "notebooks"
        yield f"{address}/{route}/test.ipynb?token={token}"


class Tab:
    """A page that should ask only its own origin, and that records what goes wrong in it."""

    def __init__(self, browser, address, **context):
        """Given a context in place of the browser, it shares that one's cache."""
        shared = isinstance(browser, BrowserContext)
        self.page = browser.new_page() if shared else browser.new_page(viewport=VIEWPORT, **context)
        self.address = address
        self.page.set_default_timeout(1000 * PATIENCE_SECONDS)
        self.problems = []
        self._origin = "/".join(address.split("/")[:3]) + "/"
        self.page.on("request", self._note)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._log)
        self.page.goto(address)

    def _note(self, request):
        if not request.url.startswith((self._origin, "blob:", "data:")):
            self.problems.append(f"request to {request.url}")

    def _log(self, message):
        if message.type == "error":
            self.problems.append(f"{message.text} {message.location['url']}")

    def settle(self):
        """Waits until every widget has its answers from Python and has drawn them."""
        self.page.wait_for_function(
            """async () => {
              const frame = () => new Promise(requestAnimationFrame);
              const pending = () => [...document.querySelectorAll(
                '.ck-root[data-busy=true], .ck-root [aria-busy=true], .ck-chart[data-drawn=false]'
              )].some((element) => element.clientWidth > 0);
              for (let calm = 0; calm < 3; calm = pending() ? 0 : calm + 1) await frame();
              return true;
            }"""
        )

    def serious_violations(self):
        """What axe-core finds in the widgets."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        found = self.page.evaluate(
            "axe.run('.ck-root', { resultTypes: ['violations'] }).then((all) => all.violations)"
        )
        return [
            (violation["id"], node["html"])
            for violation in found
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]


class Lab(Tab):
    """One notebook and its kernel."""

    def __init__(self, browser, address, **context):
        super().__init__(browser, address, **context)
        self._prepare()

    def _prepare(self):
        self.page.wait_for_function(CONNECTED)
        self.python(IMPORTS)

    def restart(self):
        self.page.evaluate(f"async () => {{ await {KERNEL}.restart() }}")
        self._prepare()

    @contextmanager
    def notebook(self, name):
        """Shows another of the server's notebooks, with a kernel of its own, in this page.

        That costs a fraction of a new server and page, and the first kernel keeps its imports.
        """
        self.command("docmanager:save")
        self._turn_to(name)
        try:
            yield
        finally:
            self.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.shutdown() }}")
            self._turn_to("test.ipynb")

    def _turn_to(self, name):
        self.page.evaluate(f"{PANEL}.dispose()")
        self.command("docmanager:open", path=name)
        self.page.wait_for_function(f"{PANEL}?.context?.path === {name!r} && {CONNECTED}")

    def second_tab(self, name):
        """One of the server's notebooks, in a new page."""
        address = self.address.replace("doc/tree/test.ipynb", f"doc/workspaces/second/tree/{name}")
        return Tab(self.page.context, f"{address}&reset")

    def outlast_play(self):
        """Timers fire in order, so any pause of Play's that has begun is over after this one."""
        self.page.evaluate("(ms) => new Promise((wake) => setTimeout(wake, ms))", PLAY_PAUSE_MS)

    def command(self, name, **args):
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, args],
        )

    def show(self, code):
        """Runs the code in a new cell, and returns the widget that it displays."""
        widget = self.run(code).locator(".ck-root")
        expect(widget.first).to_be_visible(timeout=1000 * PATIENCE_SECONDS)
        self.settle()
        return widget

    def run(self, code):
        """Runs the code in a new cell, and returns the cell."""
        cell = self.start(code)
        self.finish()
        failure = cell.locator(".jp-RenderedText", has_text="Traceback")
        assert not failure.count(), failure.inner_text()
        return cell

    def finish(self):
        """Waits for the cell that was started last."""
        self.page.wait_for_function("window.cellDone")

    def start(self, code):
        """`run`, without waiting for the cell to end."""
        place = self.page.evaluate(
            f"""(source) => {{
              const notebook = {PANEL}.content;
              const last = notebook.widgets.length;
              notebook.model.sharedModel.insertCell(last, {{ cell_type: 'code', source }});
              notebook.activeCellIndex = last;
              window.cellDone = false;
              const running = window.jupyterapp.commands.execute('notebook:run-cell');
              running.finally(() => {{ window.cellDone = true }});
              return last;
            }}""",
            code,
        )
        return self.page.locator(".jp-CodeCell").nth(place)

    def python(self, code):
        """Runs the code in the kernel, as another cell would, and returns what it prints."""
        printed, error = self.page.evaluate(
            f"""async (code) => {{
              const future = {KERNEL}.requestExecute({{ code }});
              let printed = '';
              future.onIOPub = ({{ content }}) => {{
                if (content.name === 'stdout') printed += content.text;
              }};
              const stuck = new Promise((_, fail) =>
                setTimeout(fail, {1000 * PATIENCE_SECONDS}, new Error('The kernel is stuck.')));
              const {{ content }} = await Promise.race([future.done, stuck]);
              return [printed, content.traceback?.join('\\n')];
            }}""",
            code,
        )
        assert not error, error
        return printed

    def value(self, expression):
        """The value of a Python expression, once the widgets are at rest."""
        self.settle()
        dumps = "__import__('json').dumps"
        return json.loads(
            self.python(f"print({dumps}({expression}, default=lambda v: v.tolist()))")
        )

    @contextmanager
    def deaf(self):
        """Loses every message from the kernel. Yields a way to wait for one that has a text."""
        self.page.evaluate(
            f"""() => {{
              const socket = {KERNEL}._ws;
              Object.assign(window, {{ hear: socket.onmessage, lost: [] }});
              socket.onmessage = ({{ data }}) => lost.push(new TextDecoder().decode(data));
            }}"""
        )
        try:
            yield lambda text: self.page.wait_for_function(
                "(text) => lost.some((message) => message.includes(text))", arg=text
            )
        finally:
            self.page.evaluate(f"() => {{ {KERNEL}._ws.onmessage = window.hear }}")

    def set_theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name.title()}")
        body = self.page.locator("body")
        expect(body).to_have_attribute("data-jp-theme-light", str(name == "light").lower())
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
        self.settle()

    def set_width(self, widget, width):
        """Resizes the window until the widget is this wide."""
        for _ in range(3):  # a margin or a scroll bar may change with it
            if gap := width - round(widget.bounding_box()["width"]):
                size = self.page.viewport_size
                self.page.set_viewport_size(size | {"width": size["width"] + gap})
                self.settle()

    def clear(self):
        self.python("import ipywidgets; ipywidgets.Widget.close_all()")
        self.page.evaluate(
            f"""() => {{
              const cells = {PANEL}.content.model.sharedModel;
              cells.deleteCellRange(0, cells.cells.length);
            }}"""
        )
        self.page.set_viewport_size(VIEWPORT)
        if self.page.locator("body").get_attribute("data-jp-theme-light") == "false":
            self.set_theme("light")
