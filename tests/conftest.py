import pytest

from support import Project


@pytest.fixture
def project(tmp_path):
    """An empty workspace in which a test writes a lane and runs the real command."""
    return Project(tmp_path / "project")
