import os
import signal

import pytest

from support.holdout import Vault
from support.project import Project

# A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path):
    """An empty workspace in which a test writes a lane and runs the real command."""
    return Project(tmp_path / "project")


@pytest.fixture(autouse=True)
def no_ambient_keys(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SEALANE_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def vault(tmp_path, monkeypatch):
    """A workspace with a lane, in which a test seals a split."""
    return Vault(tmp_path, monkeypatch)
