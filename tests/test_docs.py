"""The manual's examples run, and its links lead somewhere.

Each page gets an empty folder with a copy of experiments/. A block with title="NAME" is saved as that file,
`python` blocks share one namespace, and each `simlab` line of an `sh` block must exit with status 0.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import matplotlib
import pytest

from simlab._cli.main import COMMANDS
from tests.cli.helpers import simlab
from tests.pages import FENCE, PAGES, ROOT, blocks
from tests.plugins import own_plugins

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(script):
    """Its simlab lines, but for those that start a server or need a cluster."""
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("simlab ") and line.split()[1] != "lab" and "--scheduler" not in line:
            yield line


def run_command(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    if {"|", ">", ">>", "<", "&&", "||", ";"}.isdisjoint(words):
        status, _, errors = simlab(*words[1:])
    else:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True)
        status, errors = done.returncode, done.stderr.decode(errors="replace")
    assert status == 0, f"{line}\n{errors}"


def is_example(block):
    return block.language == "python" or (block.language == "sh" and any(commands(block.text)))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(map(is_example, blocks(page)))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    matplotlib.use("agg")
    shutil.copytree(ROOT / "experiments", tmp_path / "experiments")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {"__name__": "__main__"}
    with own_plugins():
        for block in blocks(page):
            if block.title:
                Path(block.title).parent.mkdir(parents=True, exist_ok=True)
                Path(block.title).write_text(block.text, encoding="utf-8")
            if block.language == "python":
                # The blank lines make a traceback point at the page's own line.
                exec(compile("\n" * block.line + block.text, page, "exec"), namespace)
            elif block.language == "sh":
                for line in commands(block.text):
                    with own_plugins(fresh=True):  # as in a process of its own
                        run_command(line)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ +(.+)$", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if not re.match(r"\w+:", link):
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
                broken.append(link)
    assert not broken


def test_the_command_line_page_has_every_command():
    page = prose(ROOT / "docs" / "cli.md")
    assert [name for name in COMMANDS if f"`simlab {name}" not in page] == []
