import signal

import pytest

from support import Project

# A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path):
    """An empty workspace in which a test writes a lane and runs the real command."""
    return Project(tmp_path / "project")
