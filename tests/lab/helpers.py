"""Working the workbench as its page does, and serving it to a browser."""

import base64
import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from simlab._lab.opening import Opening
from simlab._lab.server import Server
from simlab._lab.workbench import Workbench

GAMES = Path(__file__).parents[1] / "games"
ODD_NAMES = ["<script>window.hit=1</script>", "$x_{$ $y$"]
SHEET = "name,skill,damage,close,medium,long\n" + "".join(
    f"{name},small arms,2,10,20,30\n" for name in ODD_NAMES
)
RIFLE = {"scenario": {"attacker": {"weapon": "assault rifle"}}}


def hit_rate(sides, lead):
    """In ruins the attacker wins a tie. Violence 5 against Survival 3 is a lead of 2."""
    hits = sum(mine + lead >= theirs for mine, theirs in product(range(sides), repeat=2))
    return f"{int(1000 * hits / sides**2 + 0.5) / 10}%"


class Refusal(Exception):
    pass


class Bench:
    """Sends the messages that the page would."""

    def __init__(self, source=None, game=None):
        self.workbench = Workbench(Opening(source, game))
        self.project = None
        self.project = self.do("home")["first"]

    def do(self, action, **details):
        reply = self.workbench.answer({"do": action, "project": self.project, **details})
        if "problem" in reply:
            raise Refusal(reply["problem"])
        return reply["result"]

    @property
    def page(self):
        return self.do("look")["page"]

    @property
    def game(self):
        return self.page["game"]

    @property
    def fields(self):
        return {field["key"]: field for group in self.game["groups"] for field in group["fields"]}

    def set(self, typed):
        self.do("set", typed=typed)

    def load(self, name, content, title="", headers=None, table="weapons"):
        content = base64.b64encode(content if isinstance(content, bytes) else content.encode()).decode()
        return self.do(
            "loadSheet", table=table, name=name, content=content, title=title, headers=headers or {}
        )["news"]

    def blocks(self, view="Figures", **details):
        """At the last stage of sampling."""
        answer = {"next": {}}
        while "next" in answer:
            answer = self.do("view", view=view, slot="", **details, **answer["next"] | {"is_slow": False})
        return answer["blocks"]

    def table(self, view="Figures", **details):
        """The words in each cell, by row and then by heading."""
        block = self.blocks(view, **details)[0]
        return {
            row["name"]: {
                head: " ".join(filter(None, cell.values()))
                for head, cell in zip(block["heads"], row["cells"], strict=True)
            }
            for row in block["rows"]
        }

    def download(self, what="study"):
        return base64.b64decode(self.do("download", what=what)["content"])


@contextmanager
def served(source=None, game=None):
    """The address of a server in this process, which starts at once."""
    with Server(Workbench(Opening(source, game)), 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.address
        finally:
            server.shutdown()
            server.workbench.close()


@contextmanager
def lab(folder, *arguments):
    """The real `simlab lab` process, and its address."""
    command = [sys.executable, "-P", "-m", "simlab", "lab", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield process, address
        finally:
            process.terminate()
