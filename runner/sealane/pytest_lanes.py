"""Lanes as pytest items. A pinned lane is verified, and any other is run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from sealane.base.errors import SealaneError
from sealane.base.text import abridged, printable
from sealane.gate.run import run_open
from sealane.gate.status import pinned_or_present
from sealane.gate.verify import verify_lanes
from sealane.model.registry import read_pins
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace
from sealane.render.terminal import lane_heading, lane_lines


class LaneCollection:
    """The plugin that collects a workspace's lanes."""

    def __init__(self, config: pytest.Config) -> None:
        here = config.invocation_params.dir
        given = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
        paths = [(here / argument.partition("::")[0]).resolve() for argument in given]
        try:
            self._workspace = _find_workspace([*paths, here])
            self._names = pinned_or_present(self._workspace, ())
        except SealaneError as error:  # To collect nothing would be to pass.
            raise pytest.UsageError(f"--sealane: {printable(str(error))}") from None
        self._is_narrowed = any(self._workspace.lanes in path.parents for path in paths)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "LaneFile | None":
        if file_path.name == "lane.toml" and file_path.parent.name in self._names:
            path = file_path.parent.parent.resolve()
            if path == self._workspace.lanes.resolve():
                return LaneFile.from_parent(parent, path=file_path, workspace=self._workspace)
        return None

    @pytest.hookimpl(tryfirst=True)  # before -k and -m deselect
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        """Add the lanes that `testpaths` or the arguments did not lead to, unless those name single lanes."""
        if self._is_narrowed:
            return
        collected = {item.name for item in items if isinstance(item, LaneItem)}
        for name in self._names:
            if name not in collected:
                path = self._workspace.lanes / name / "lane.toml"
                items.extend(
                    session.genitems(LaneFile.from_parent(session, path=path, workspace=self._workspace))
                )


def _find_workspace(paths: list[Path]) -> Workspace:
    for path in paths[:-1]:
        try:
            return Workspace.find(path if path.is_dir() else path.parent)
        except SealaneError:
            continue
    return Workspace.find(paths[-1])


class LaneFile(pytest.File):
    def __init__(self, *, workspace: Workspace, **node: Any) -> None:
        super().__init__(**node)
        self._workspace = workspace

    def collect(self) -> Iterator["LaneItem"]:
        yield LaneItem.from_parent(self, name=self.path.parent.name, workspace=self._workspace)


class LaneItem(pytest.Item):
    def __init__(self, *, workspace: Workspace, **node: Any) -> None:
        super().__init__(**node)
        self._workspace = workspace
        self.add_marker("sealane")

    def runtest(self) -> None:
        try:
            if self.name in read_pins(self._workspace):
                (status,) = verify_lanes(self._workspace, (self.name,), RunOptions())
            else:
                status = run_open(self._workspace, self.name, RunOptions())
        except SealaneError as error:
            pytest.fail(printable(f"lane {self.name}: {error}"), pytrace=False)
        if status.status == "baseline":
            known = [f"{row.split}/{row.id}" for row in filter(status.is_known, status.rows())]
            pytest.xfail(printable(f"lane {lane_heading(status)}: {abridged(known, 10)}"))
        if not status.passed:
            pytest.fail(
                printable("\n".join([f"lane {lane_heading(status)}", *lane_lines(status)])), pytrace=False
            )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"lane {self.name}"
