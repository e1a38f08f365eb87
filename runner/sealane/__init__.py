"""Sealane: a release gate for systems that may decline and may never be wrong."""

import sys

# Serving code imports `sealane.verified`, which runs this file, so nothing else is loaded until it is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from sealane.api import LaneResult, pin_lane, run_lane, verify_lane
    from sealane.base.errors import SealaneError

__version__ = "0.1.0"
__all__ = ["LaneResult", "SealaneError", "pin_lane", "run_lane", "verify_lane"]


def platform_problem() -> str | None:
    """Why the runner cannot work here. Its locks and workers need POSIX."""
    return "Sealane needs Linux or macOS. On Windows, run it in WSL." if sys.platform == "win32" else None


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'sealane' has no attribute {name!r}")
    if problem := platform_problem():
        raise ImportError(problem)
    from sealane import api

    return getattr(api, name)
