import json
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session")
def reference():
    """Load a stored result of R or Octave by the name of its file."""
    folder = Path(__file__).parent / "reference"
    return lambda name: json.loads((folder / f"{name}.json").read_text("utf-8"))


@pytest.fixture
def one_thread():
    """Each thread holds a block of its own, so memory would depend on the cores."""
    with threadpool_limits(1):
        yield
