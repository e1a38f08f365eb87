"""`pytest --sealane`. Every pytest run imports this file, so it loads nothing more until the flag is given."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("sealane").addoption(
        "--sealane", action="store_true", help="Collect each lane of the Sealane workspace as a test."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("sealane"):
        import pytest

        from sealane import platform_problem

        if problem := platform_problem():
            raise pytest.UsageError(problem)
        from sealane.pytest_lanes import LaneCollection

        config.addinivalue_line("markers", "sealane: a lane of the Sealane workspace")
        config.pluginmanager.register(LaneCollection(config))
