"""Firefox as it is installed, driven over WebDriver BiDi. Playwright can only drive a patched build of its own."""

import base64
import itertools
import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.programs import find_program

_SCHEMES = {"dark": 0, "light": 1}
_PATIENCE = 120


class FirefoxTab:
    """Its methods are named as those of a page of Playwright's, so that a test can take either."""

    def __init__(self, socket):
        self._socket = socket
        self._numbers = itertools.count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.getTree")["contexts"][0]["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, expression):
        """The value of an expression, which JSON must be able to hold."""
        reply = self._send(
            "script.evaluate",
            expression=f"JSON.stringify((\n{expression}\n) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def screenshot(self, path, full_page=False):
        origin = "document" if full_page else "viewport"
        reply = self._send("browsingContext.captureScreenshot", context=self._context, origin=origin)
        path.write_bytes(base64.b64decode(reply["data"]))

    def pdf(self, path):
        path.write_bytes(base64.b64decode(self._send("browsingContext.print", context=self._context)["data"]))

    def _send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while True:
            reply = json.loads(self._socket.recv(_PATIENCE))
            if reply.get("id") == number:
                assert reply["type"] == "success", reply
                return reply["result"]


@contextmanager
def firefox_tab(profile, scheme):
    """A tab of a new Firefox, which keeps its profile in an empty folder and works offline."""
    preferences = {
        "layout.css.prefers-color-scheme.content-override": _SCHEMES[scheme],
        "network.dns.disabled": True,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "network.proxy.type": 0,
    }
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [find_program("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            with connect(f"{_address(process)}/session", proxy=None, max_size=None) as socket:
                yield FirefoxTab(socket)
        finally:
            process.kill()


def _address(process):
    for line in process.stderr:
        if found := re.search(r"listening on (ws://\S+)", line):
            return found[1]
    raise AssertionError("Firefox ended before it listened")
