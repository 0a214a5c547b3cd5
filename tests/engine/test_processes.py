import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import count

import psutil
import pytest
from pandas.testing import assert_frame_equal

import simlab
from simlab._engine import shipping, workers
from simlab._engine.scheduling import current_runner, scheduled
from simlab.plugin import Rate
from tests.engine import helpers
from tests.engine.helpers import is_running, plugin_study, python, wait_until, workers_seen
from tests.engine.toys import D6, one_roll, study_of


@dataclass(frozen=True)
class Where:
    number: int = 0

    def __call__(self):
        return os.getpid()


def where():
    return next(current_runner()([Where()]))[1]


def test_two_workers_give_the_same_numbers_as_one(tmp_path):
    studies = [*helpers.STUDIES, plugin_study(tmp_path)]

    def tables():
        return [*map(simlab.run, studies), simlab.distribution(studies[3], "turns")]

    alone = tables()
    assert not workers_seen(tmp_path)
    with scheduled(jobs=2):
        for ours, theirs in zip(alone, tables(), strict=True):
            assert_frame_equal(ours, theirs, check_exact=True)
    assert workers_seen(tmp_path) and not any(map(is_running, workers_seen(tmp_path)))


def test_a_killed_worker_changes_nothing(tmp_path):
    study = plugin_study(tmp_path, helpers.KILL_ONCE)
    assert_frame_equal(simlab.run(study, jobs=2), simlab.run(study), check_exact=True)
    assert (tmp_path / "killed").exists()


def test_work_that_always_kills_its_worker_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_MOST_LOSSES", 2)
    with pytest.raises(simlab.StudyError, match="workers died 2 times"):
        simlab.run(plugin_study(tmp_path, helpers.KILL), jobs=2)


def test_an_inner_block_keeps_the_outer_workers_and_errors_come_back(tmp_path):
    with scheduled(jobs=2):
        with scheduled():
            assert where() != os.getpid()
        with scheduled(jobs=1):
            assert where() == os.getpid()
        with pytest.raises(simlab.StudyError, match=r"armoured\.py, line \d+: ZeroDivisionError"):
            simlab.run(plugin_study(tmp_path, "1 / 0"))
        assert where() != os.getpid()
    assert where() == os.getpid()


def test_code_that_cannot_travel_is_refused_clearly():
    lock = threading.Lock()
    study = study_of(one_roll(D6, Rate("rate", lambda state: state["face"] > lock.locked())))
    with pytest.raises(simlab.StudyError, match="cannot be sent to a worker"):
        simlab.run(study, jobs=2)


def test_a_worker_with_other_source_refuses_the_work():
    _, packed = shipping.pack([Where()])
    with pytest.raises(simlab.StudyError, match=r"this program has 0\.0\.1 \(source abc\)"):
        shipping.run_packed("0.0.1 (source abc)", packed)


class Instant:
    """Two workers that finish at once, in this process."""

    def __init__(self):
        self.bundles = 0

    def count(self):
        return 2

    def submit(self, edition, packed):
        self.bundles += 1
        future = Future()
        future.set_result((shipping.run_packed(edition, packed)[0], 0.0))
        return future

    def outcome(self, future):
        return future.result()


def test_tasks_are_taken_lazily_and_quick_ones_travel_together():
    numbers, instant = count(), Instant()
    results = workers.run_on(instant, map(Where, numbers))
    assert [next(results)[0].number for _ in range(2000)] == list(range(2000))
    assert next(numbers) <= 2000 + 4 * 64
    assert instant.bundles < 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "jobs: 0 is out of range"),
        ({"jobs": 1.5}, "jobs: 1.5 is not a whole number"),
        ({"jobs": True}, "jobs: true is not"),
        ({"jobs": 257}, "jobs: 257 is over the limit of 256 jobs"),
        ({"jobs": 2, "scheduler": "anywhere"}, "only one of them"),
        ({"resume": "no"}, "resume: 'no' is not true or false"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(simlab.StudyError, match=message):
        simlab.run({"analysis": "check"}, **options)


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "house.py").write_text("def needs():\n    return 4\n", encoding="utf-8")
    script = tmp_path / "script.py"
    script.write_text(
        """
import os, sys
import house, simlab
from simlab.plugin import *

os.remove(house.__file__)  # so that only a copy of its code can reach the workers
def model(settings):
    roll = Stage("roll", lambda state, face: {"hit": face > house.needs()}, {"face": parse_die("d10")})
    return Model([roll], [Rate("rate", lambda state: state["hit"])])

study = {"ruleset": Ruleset("mine", {"roll": Analysis({}, model)}), "analysis": "roll"}
simlab.run(study)
print([name for name in ("loky", "distributed") if name in sys.modules])
print(round(simlab.run(study, jobs=2).rate[0], 9))
""",
        encoding="utf-8",
    )
    with python(script, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.communicate(timeout=helpers.PATIENCE) == ("[]\n0.6\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_worker_outlives_its_parent(tmp_path, how):
    hang = "(FOLDER / 'busy').touch(), __import__('time').sleep(1000)"
    plugin = helpers.plugin_file(tmp_path, hang)
    study = tmp_path / "study.toml"
    study.write_text('ruleset = "armoured"\nanalysis = "attack"\nsweep.n = [1, 2, 3]\n', encoding="utf-8")
    command = ("-m", "simlab", "run", study, "--plugin", plugin, "--jobs", 2)
    with python(*command, stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_until((tmp_path / "busy").exists)
        family = [child.pid for child in psutil.Process(process.pid).children()]
        assert set(workers_seen(tmp_path)) <= set(family)
        if how == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        _, said = process.communicate(timeout=helpers.PATIENCE)
        wait_until(lambda: not any(map(is_running, family)))
    if how == "ctrl-c":
        assert process.returncode == 130 and "simlab: stopped." in said
