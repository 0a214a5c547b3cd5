"""simlab works where the checkout is out of reach: installed from a wheel, and from a git URL.

Nothing is downloaded. Each new environment borrows this one's libraries, but not its editable simlab.
"""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from ast import literal_eval
from importlib import metadata
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from packaging.requirements import Requirement

from tests.pages import ROOT

TINY_PLAN = """
title = "A tiny plan"

[[sections]]
title = "Cover"
sweep.defender.cover = [0, 2, 4]
"""


def run(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """What a build needs of the working tree, with its uncommitted changes."""
    copy = tmp_path / "source"
    for name in ("simlab", "notebooks"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


def install(requirement, folder):
    """The `simlab` program of a new environment."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    # The .pth files in these folders, one of which leads to the checkout, are not followed.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = shutil.which("python", path=paths["scripts"])
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check")
    run(python, "-m", "pip", "install", "--ignore-installed", *offline, requirement, cwd=folder)
    home = run(python, "-c", "import simlab; print(ascii(simlab.__file__))", cwd=folder)
    assert Path(literal_eval(home)).resolve().is_relative_to(folder.resolve())
    return shutil.which("simlab", path=paths["scripts"])


def keep_only_the_core(folder):
    """Leave an environment with the libraries that simlab requires without any extra, and theirs."""
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": folder, "platbase": folder}))
    (libraries / "borrowed.pth").unlink()
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    seen = set()
    for requirement in map(Requirement, wanted):
        if requirement.name in seen or (
            requirement.marker and not requirement.marker.evaluate({"extra": ""})
        ):
            continue
        seen.add(requirement.name)
        library = metadata.distribution(requirement.name)
        wanted += library.requires or []
        for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (libraries / name).exists():
                (libraries / name).symlink_to(library.locate_file(name))


def check_the_workbench(simlab, folder):
    """It needs no extra, and its page's modules are in the package."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command, direct = [simlab, "lab", "--no-browser", folder], build_opener(ProxyHandler({}))
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert b"EditorView" in direct.open(address.replace("/?", "/vendor/libraries.js?")).read()
            message = json.dumps({"do": "view", "project": "given", "view": "Figures", "slot": ""}).encode()
            asked = Request(address.replace("/?", "/api?"), message, {"Content-Type": "application/json"})
            assert b"greataxe" in direct.open(asked).read()
        finally:
            process.terminate()


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_from_a_wheel(source, empty, tmp_path):
    notebooks = {path.name for path in source.glob("notebooks/*.ipynb")}
    package = {f"simlab/{name}" for name in names_in(source / "simlab")}
    # The wheel is built from the source distribution, so that is tested too.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", cwd=source)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == package | {f"simlab/_starter/notebooks/{name}" for name in notebooks}

    simlab = install(wheel, tmp_path / "environment")
    if os.name != "nt":  # where links need a privilege
        keep_only_the_core(tmp_path / "environment")
        # With no programs on the path, pgrep cannot help to stop the workers.
        assert "exact" in run(simlab, "odds", "--jobs", "2", cwd=empty, PATH=str(empty))
    assert "36.0%" in run(simlab, "odds", "--weapon", "shotgun", "--range", "30", "--cover", "2", cwd=empty)
    run(simlab, "report", cwd=empty)
    (page,) = empty.rglob("index.html")
    html = page.read_text(encoding="utf-8").lower()
    assert all(word in html for word in ("data:image/svg", "<table", "sniper rifle", "d20"))
    run(simlab, "init", "game", cwd=empty)
    assert names_in(empty / "game" / "notebooks") == notebooks
    assert "scrap carbine" in run(simlab, "run", "game/study.toml", cwd=empty)
    run(simlab, "init", "own", "--like", "d20", cwd=empty)
    assert "greataxe" in run(simlab, "run", "own/study.toml", cwd=empty)
    check_the_workbench(simlab, empty / "own")
    (empty / "easier.toml").write_text('extends = "d20"\nfighter.armour = 7')
    assert "90.0%" in run(simlab, "odds", "--game", "easier.toml", cwd=empty)  # d20 + 4 on 3 to 20


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_from_a_git_url(source, empty, tmp_path):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *identity, "commit", "--no-verify", "--message", "Test", cwd=source)

    simlab = install(f"git+{source.as_uri()}", tmp_path / "environment")
    (empty / "plan.toml").write_text(TINY_PLAN)
    run(simlab, "report", "plan.toml", "--out", "out", cwd=empty)
    assert "A tiny plan" in (empty / "out" / "index.html").read_text(encoding="utf-8")
