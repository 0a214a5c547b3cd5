import pytest

from tests.plugins import own_plugins


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with own_plugins():
        yield
