import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _saved_work_in_a_temporary_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIMLAB_CACHE_DIR", str(tmp_path_factory.mktemp("saved-work")))
        patch.setenv("SIMLAB_DATA_DIR", str(tmp_path_factory.mktemp("projects")))
        yield
