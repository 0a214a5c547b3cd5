import importlib.util

import pytest

from simlab._document.publish import publish
from tests.document.helpers import sample


@pytest.fixture(scope="session")
def formats():
    return ["html", "md", "xlsx", *(["pdf"] if importlib.util.find_spec("typst") else [])]


@pytest.fixture(scope="session")
def report(tmp_path_factory, formats):
    """The folder of the sample document in every format."""
    folder = tmp_path_factory.mktemp("report")
    publish(sample(), folder, formats)
    return folder
