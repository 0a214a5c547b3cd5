import shutil

import pytest

from simlab._study.games import STARTERS


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """Each test starts with no kept work."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("SIMLAB_DATA_DIR", str(folder))
    return folder


@pytest.fixture
def d20(tmp_path):
    """A project folder, as `simlab init --like d20` makes it."""
    return shutil.copytree(STARTERS / "d20", tmp_path / "delvers")
