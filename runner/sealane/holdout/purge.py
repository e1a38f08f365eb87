"""Removing what earlier runs of a lane stored, once cases that they may hold are sealed."""

import contextlib
import shutil
from collections.abc import Sequence

from sealane.base.errors import SealaneError
from sealane.base.files import display_path, locked
from sealane.base.text import plural
from sealane.engine.journal import discard_journal
from sealane.model.cases import Case, input_key
from sealane.model.lane import Lane
from sealane.model.report import Report
from sealane.model.report_folder import remove_rendered


def purge_results(lane: Lane, cases: Sequence[Case]) -> list[str]:
    """Gives warnings of what cannot be removed.

    A message may quote any part of a case, so nothing is searched. All of it is out of date after a seal anyway.
    """
    workspace = lane.workspace
    discard_journal(lane)
    if (run := workspace.state / "runs" / lane.name).is_dir():
        with locked(run):
            shutil.rmtree(run, ignore_errors=True)
    remove_rendered(workspace, lane.name)
    pinned, inputs = workspace.pinned_report(lane.name), {input_key(case.input) for case in cases}
    with contextlib.suppress(SealaneError):  # A missing or broken pin is for `verify` to report.
        if count := sum(input_key(row.input) in inputs for row in Report.read(pinned).rows()):
            return [
                f"{display_path(pinned)} holds {plural(count, 'input')} of these cases, with their gold, until "
                "you pin the lane again. Git history keeps them, and whoever has seen them may have tuned to them."
            ]
    return []
