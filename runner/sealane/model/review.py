"""The review against a base: each way in which the gate became weaker, and the digest that approves them."""

import msgspec

from sealane.base import canonical
from sealane.base.documents import StrictStruct, read_json
from sealane.base.files import write_atomic
from sealane.model.workspace import Workspace

_FILE = "review.json"
# Short enough for a pull request's label, and far too long to guess a second list for.
_APPROVAL_DIGITS = 32


class Weakening(StrictStruct, frozen=True):
    """One way in which a lane proves less than it did."""

    kind: str
    message: str
    cases: list[str] = []  # each as split/id
    state: str = (
        ""  # a digest of what it is now, so that a second change of the same kind needs a new approval
    )


class LaneReview(StrictStruct, frozen=True):
    """One lane's part of a review."""

    weakenings: list[Weakening] = []
    warnings: list[str] = []
    run: str = ""  # which run it was made with; see `Run.stamp`


class Review(StrictStruct, frozen=True):
    """What `verify --base` found. It is kept so that `report` can show it."""

    format: int
    base: str
    commit: str
    lanes: dict[str, LaneReview]
    given: str | None = None  # what --approve named

    @property
    def approval(self) -> str | None:
        """The digest that approves exactly these weakenings. It outlives a base that merely moves on."""
        found = {name: lane.weakenings for name, lane in self.lanes.items() if lane.weakenings}
        return canonical.digest(msgspec.to_builtins(found))[:_APPROVAL_DIGITS] if found else None

    @property
    def is_approved(self) -> bool:
        return self.given is not None and self.given == self.approval


def save_review(workspace: Workspace, review: Review) -> None:
    write_atomic(workspace.make_state(_FILE), msgspec.json.encode(review))


def load_review(workspace: Workspace) -> Review | None:
    return read_json(workspace.state / _FILE, Review) if (workspace.state / _FILE).exists() else None
