"""One tab in Chromium or in Firefox, behind the same few calls. Playwright cannot drive a stock Firefox."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge"))), None
)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
CHROMIUM_FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


class ChromiumTab:
    def __init__(self, page):
        self._page, self.errors = page, []
        page.on("pageerror", self.errors.append)
        self.go, self.reload, self.value_of = page.goto, page.reload, page.evaluate
        self.click_at, self.type = page.mouse.click, page.keyboard.type

    def resize(self, width, height):
        self._page.set_viewport_size({"width": width, "height": height})


class FirefoxTab:
    """Speaks WebDriver BiDi."""

    def __init__(self, socket):
        self._socket, self.errors = socket, []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def go(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def reload(self):
        self._call("browsingContext.reload", context=self._context, wait="complete")

    def resize(self, width, height):
        self._call("browsingContext.setViewport", context=self._context, viewport={"width": width, "height": height})

    def value_of(self, expression):
        wrapped = f"JSON.stringify(({expression}) ?? null)"
        answer = self._call(
            "script.evaluate", expression=wrapped, target={"context": self._context}, awaitPromise=False
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def click_at(self, x, y):
        presses = [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", "x": int(x), "y": int(y)}, *presses])

    def type(self, text):
        self._perform("key", [{"type": step, "value": key} for key in text for step in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        sources = [{"type": device, "id": device, "actions": actions}]
        self._call("input.performActions", context=self._context, actions=sources)

    def _call(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (answer := json.loads(self._socket.recv(timeout=60)))["type"] == "event":
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox_tab(profile):
    # It looks up no names, and so calls nobody.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    command = [FIREFOX, "--headless", "--no-remote", "--profile", str(profile), "--remote-debugging-port", "0"]
    environment = {"HOME": str(profile), "PATH": "/usr/bin:/bin"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as firefox:
        try:
            address = next(found[0] for line in firefox.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield FirefoxTab(socket)
        finally:
            firefox.terminate()
