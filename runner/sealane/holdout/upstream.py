"""Checking, before a look, that the checkout has every look that its upstream has."""

from collections.abc import Sequence

from sealane.base.errors import SealaneError
from sealane.base.git import GitError, fetch_commit, git, head_commit, upstream
from sealane.holdout.store import Store, authentic, is_demonstration


def check_upstream(stores: Sequence[Store]) -> list[str]:
    """Raises if a ledger is behind, since a look taken now could not be pushed. Gives warnings.

    The remote itself is asked, because a CI job's checkout knows nothing of the job that ran before it.
    """
    stores = [store for store in stores if not is_demonstration(store)]
    if not stores:
        return []
    root, warnings = stores[0].lane.workspace.root, []
    if not head_commit(root) or not (followed := upstream(root)):
        return []
    remote, ref = followed
    name = f"{remote}/{ref.removeprefix('refs/heads/')}"
    fetched = git(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
    try:
        latest = fetch_commit(root, remote, ref)
    except GitError as error:
        latest = None
        warnings.append(f"{name} could not be asked for looks taken since the last fetch: {error}.")
    if commits := [commit.strip() for commit in (fetched, latest) if commit]:
        ledgers = stores[0].history.ledgers_ahead(*commits)
        for store in stores:
            _check_ledger(store, ledgers, name)
    return warnings


def _check_ledger(store: Store, upstream_ledgers: list[bytes], name: str) -> None:
    with store.lock():
        seal = store.seal()
        ledger = store.ledger(seal, local=True)
    theirs = ledger.lacks(seal.entries_in(upstream_ledgers))
    # A holder who was added upstream is not on this checkout's lists yet.
    signers = frozenset(entry.signer for entry in theirs)
    if lacking := authentic(theirs, seal, signers, ledger):
        raise SealaneError(
            f"this checkout is behind {name}, where the ledger of {store} has a {lacking[0].kind} of "
            f"{lacking[0].time} that it lacks. No look was taken. Pull or merge {name}, then run it again."
        )
