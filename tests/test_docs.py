"""The manual's examples run, and its links lead somewhere.

Each page gets an empty folder with a copy of experiments/. A block with title="NAME" is saved as that file,
`python` blocks share one namespace, and each `simlab` line of an `sh` block must exit with status 0.
A `diff` block edits the file of its title. An `output` block holds lines that the block above it must print,
and if they show a missed goal, its status must be 1.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import matplotlib
import pytest

from simlab._cli.main import COMMANDS
from tests import reference
from tests.cli.helpers import simlab
from tests.pages import FENCE, PAGES, ROOT, blocks
from tests.plugins import own_plugins

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def commands(script):
    """Its simlab and cd lines, but for those that start a server or need a cluster."""
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith(("simlab ", "cd ")) and line.split()[1] != "lab" and "--scheduler" not in line:
            yield line


def run_command(line, wanted_status):
    """What it prints."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    if words[0] == "cd":
        os.chdir(words[1])
        return ""
    if {"|", ">", ">>", "<", "&&", "||", ";"}.isdisjoint(words):
        status, out, errors = simlab(*words[1:])
    else:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True)
        status = done.returncode
        out, errors = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
    assert status == wanted_status, f"{line}\n{errors}"
    return out + errors


def run_script(script, shown):
    printed = ""
    for line in commands(script):
        with own_plugins(fresh=True):  # as in a process of its own
            printed += run_command(line, int("missed" in shown.split()))
    lines = [line.split() for line in printed.splitlines()]
    assert [line for line in shown.splitlines() if line != "..." and line.split() not in lines] == [], printed


def save(block):
    path, text = Path(block.title), block.text
    if block.language == "diff":
        lines = text.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        text = path.read_text(encoding="utf-8")
        assert text.count(old) == 1
        text = text.replace(old, new)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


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
        for block, following in pairwise([*blocks(page), None]):
            if block.title:
                save(block)
            if block.language == "python":
                # The blank lines make a traceback point at the page's own line.
                exec(compile("\n" * block.line + block.text, page, "exec"), namespace)
            elif block.language == "sh":
                run_script(block.text, following.text if following and following.language == "output" else "")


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


def test_the_readme_names_every_command():
    page = prose(ROOT / "README.md")
    assert [name for name in COMMANDS if f"`{name}`" not in page] == []


def test_the_reference_is_current():
    committed = {path.name: path.read_text(encoding="utf-8") for path in reference.FOLDER.glob("*.md")}
    assert committed == reference.pages(), "run: python -m tests.reference"
