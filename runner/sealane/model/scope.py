"""The scope of a sealed run: what its fingerprint covers besides the lane's imports and `data`."""

from typing import Literal, TypeAlias

from sealane.base.documents import StrictStruct

# How much of the repository counts besides the paths that a scope lists. Each includes the one before.
# listed:     nothing
# names:      the name of every file that git does not ignore
# repository: the content of those files
# everything: the content of ignored files too
Extent: TypeAlias = Literal["listed", "names", "repository", "everything"]


class Scope(StrictStruct, frozen=True, kw_only=True):
    """Where to look, so that anyone can compute the fingerprint again with no key and no run.

    Every name in it comes from open cases. A sealed case can only widen `extent` and `all_packages`.
    """

    imports: str  # a digest of the imports, `data` and config, by which to tell looks at the same code
    extent: Extent = "listed"
    files: list[str] = []  # by content
    probes: list[str] = []  # by whether they exist
    folders: list[str] = []  # by the names in them
    packages: dict[str, list[str]] = {}  # the distributions of each Python environment
    all_packages: list[str] = []  # the environments whose every distribution counts
