import os

import pytest

from sealane.deciders.remote import client
from support.remote import Server


@pytest.fixture
def server(monkeypatch):
    """No real key or proxy of the developer's reaches a test, and retries do not wait."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)
    with Server() as running:
        yield running
