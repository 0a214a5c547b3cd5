import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from pandas.testing import assert_frame_equal

import simlab
from simlab._cli.main import main
from simlab._engine import evaluation, fingerprints, saved
from simlab._engine.scheduling import scheduled
from simlab._engine.tasks import ExactTask, SampleTask
from simlab.plugin import Rate
from tests.engine import helpers
from tests.engine.toys import D6, one_roll, study_of

# One task for each die.
STUDY = {
    "analysis": "exchange",
    "sweep": {"die": ["d4", "d6", "d8", "d10", "d12"]},
    "run": {"engine": "montecarlo", "trials": 1000},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every run counts as long."""
    monkeypatch.setenv(saved.FOLDER_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(saved, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(saved, "_SAVING_SECONDS", 1000)
    for size in ("_EXACT_CASES", "_EXACT_CHAINS", "_EXACT_FIGHTS"):  # so that a small study is several tasks
        monkeypatch.setattr(evaluation, size, 1)
    return tmp_path / "cache"


def run(study=STUDY, stop_after=None, **options):
    """The table (None after Ctrl-C), and how many tasks were worked out."""
    done = []

    def counting(work):
        def call(task):
            if len(done) == stop_after:
                raise KeyboardInterrupt
            done.append(task)
            return work(task)

        return call

    table = None
    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
        for kind in (SampleTask, ExactTask):
            patch.setattr(kind, "__call__", counting(kind.__call__))
        table = simlab.run(study, **options)
    return table, len(done)


@pytest.mark.parametrize(
    "study",
    [
        STUDY,
        *helpers.STUDIES[:2],
        {
            "analysis": "ttk",
            "scenario": {"attacker.weapon": "knife"},
            "sweep": {"range": ["long", "point-blank"], "defender.armour": [0, 1, 19]},
        },
    ],
    ids=["sampled", "exact", "precision", "infinite"],
)
def test_a_stopped_run_resumes_to_the_same_numbers(study, folder, capsys):
    whole, tasks = run(study)
    run(study, stop_after=1)
    assert "resuming" not in capsys.readouterr().err
    resumed, redone = run(study)
    assert_frame_equal(resumed, whole, check_exact=True)
    assert redone == tasks - 1
    assert capsys.readouterr().err == f"simlab: resuming from saved work in {folder}\n"
    assert not list(folder.iterdir())


def test_work_adds_up_over_several_stops_and_fits_other_workers(folder):
    run(stop_after=2)
    run(stop_after=2)
    assert run(stop_after=0)[0] is None
    assert_frame_equal(simlab.run(STUDY, jobs=2), run(resume=False)[0], check_exact=True)
    assert not list(folder.iterdir())


def test_a_short_run_writes_nothing_and_a_long_one_saves_its_start_too(folder, monkeypatch):
    monkeypatch.setattr(saved, "PATIENCE_SECONDS", 1000)
    run(stop_after=4)
    assert not folder.exists()
    with pytest.raises(KeyboardInterrupt) as stop, scheduled():
        run()
        monkeypatch.setattr(saved, "PATIENCE_SECONDS", 0)
        raise KeyboardInterrupt
    assert "run the same command again" in stop.value.__notes__[0]
    assert run()[1] == 0


def test_resume_can_be_turned_off(folder):
    run(stop_after=3, resume=False)
    assert not folder.exists()
    run(stop_after=3)
    assert run(resume=False)[1] == 5
    assert run()[1] == 2


@pytest.mark.parametrize(
    "change",
    [
        {"run": STUDY["run"] | {"seed": 1}},
        {"run": STUDY["run"] | {"trials": 1001}},
        {"scenario": {"defender.cover": 1}},
        {"rules": {"wound_levels": 5}},
        {"weapons": {"assault rifle": {"damage": 1}}},
    ],
)
def test_other_inputs_reuse_nothing_and_remove_nothing(change):
    run(stop_after=3)
    assert run(STUDY | change)[1] == 5
    assert run(STUDY | {"title": "Only renamed"})[1] == 2


def test_another_simlab_reuses_nothing(monkeypatch):
    run(stop_after=3)
    monkeypatch.setattr(fingerprints, "edition", lambda: "edited")
    assert run()[1] == 5


def test_a_plug_ins_work_is_reused_until_its_source_or_its_data_changes(tmp_path):
    source = """
from pathlib import Path
from simlab.plugin import *

BONUS = int(Path(__file__).with_name("bonus.txt").read_text())
def model(settings):
    roll = Stage("roll", lambda state, face: {"hit": face + BONUS > settings.n}, {"face": parse_die("d6")})
    return Model([roll], [Rate("rate", lambda state: state["hit"])])
RULESET = Ruleset("saving", {"roll": Analysis({"n": Whole(0)}, model)})
"""
    study = {"ruleset": "saving", "analysis": "roll", "sweep": {"n": [1, 2, 3]}}

    def tasks_run(text, bonus, **options):
        (tmp_path / "saving.py").write_text(text, encoding="utf-8")
        (tmp_path / "bonus.txt").write_text(bonus, encoding="utf-8")
        simlab.load_plugin(tmp_path / "saving.py")
        return run(study, **options)[1]

    tasks_run(source, "0", stop_after=2)
    assert tasks_run(source + "# edited", "0") == 3
    assert tasks_run(source, "1") == 3
    assert tasks_run(source, "0") == 1


def test_a_designers_policy_is_keyed_by_what_it_does():
    run(helpers.duel(hurt=2), stop_after=1)
    assert run(helpers.duel(hurt=3))[1] == 2
    assert run(helpers.duel(hurt=2))[1] == 1


def test_work_that_cannot_be_keyed_is_not_saved(folder, capsys):
    def model(n):
        return one_roll(D6, Rate("rate", lambda state: state["face"] > len(os.environ.get("NEEDS", "")) + n))

    run(study_of(model, [1, 2, 3]), stop_after=2)
    assert not folder.exists()
    assert capsys.readouterr().err.count("not saved for resuming") == 1


@pytest.mark.parametrize(
    ("damage", "redone"),
    [
        (lambda text: text[:-20], 3),
        (lambda text: text.replace(b"[1,1000]", b"[1,1001]", 1), 3),
        (lambda text: b"\x80\x04\xff not a journal", 5),
    ],
    ids=["cut short", "a digit changed", "overwritten"],
)
def test_damaged_work_is_done_again(folder, capsys, damage, redone):
    whole, _ = run()
    run(stop_after=3)
    (journal,) = folder.iterdir()
    journal.write_bytes(damage(journal.read_bytes()))
    table, done = run()
    assert_frame_equal(table, whole, check_exact=True)
    assert done == redone and "damaged" in capsys.readouterr().err
    assert not list(folder.iterdir())


def test_a_folder_that_cannot_be_written_only_warns(folder, capsys):
    folder.write_text("a file is in the way")
    assert len(run()[0]) == 5
    assert capsys.readouterr().err.count("cannot be saved") == 1


def test_only_simlabs_own_stale_work_is_pruned(folder):
    run(stop_after=3)
    (folder / "notes.txt").touch()
    long_ago = time.time() - (saved.KEPT_DAYS + 1) * 86_400
    for path in folder.iterdir():
        os.utime(path, (long_ago, long_ago))
    simlab.run({"analysis": "check"})
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


def test_a_shorter_run_with_the_same_start_leaves_the_longer_ones_work():
    run(stop_after=3)
    assert run(STUDY | {"sweep": {"die": ["d4", "d6"]}})[1] == 0
    assert run()[1] == 2


def test_two_runs_at_once_do_not_harm_each_other(folder):
    class Square(int):
        def __call__(self):
            return self * self

    def squares(work):
        return (
            result for _, result in work.run(lambda tasks: ((t, t()) for t in tasks), map(Square, range(4)))
        )

    with saved.SavedWork() as first:
        slow = squares(first)
        assert [next(slow), next(slow)] == [0, 1]
        with saved.SavedWork() as second:
            assert sorted(squares(second)) == [0, 1, 4, 9]
        assert list(slow) == [4, 9]
    assert not list(folder.iterdir())


STALLING = """
import sys, time
from simlab._cli.main import main
from simlab._engine import montecarlo, saved

saved.PATIENCE_SECONDS, saved._SAVING_SECONDS, tally, calls = 0, 1000, montecarlo.tally, []
def stalling(*arguments):
    calls.append(1)
    if len(calls) == 3:
        print("stalled", flush=True)
        time.sleep(1000)
    return tally(*arguments)
montecarlo.tally = stalling
sys.exit(main())
"""


@pytest.mark.parametrize(
    "how",
    [
        "kill",
        pytest.param("ctrl-c", marks=pytest.mark.skipif(sys.platform == "win32", reason="POSIX signal")),
    ],
)
def test_the_same_command_resumes_in_a_new_process(tmp_path, folder, capsys, how):
    study = tmp_path / "study.toml"
    study.write_text('analysis = "ttk"\nsweep.die = ["d6", "d8", "d10", "d20"]\n', encoding="utf-8")
    command = ["run", str(study), "--engine", "montecarlo", "--trials", "2000", "--format", "csv"]
    with helpers.python("-c", STALLING, *command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == "stalled\n"
        process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=helpers.PATIENCE)
    assert ("again to resume" in said) == (how == "ctrl-c")
    assert main([*command, "--no-resume"]) == 0
    whole = capsys.readouterr()
    assert main(command) == 0
    resumed = capsys.readouterr()
    assert resumed.out == whole.out and "resuming" in resumed.err and "resuming" not in whole.err
    assert not list(folder.iterdir())
