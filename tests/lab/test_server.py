"""The real `simlab lab` process, and its page in Chromium."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psutil
import pytest

import simlab
from simlab._output.numbers import format_rate
from tests.browser import browser_page, watch
from tests.cli.helpers import refusal, rows
from tests.lab.helpers import ODD_NAMES, SHEET
from tests.plugins import tutorial_file

PATIENCE = 120


@contextmanager
def lab(folder, *arguments):
    """The process and its address. It has a home and a temporary folder of its own, inside `folder`."""
    own = {"HOME": "home", "USERPROFILE": "home", "TMPDIR": "temporary", "TEMP": "temporary"}
    environment = os.environ | {name: str(folder / place) for name, place in own.items()}
    for place in own.values():
        (folder / place).mkdir(exist_ok=True)
    import matplotlib

    environment["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # or each run would index the fonts again
    environment["JUPYTER_PATH"] = str(folder)
    for name in ("python3", "simlab"):
        (folder / "kernels" / name).mkdir(parents=True)
        spec = {"argv": ["no-such-python"], "language": "python", "display_name": name}
        (folder / "kernels" / name / "kernel.json").write_text(json.dumps(spec))
    command = [sys.executable, "-P", "-m", "simlab", "lab", "--no-browser", *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield process, address
        finally:
            process.terminate()


def get(address, path, **headers):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=PATIENCE)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")


@pytest.mark.skipif(os.name == "nt", reason="a test cannot send Ctrl-C to one process on Windows")
def test_no_token_no_entry_and_a_clean_stop(tmp_path):
    (tmp_path / "voila.py").write_text("raise SystemExit('this file must not be run')")
    (tmp_path / "notes.png").write_text("private")
    with lab(tmp_path, "--plugin", tutorial_file(tmp_path).name) as (process, address):
        server, token = psutil.Process(process.pid), urlsplit(address).query
        assert [each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"] == [
            "127.0.0.1"
        ]
        cookie = f"simlab-{urlsplit(address).port}=made-up"
        kernel = "/api/kernels/a-b-c-d-e/channels"
        for path in ("/", "/?token=", "/?token=wrong", "/login", "/voila/static/voila.js", kernel):
            assert get(address, path)[0] == get(address, path, Cookie=cookie)[0] == 403
        assert get(address, f"/?{token}", Host="elsewhere.example")[0] == 403
        for name in ("notes.png", "d20.py", "workbench.ipynb"):
            assert (
                get(address, f"/{name}?{token}")[0] == get(address, f"/voila/files/{name}?{token}")[0] == 404
            )
        assert server.children() == []

        status, page = get(address, f"/?{token}")
        assert status == 200
        assert "widget-view+json" in page
        assert "Traceback" not in page
        kernels = server.children(recursive=True)
        assert [each.cmdline()[0] for each in kernels] == [sys.executable]
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 0
        assert psutil.wait_procs(kernels, PATIENCE)[1] == []
        assert len(process.stderr.read().splitlines()) == 1
    left = [path for place in ("home", "temporary") for path in (tmp_path / place).rglob("*")]
    assert left == []


def test_a_busy_port_and_a_bad_study_are_told_at_once(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in refusal("lab", "--no-browser", "--port", port)
    (tmp_path / "study.toml").write_text('[scenario]\ndie = "dx"\n')
    assert "study.toml: die" in refusal("lab", tmp_path / "study.toml", "--no-browser")


def test_a_designer_s_session_in_chromium(tmp_path):
    (tmp_path / "start.toml").write_text('title = "<i>Mine</i>"\n[scenario]\nattacker.weapon = "pistol"\n')
    (tmp_path / "mine.csv").write_bytes(SHEET)
    by_die = simlab.run(
        {"scenario": {"attacker": {"weapon": "pistol"}}, "sweep": {"die": ["d10", "d6", "d20"]}}
    )
    d10, d6, d20 = map(format_rate, by_die["hit_rate"])
    with browser_page() as page, lab(tmp_path, "start.toml") as (process, address):
        from playwright.sync_api import expect

        def sees(selector, text):
            expect(page.locator(selector)).to_have_text(text, timeout=PATIENCE * 1000)

        def press(name):
            page.get_by_role("button", name=name).click()

        page.set_default_timeout(PATIENCE * 1000)
        requests, errors = watch(page)
        page.on("websocket", lambda connection: requests.append(connection.url.replace("ws:", "http:")))
        page.goto(address)
        hit_rates = '.sl-figures td[data-head="Hit rate"] b'
        sees(hit_rates, [d10])
        sees(".sl-heading h1", "<i>Mine</i>")
        page.wait_for_function("document.querySelector('.sl-view img')?.naturalWidth > 0")
        press("d6")
        sees(hit_rates, [d6])

        press("Pin as baseline")
        page.get_by_label("Die", exact=True).fill("d20")
        page.keyboard.press("Enter")
        sees(hit_rates, [d20])
        # Of 400 pairs of faces 247 hit, and of 36 pairs 30.
        sees('.sl-figures td[data-head="Hit rate"] small', ["−21.6 pts", f"was {d6}"])

        press("Edit or load weapons")
        with page.expect_file_chooser() as chooser:
            press("Load a sheet")
        chooser.value.set_files(tmp_path / "mine.csv")
        sees(".sl-figures tbody th", ODD_NAMES)
        for name in ("smg", "knife"):
            page.get_by_label("Weapons", exact=True).select_option(label=name)
            page.get_by_role("button", name=f"{name} ×").wait_for()
        sees(".sl-chip", [*ODD_NAMES, "smg", "knife"])
        sees(".sl-third figcaption", [*ODD_NAMES, "smg", "knife"] * 2)
        assert page.evaluate("window.hit") is None

        with page.expect_download() as download:
            page.get_by_role("link", name="Download study").click()
        download.value.save_as(tmp_path / "saved.toml")
        kill_rates = [format_rate(row["kill_rate"]) for row in rows("run", tmp_path / "saved.toml")]
        sees('.sl-figures td[data-head="Kill rate"] b', kill_rates)

        page.set_viewport_size({"width": 380, "height": 800})
        page.wait_for_function("document.querySelector('.sl-main').getBoundingClientRect().right <= 380")
        assert page.evaluate(
            "[...document.querySelectorAll('.sl-scroll')].every(e => e.scrollWidth <= e.clientWidth)"
        )
        assert errors == []
        assert {urlsplit(url).netloc for url in requests if url.startswith("http")} == {
            urlsplit(address).netloc
        }

        (kernel,) = psutil.Process(process.pid).children()
        page.goto("about:blank")
        assert psutil.wait_procs([kernel], PATIENCE)[1] == []
