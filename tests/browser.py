"""Pages in the Chromium and the Firefox that are on PATH, for tests of what people see in a browser."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Left alone, Chromium calls home for updates, the time and the like. Only loopback names resolve.
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextmanager
def chromium():
    """Yield a playwright browser, or skip the test if there is none to drive."""
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        pytest.skip("chromium is not on PATH")
    with (
        api.sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_OFFLINE) as browser,
    ):
        yield browser


@contextmanager
def browser_page(width=1280, height=900):
    with chromium() as browser:
        yield browser.new_page(viewport={"width": width, "height": height})


def watch(page):
    """Two lists that fill as the page runs: the addresses that it asks for, and its errors."""
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(str(error)))
    return requests, errors


# Every address but this machine's fails to resolve, and nothing is fetched in the background.
_FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "fission.autostart": False,
}


@contextmanager
def firefox(profile):
    """Yield `call(method, **parameters)`, for WebDriver BiDi: Playwright cannot drive a stock Firefox."""
    client = pytest.importorskip("websockets.sync.client", reason="websockets is not installed")
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("firefox is not on PATH")
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _FIREFOX_OFFLINE.items()
    )
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(profile)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with client.connect(f"{address}/session") as connection:
                numbers = count()

                def call(method, **parameters):
                    connection.send(json.dumps({"id": next(numbers), "method": method, "params": parameters}))
                    reply = json.loads(connection.recv(120))
                    assert reply["type"] == "success", reply
                    return reply["result"]

                call("session.new", capabilities={})
                yield call
        finally:
            process.terminate()
