"""Lanes as pytest items. A pinned lane is verified, and any other is run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from sealane.data.lane import load_lane
from sealane.data.registry import read_pins
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.engine.run import run_and_store
from sealane.errors import SealaneError
from sealane.pins.verify import lanes_to_verify, verify
from sealane.render.plain import diff_lines, run_lines
from sealane.text import printable


class LaneCollection:
    def __init__(self, config: pytest.Config) -> None:
        here = config.invocation_params.dir
        given = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
        paths = [(here / argument.partition("::")[0]).resolve() for argument in given]
        try:
            self._workspace = _find_workspace([*paths, here])
            self._names = lanes_to_verify(self._workspace, ())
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
            reasons, details = self._judge()
        except SealaneError as error:
            reasons, details = [str(error)], []
        if reasons:
            lines = [f"lane {self.name}: {'; '.join(reasons)}", *details]
            pytest.fail(printable("\n".join(lines)), pytrace=False)

    def _judge(self) -> tuple[list[str], list[str]]:
        workspace = self._workspace
        if self.name not in read_pins(workspace):
            run = run_and_store(load_lane(workspace, self.name), Options()).run
            return run.reasons, list(run_lines(run))
        outcome = verify(workspace, self.name, Options())
        changes = ["Changes since the pin:", *diff_lines(outcome.diff)] if outcome.diff else []
        return outcome.reasons, [*(run_lines(outcome.run) if outcome.run else ()), *changes]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"lane {self.name}"
