"""Headless Firefox through WebDriver BiDi, because Playwright cannot drive Firefox ESR."""

import itertools
import json
import subprocess
import time
from contextlib import contextmanager
from types import SimpleNamespace

from websockets.sync.client import connect

TIMEOUT_SECONDS = 120
POLL_INTERVAL_SECONDS = 0.1
KEY_CODES = {"Enter": "\ue006", "Escape": "\ue00c"}
# The remote agent also disables updates, telemetry and the other background services.
OFFLINE_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class FirefoxPage:
    """The methods of Playwright's `Page` that the cross-browser tests use.

    Attributes:
        errors: The console messages and script errors so far.
    """

    def __init__(self, connection):
        self.errors = []
        self.keyboard = SimpleNamespace(press=self._press_key)
        self._connection = connection
        self._command_ids = itertools.count(1)
        self._send_command("session.new", capabilities={})
        self._send_command("session.subscribe", events=["log.entryAdded"])
        self._context = self._send_command("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._send_command(
            "browsingContext.navigate", context=self._context, url=url, wait="complete"
        )

    def set_viewport_size(self, size):
        self._send_command("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, function_source, argument=None):
        """Call a JavaScript function, and return its result through JSON."""
        call = f"({function_source})({json.dumps(argument)})"
        response = self._send_command(
            "script.evaluate",
            expression=f"(async () => JSON.stringify((await {call}) ?? null))()",
            target={"context": self._context},
            awaitPromise=True,
        )
        if response["type"] == "exception":
            raise RuntimeError(response["exceptionDetails"]["text"])
        return json.loads(response["result"]["value"])

    def _press_key(self, key):
        actions = [
            {"type": name, "value": KEY_CODES.get(key, key)} for name in ("keyDown", "keyUp")
        ]
        source = {"type": "key", "id": "keyboard", "actions": actions}
        self._send_command("input.performActions", context=self._context, actions=[source])

    def _send_command(self, method, **parameters):
        command_id = next(self._command_ids)
        self._connection.send(
            json.dumps({"id": command_id, "method": method, "params": parameters})
        )
        while True:
            message = json.loads(self._connection.recv(TIMEOUT_SECONDS))
            if message["type"] == "event":
                self.errors.append(message["params"]["text"])
            elif message["type"] == "error":
                raise RuntimeError(f"{method}: {message['error']}: {message['message']}")
            elif message["id"] == command_id:
                return message["result"]


@contextmanager
def open_firefox_page(executable, profile_directory):
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
        for name, value in OFFLINE_PREFERENCES.items()
    )
    (profile_directory / "user.js").write_text("".join(lines))
    options = "--headless", "--no-remote", "--remote-debugging-port=0", "--profile"
    command = executable, *options, profile_directory, "about:blank"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with connect(_wait_for_endpoint(profile_directory, process), proxy=None) as connection:
                yield FirefoxPage(connection)
        finally:
            process.terminate()


def _wait_for_endpoint(profile_directory, process):
    """Return the URL of the loopback WebSocket that `process` records in its profile."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline and process.poll() is None:
        try:
            server = json.loads((profile_directory / "WebDriverBiDiServer.json").read_text())
        except FileNotFoundError, json.JSONDecodeError:
            time.sleep(POLL_INTERVAL_SECONDS)
        else:
            return f"ws://{server['ws_host']}:{server['ws_port']}/session"
    raise RuntimeError(f"Firefox opened no WebDriver BiDi port; exit code {process.poll()}")
