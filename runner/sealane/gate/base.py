"""`verify --base`: today's decider under the gate as it was at the merge base, and all that became weaker since."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sealane.base import canonical
from sealane.base.errors import InputError, NewerFormatError, SealaneError
from sealane.base.keys import KEY_VARIABLES
from sealane.base.text import abridged, brief, plural
from sealane.deciders.recording import parse_recording
from sealane.gate.rerun import Rerun
from sealane.gate.source_review import (
    Checkouts,
    exposed_sources,
    probe_weakenings,
    source_weakenings,
    spelled_out,
)
from sealane.gate.status import LaneStatus
from sealane.gate.weakenings import (
    case_weakenings,
    lane_settings,
    recording_weakenings,
    replaying,
    setting_weakenings,
    without_sealed_ids,
)
from sealane.model.lane import Lane, load_lane
from sealane.model.looks import allowed_failures
from sealane.model.problems import Kind
from sealane.model.registry import pinned_attachment, pinned_report, read_pins
from sealane.model.report import Row
from sealane.model.review import LaneReview, Review, Weakening, save_review
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace
from sealane.source.digests import file_digest
from sealane.source.snapshot import LaneCode

_FETCH = "Fetch the history with `git fetch --unshallow`, or `fetch-depth: 0` on GitHub and `GIT_DEPTH: 0` on GitLab."


@dataclass(frozen=True)
class Base:
    """The workspace as it was at the merge base, in a temporary folder, beside today's."""

    revision: str
    commit: str
    then: Workspace
    now: Workspace
    checkouts: Checkouts

    def removed_lanes(self, names: Sequence[str]) -> list[str]:
        gone = set(self.then.lane_names()) - set(self.now.lane_names())
        return sorted(gone.intersection(names) if names else gone)

    def review(self, statuses: list[LaneStatus], options: RunOptions, approve: str | None) -> None:
        """Add to each status what became weaker in its lane, and keep the review for `report`."""
        earlier = set(self.then.lane_names())
        added = [status for status in statuses if status.name not in earlier]
        lanes = {
            status.name: self._lane_review(status, added, options)
            for status in statuses
            if status.name in earlier
        }
        review = Review(1, self.revision, self.commit, lanes, (approve or "").strip().lower() or None)
        save_review(self.now, review)
        for status in statuses:
            status.add_review(review)

    def _lane_review(self, status: LaneStatus, added: list[LaneStatus], options: RunOptions) -> LaneReview:
        found: list[Weakening] = []
        warnings: list[str] = []
        is_removed = status.name not in self.now.lane_names()
        if is_removed:
            found.append(Weakening("lane_removed", f"lane {status.name} removed"))
        try:
            before = load_lane(self.then, status.name)
            if lane := status.lane:
                found += setting_weakenings(lane_settings(before), lane_settings(lane), lane)
                base, today = LaneCode(self.checkouts.importing_its_own(before)), LaneCode(lane)
                found += source_weakenings(base, today, self.checkouts)
                found += probe_weakenings(before, lane)
                found += exposed_sources(before, lane, self.checkouts)
                found += _holdout_weakenings(before, lane, status)
                warnings += spelled_out(base, today, status.rows(), self.checkouts)
                # A lane that gave no report has failed already, and its cases are compared once it does give one.
                if status.report:
                    try:
                        found += list(self._result_weakenings(base, lane, status, options))
                    except InputError:
                        if base.lane is before:
                            raise
                        # A package with compiled parts cannot be imported from its source.
                        found += self._result_weakenings(LaneCode(before), lane, status, options)
        except NewerFormatError:
            raise
        except SealaneError as error:
            # The change under review may be the one that mends the base, so this can be approved.
            cause = (
                str(error).replace(f"{self.then.root}/", "").replace(self._folder_name, "").partition("\n")[0]
            )
            if not is_removed:
                why = f"the base's lane could not be compared: {cause}"
                found.append(
                    Weakening("base_broken", why, state=canonical.digest([self.commit, _gate(status)]))
                )
        found = [self._following_cases(each, status.name, added) for each in found]
        return LaneReview(found, warnings, status.run.stamp if status.run else "")

    def _following_cases(self, found: Weakening, name: str, added: list[LaneStatus]) -> Weakening:
        """Cases that went to new lanes may have been weakened on the way, or may be once that is approved."""
        rows: list[Row] = []
        with contextlib.suppress(SealaneError):
            if (
                added
                and found.kind in ("lane_removed", "case_removed")
                and (pin := read_pins(self.then).get(name))
            ):
                rows = [row for row in pinned_report(self.then, name, pin).rows() if not row.quarantine]
        if found.kind == "case_removed":
            listed = set(found.cases)
            rows = [row for row in rows if f"{row.split}/{row.id}" in listed]
        inputs = {canonical.digest(row.input) for row in rows}
        heirs = [
            one
            for one in added
            if inputs and any(canonical.digest(row.input) in inputs for row in one.rows())
        ]
        if not heirs:
            return found
        kept = {(row.question, row.outcome) for one in heirs for row in one.rows()}
        same = sum((row.question, row.outcome) in kept or (row.question, "correct") in kept for row in rows)
        where = abridged([one.name for one in heirs], 5)
        message = f"{found.message} ({same:,} of {plural(len(rows), 'case')} kept unchanged in {where})"
        return Weakening(
            found.kind, message, found.cases, canonical.digest([found.state, *map(_gate, heirs)])
        )

    def _unchecked_files(self, recording: bytes | None, lane: Lane) -> Iterator[Weakening]:
        """Replies are replayed without a file that git ignores, so one that left the commits can change unseen."""
        entry = next((one for one in parse_recording(recording, lane).values() if one.files), None)
        if gone := [
            name
            for name, state in (entry.files.items() if entry else ())
            if state and (self.then.root / name).is_file() and not (self.now.root / name).exists()
        ]:
            why = f"replies were recorded with {abridged(gone, 5)}, which the repository no longer holds"
            yield Weakening("data_narrowed", why, state=canonical.digest(gone))

    @property
    def _folder_name(self) -> str:
        return f"{os.path.relpath(self.then.root)}/"

    def _result_weakenings(
        self, base: LaneCode, lane: Lane, status: LaneStatus, options: RunOptions
    ) -> Iterator[Weakening]:
        assert status.report
        pin = read_pins(self.then).get(lane.name)
        pinned = pinned_report(self.then, lane.name, pin) if pin else None
        recorded = pinned_attachment(self.then, lane.name, pin, "recording") if pin else None
        yield from recording_weakenings(recorded, status.recording, lane)
        yield from self._unchecked_files(status.recording, lane)
        rerun = Rerun(base, self.checkouts, replaying(options, recorded, status.recording))
        again = rerun.score(lane, pinned)
        yield from rerun.file_weakenings()
        outcomes = {
            (row.split, row.id): str(row.outcome) for row in again.rows() if row.split not in status.secret
        }
        weakenings = case_weakenings(lane, again, status.report, pinned, lambda _: outcomes)
        for found in without_sealed_ids(list(weakenings), lane, again):
            # Failures that no baseline lists are no weakening: they fail the lane.
            if found.kind != "baseline_grown" or not any(map(status.has, (Kind.WRONG_ANSWERS, Kind.ERRORS))):
                yield found


def _gate(status: LaneStatus) -> list[object]:
    """What an approval must name of a lane that could not be compared with an earlier one."""
    if not (status.lane and status.report):
        return []
    code = LaneCode(status.lane)
    modules = [module for closure in code.closures("oracle", "functions") for module in closure.own_modules]
    sources = sorted(file_digest(module.path) for module in modules)
    return [lane_settings(status.lane), status.report.pinned_form.sha256, sources]


def _holdout_weakenings(before: Lane, lane: Lane, status: LaneStatus) -> Iterator[Weakening]:
    if not before.sealed_splits:
        return
    from sealane.holdout.holders import read_holders
    from sealane.holdout.records import salvage
    from sealane.holdout.store import Store

    splits = [split for split in before.sealed_splits if split in lane.sealed_splits]
    sides = [[Store(side, split) for split in splits] for side in (before, lane)]
    holders = [
        [
            read_holders(side.workspace),
            *(store.unchecked_seal() for store in stores if store.seal_path.exists()),
        ]
        for side, stores in zip((before, lane), sides, strict=True)
    ]
    for role in ("signers", "recipients"):
        old, new = ({key for listed in side for key in getattr(listed, role)} for side in holders)
        if old != new:
            changes = [
                *(f"{key} added" for key in sorted(new - old)),
                *(f"{key} removed" for key in sorted(old - new)),
            ]
            yield Weakening(
                f"{role}_changed",
                f"the {role} changed: {abridged(changes, 4)}",
                state=canonical.digest(changes),
            )
    for stores in zip(*sides, strict=True):
        then, now = (
            list(salvage([store.ledger_path.read_bytes()] if store.ledger_path.exists() else []))
            for store in stores
        )
        split = stores[0].split
        if (allowed := allowed_failures(now)) > (earlier := allowed_failures(then)):
            why = f"the baseline of holdout {split} grew from {earlier:,} to {plural(allowed, 'failure')}"
            yield Weakening("baseline_grown", why)
        failed = {entry.fingerprint for entry in now if entry.status == "failed"}
        seen = {entry.origin for entry in then}
        if any(e.status == "baseline" and e.fingerprint in failed and e.origin not in seen for e in now):
            yield Weakening(
                "failure_relabelled", f"a look that failed holdout {split} was then taken as its baseline"
            )
        # Any edit turns a failed holdout into a stale one, which only warns.
        last = next((entry for entry in reversed(now) if entry.kind == "result"), None)
        is_unjudged = any(one.split == split and one.state in ("stale", "missing") for one in status.sealed)
        if is_unjudged and last and last.origin not in seen and last.status not in ("passed", "baseline"):
            why = (
                f"the latest look failed holdout {split}, and the code has changed since with no further look"
            )
            yield Weakening("failure_relabelled", why, state=last.fingerprint)


@contextlib.contextmanager
def open_base(workspace: Workspace, revision: str) -> Iterator[Base]:
    """The merge base of `revision` and HEAD, so that what has landed there since does not look removed."""
    root = workspace.root
    top = Path(
        _git(
            root, f"{root} is not in a git repository, and --base needs one.", "rev-parse", "--show-toplevel"
        )
    )
    unknown = (
        f"--base {brief(revision, 80)} is no revision in this clone. Check its name, or fetch it. {_FETCH}"
    )
    tip = _git(root, unknown, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    # While a merge is being committed, what it brings in is not the branch's own work.
    merging = root / _git(root, unknown, "rev-parse", "--git-path", "MERGE_HEAD")
    heads = ["HEAD", *(["MERGE_HEAD"] if merging.exists() else [])]
    commit = _git(
        root, f"this clone has no commit that HEAD and {revision} share. {_FETCH}", "merge-base", tip, *heads
    )
    # Under .sealane/, the base's gold is as hidden from today's decider as today's gold is.
    with tempfile.TemporaryDirectory(prefix="base-", dir=workspace.make_state()) as scratch:
        checkouts = Checkouts(Path(scratch, "tree").resolve(), top.resolve(), root)
        files = _check_out(top, commit, checkouts.then, Path(scratch, "index"), workspace)
        yield Base(revision, commit, _earlier_workspace(checkouts, files), workspace, checkouts)


def _earlier_workspace(checkouts: Checkouts, files: list[Path]) -> Workspace:
    """The one in today's place. If that has no lanes, today's may be one that has gone from elsewhere."""
    here = Workspace(checkouts.then / checkouts.root.relative_to(checkouts.now))
    gone = [
        Workspace(checkouts.then / path.parent.parent)
        for path in files
        if path.match("lanes/registry.toml") and not (checkouts.now / path).exists()
    ]
    names = set(Workspace(checkouts.root).lane_names())
    gone.sort(key=lambda other: -len(names.intersection(other.lane_names())))
    return gone[0] if gone and not here.lane_names() else here


def _check_out(top: Path, commit: str, tree: Path, index: Path, workspace: Workspace) -> list[Path]:
    """Write a commit's files to `tree`, with its submodules as they were then. It returns their names."""

    def git(*arguments: str) -> str:
        unreadable = f"git cannot read the files of the base, {commit[:12]}, in {top}. {_FETCH}"
        return _git(top, unreadable, *arguments, variables={"GIT_INDEX_FILE": str(index)})

    git("read-tree", commit)
    git("checkout-index", "--all", "--ignore-skip-worktree-bits", f"--prefix={tree}/")
    entries = [entry.partition("\t") for entry in git("ls-files", "-z", "--stage").split("\0") if entry]
    for details, _, name in entries:
        if details.startswith("160000 ") and (top / name / ".git").exists():
            _check_out(top / name, details.split()[1], tree / name, index, workspace)
    _lend_untracked(top, tree, workspace)
    return [Path(name) for _, _, name in entries]


def _lend_untracked(top: Path, tree: Path, workspace: Workspace) -> None:
    """Environments and what git ignores, such as models, are in no commit. So the base borrows today's."""
    listing = ("ls-files", "-z", "--others", "--exclude-standard", "--directory")
    ignored, others = (
        _git(top, "git cannot list this repository.", *listing, *more).split("\0")
        for more in (["--ignored"], [])
    )
    environments = [
        name for name in others if Path(name).name == "node_modules" or (top / name / "pyvenv.cfg").exists()
    ]
    for name in filter(None, [*environments, *ignored]):
        source, link = top / name, tree / name
        if (
            "__pycache__" not in source.parts
            and not source.resolve().is_relative_to(workspace.state)
            and link.parent.is_dir()
            and link.parent.resolve().is_relative_to(tree)
            and not os.path.lexists(link)
        ):
            link.symlink_to(source)


def _git(folder: Path, failure: str, *arguments: str, variables: dict[str, str] | None = None) -> str:
    # A hook sets the last three for its own repository and index.
    dropped = (*KEY_VARIABLES, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in dropped} | (
        variables or {}
    )
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments], env=environment, capture_output=True, check=True
        )
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise InputError(failure) from None
    return os.fsdecode(done.stdout).rstrip("\n")
