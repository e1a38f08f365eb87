import os

import pytest

from remote_support import Server
from sealane.deciders import caller


@pytest.fixture
def server(monkeypatch):
    """No real key or proxy of the developer's reaches a test, and retries do not wait."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(caller, "FIRST_BACKOFF", 0.001)
    with Server() as running:
        yield running
