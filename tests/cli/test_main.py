"""Exit statuses, and what goes to which stream."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from simlab import __version__
from simlab._cli.main import COMMANDS, main
from tests.cli.helpers import refusal, simlab
from tests.plugins import tutorial_file

PROGRAM = [sys.executable, "-m", "simlab"]


def test_version():
    assert simlab("--version") == (0, f"simlab {__version__}\n", "")


@pytest.mark.parametrize("arguments", [[], ["--help"], ["-h"]])
def test_help_lists_every_command(arguments):
    status, out, _ = simlab(*arguments)
    assert status == 0
    assert [line.split()[0] for line in out.partition("Commands:\n")[2].splitlines()] == list(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_that_can_meet_a_ruleset_takes_plug_ins(command):
    status, out, _ = simlab(command, "--help")
    assert status == 0
    assert ("--plugin" in out) == (command not in ("init", "dice"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("odds --weapon shotgnu", "unknown weapon 'shotgnu'; did you mean 'shotgun'?"),
        ("odds --set defender.covr=1", "did you mean 'defender.cover'?"),
        ("odds --die d0", "die: "),
        ("odds --die d1", "die: "),
        ("odds --cover 9", "defender.cover: 9 is out of range"),
        ("odds --cover two", "'two' is not a whole number"),
        ("odds --range -5", "range: -5 is out of range"),
        ("odds --trials 0", "use 1 or more trials"),
        ("odds --trials 1.5", "'1.5' is not a whole number"),
        ("odds --trials nan", "'nan' is not a whole number"),
        ("odds --trials 1e30", "over the limit"),
        ("odds --seed -1", "seed: -1 is out of range"),
        ("odds --jobs 0", "jobs: 0 is out of range"),
        ("odds --engine exakt", "did you mean 'exact'?"),
        ("odds --set cover", "needs a name, = and a value"),
        ("odds --bonus 2", "add --analysis check"),
        ("odds --analysis tkk", "did you mean 'ttk'?"),
        ("odds --ruleset ruin", "did you mean 'ruins'?"),
        ("odds --include nowhere.toml", "nowhere.toml: no such file"),
        ("odds --plugin nowhere.py", "nowhere.py: cannot read the plug-in"),
        ("odds --distribution turns", "use one of: wounds"),
        ("odds --format xlsx", "--out table.xlsx"),
        ("odds --out odds.doc", "cannot tell the format"),
        ("odds --wepon pistol", "--weapon"),
        ("odds --weapon", "see 'simlab odds --help'"),
        ("run", "STUDY"),
        ("run nowhere.toml", "nowhere.toml: no such file"),
        ("run nowhere.toml --format cvs", "did you mean 'csv'?"),
        ("run .", "this is a folder"),
        ("tn --die d1", "d1"),
        ("tn --bonus much", "--bonus"),
        ("tn --ladder easy=75", "write it like 75% or 0.75"),
        ("tn --ladder easy=often", "write it like 75% or 0.75"),
        ("tn --ladder easy=nan", "write it like 75% or 0.75"),
        ("tn --ladder easy=75% --ladder easy=70%", "given twice"),
        ("tn --convert 7", "one --die"),
        ("tn --die d6 --to d20", "--convert"),
        ("weapons --file nowhere.csv", "nowhere.csv: no such file"),
        ("weapons --table spells", "use one of: weapons"),
        ("keys xyzzy", "no key of ruins exchange"),
        ("odd", "did you mean 'odds'?"),
        ("--verbose", "see 'simlab --help'"),
    ],
)
def test_bad_options(line, message):
    assert message in refusal(*line.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[scenario]\nattacker.weapon = 'pistl'", "did you mean 'pistol'?"),
        ("[scenario]\nrnage = 5", "did you mean 'range'?"),
        ("[scenario]\ndie = 'd0'", "die: "),
        ("[sweep]\ndie = ['d6', 'd1']", "die: "),
        ("[scenario]\ndefender.cover = 9", "from 0 to 5"),
        ("[scenario]\nrange = -1", "0 or more"),
        ("[run]\ntrials = 0", "1 or more trials"),
        ("[scenario\ndie = 'd6'", "not valid TOML"),
    ],
)
@pytest.mark.parametrize("command", ["run", "replay"])
def test_bad_studies(command, text, message):
    Path("study.toml").write_text(text)
    line = refusal(command, "study.toml")
    assert line.startswith("simlab: error: study.toml: ")
    assert message in line


def test_a_message_cannot_steer_the_terminal():
    assert "\x1b" not in refusal("run", "a\x1b[2Jb\n.toml")


def stop_with(monkeypatch, error):
    def stop(*_, **__):
        raise error

    monkeypatch.setattr("simlab._cli.tn.asked_ladder", stop)


def test_ctrl_c(monkeypatch):
    stop_with(monkeypatch, KeyboardInterrupt)
    assert simlab("tn") == (130, "", "simlab: stopped.\n")


def test_a_fault_is_not_taken_for_a_missed_goal(monkeypatch):
    stop_with(monkeypatch, ZeroDivisionError)
    status, _, err = simlab("tn")
    assert status == 3
    assert "Traceback" in err


@pytest.mark.parametrize("format", ["table", "csv"])
def test_a_closed_pipe_is_quiet(format):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*PROGRAM, "tn", "--die", "d20", "--format", format]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_process_exits_with_the_status():
    done = subprocess.run([*PROGRAM, "odds", "--cover", "9"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("is_pipe", [True, False])
def test_an_invalid_argument_is_how_windows_reports_a_closed_pipe(monkeypatch, capsys, is_pipe):
    class Refusing(io.FileIO):
        def write(self, content):
            raise OSError(errno.EINVAL, "Invalid argument")

    reading, writing = os.pipe()
    os.close(reading)
    with Refusing(writing, "w") as pipe, Refusing("file", "w") as file, monkeypatch.context() as patch:
        stream = io.TextIOWrapper(pipe if is_pipe else file)
        patch.setattr(sys, "stdout", stream)
        patch.setattr(sys, "__stdout__", stream)
        status = main(["tn"])
    assert (status, bool(capsys.readouterr().err)) == ((141, False) if is_pipe else (2, True))


@pytest.mark.parametrize(("format", "unbuffered"), [("csv", "1"), ("csv", ""), ("table", "1")])
def test_output_that_is_cut_off_is_an_error(format, unbuffered):
    """A limit on a file's size acts as a full disk does: a short write, and then a failure."""
    resource = pytest.importorskip("resource")
    with open("out.txt", "wb") as out:
        done = subprocess.run(
            [*PROGRAM, "keys", "--format", format],
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith("simlab: error: cannot write to standard output")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    tutorial_file(home)
    (home / "study.toml").write_text('ruleset = "d20"')
    assert simlab("run", "~/study.toml", "--plugin", "~/d20.py", "--out=~/odds.csv").status == 0
    assert simlab("init", "~/game").status == 0
    assert simlab("odds", "--include", "~/game/house.toml", "--out", "~odds.csv").status == 0
    assert (home / "odds.csv").exists()
    assert {path.name for path in tmp_path.iterdir()} == {"home", "~odds.csv"}
