"""The real `simlab lab` process: who it lets in, and what it leaves behind."""

import http.client
import json
import os
import signal
import socket
import sys
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest

import simlab
from tests.cli.helpers import refusal
from tests.lab.helpers import lab
from tests.plugins import tutorial_file

PATIENCE = 120


def request(address, path, message=None, **headers):
    if message is not None:
        headers = {"Content-Type": "application/json"} | headers
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=PATIENCE)) as connection:
        connection.request(
            "GET" if message is None else "POST", path, message and json.dumps(message), headers
        )
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.mark.skipif(os.name == "nt", reason="a test cannot send Ctrl-C to one process on Windows")
def test_no_token_no_entry_and_a_clean_stop(tmp_path, data_folder):
    (tmp_path / "notes.toml").write_text("private = 1")
    with lab(tmp_path, "--plugin", tutorial_file(tmp_path).name) as (process, address):
        server, token = psutil.Process(process.pid), urlsplit(address).query
        listening = [each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        cookie = f"simlab-{urlsplit(address).port}=made-up"
        for path in ("/", "/?token=", "/?token=wrong", "/app.js"):
            assert request(address, path)[0] == request(address, path, Cookie=cookie)[0] == 403
        api, home = f"/api?{token}", {"do": "home"}
        assert request(address, "/api", home)[0] == 403
        assert request(address, api, home, Host="elsewhere.example")[0] == 403
        assert request(address, api, home, Origin="http://elsewhere.example")[0] == 403
        assert request(address, api, home, **{"Content-Type": "text/plain"})[0] == 404
        assert request(address, api, [1])[0] == 400
        for name in ("notes.toml", "d20.py", "../server.py"):
            assert request(address, f"/{name}?{token}")[0] == 404
        assert request(address, f"/?{token}")[0] == 200

        def do(action, **details):
            return json.loads(request(address, api, {"do": action, "project": "given", **details})[1])

        assert do("look")["result"]["page"]["game"]["name"] == "d20"
        outside = do("saveFile", name=str(tmp_path / "notes.toml"), text="", version="")
        assert "outside the project's folder" in outside["problem"]
        assert "no longer one of" in do("file", name=str(tmp_path / "notes.toml"))["problem"]
        assert do("run", tool="report", options={})["result"]["isRunning"]
        (worker,) = server.children()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 0
        assert not worker.is_running()
        assert len(process.stderr.read().splitlines()) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"notes.toml", "d20.py"}
    assert [path.name for path in (data_folder / "projects").iterdir()] == ["d20-plugin"]


def test_a_busy_port_and_bad_arguments_are_told_at_once(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in refusal("lab", "--no-browser", "--port", port)
    (tmp_path / "study.toml").write_text('[scenario]\ndie = "dx"\n')
    assert "study.toml: die" in refusal("lab", tmp_path / "study.toml", "--no-browser")
    assert "no such folder" in refusal("lab", tmp_path / "typo", "--no-browser")
    assert "name their own game" in refusal("lab", tmp_path, "--game", "d20", "--no-browser")


def test_the_widget_is_one_of_ipywidgets_and_names_a_missing_extra(monkeypatch, data_folder):
    widget = simlab.workbench({"analysis": "ttk"})
    assert isinstance(widget, pytest.importorskip("ipywidgets").DOMWidget)
    assert not any(data_folder.iterdir())  # nothing is written until it is shown
    widget.close()
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(simlab.StudyError, match="'lab' extra"):
        simlab.workbench()
