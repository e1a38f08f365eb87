"""Making workspaces and lanes. Nothing here overwrites a file."""

from pathlib import Path
from string import Template

from sealane.base.errors import InputError
from sealane.base.files import display_path, write_atomic, write_together
from sealane.compare.table import comparator_of
from sealane.model.lane import parse_lane
from sealane.model.workspace import Workspace, check_name
from sealane.scaffold.outline import Outline

_PACKAGE = Path(__file__).resolve().parents[1]
_TEMPLATES = _PACKAGE / "scaffold" / "templates"
_REFERENCE_FOLDERS = ("lanes", "oracles", "serving", "holdout", "reports")
Files = dict[str, bytes]


def init_workspace(folder: Path, *, reference: bool) -> tuple[list[str], list[str]]:
    """The files that were created, and those of the user's that were kept in place of ours."""
    files = {".gitignore": _template("gitignore"), ".gitattributes": _template("gitattributes")}
    files |= _reference_files() if reference else _example_lane("starter")
    created, kept = [], []
    for name, data in files.items():
        path = folder / name
        if not _is_taken(path):
            write_atomic(path, data, replace=False)
            created.append(name)
        elif not (path.is_file() and path.read_bytes() == data):
            kept.append(name)
    return created, kept


def new_lane(workspace: Workspace, name: str, outline: Outline) -> list[Path]:
    """A lane for the user's own code, or a working example when the outline is empty."""
    check_name(name, "lane")
    if outline.compare == "judge":
        raise InputError(
            "a judge needs a model, which no flag names. Leave --compare out, and then set `compare` in lane.toml "
            "as docs/judges.md shows."
        )
    if outline == Outline():
        files = _example_lane(name)
    else:
        values = outline.tables(workspace.root)
        files = {
            f"lanes/{name}/{part}": _template(f"own/{part}", name=name, **values)
            for part in ("lane.toml", "contract.md")
        }
    comparator_of(parse_lane(workspace, name, files[f"lanes/{name}/lane.toml"].decode()))
    paths = {workspace.root / relative: data for relative, data in files.items()}
    if taken := [path for path in paths if _is_taken(path)]:
        raise InputError(
            f"{display_path(taken[0])} already exists, so nothing was written. Choose another name."
        )
    write_together(dict(paths), replace=False)
    return list(paths)


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _template(template: str, /, **values: str) -> bytes:
    text = (_TEMPLATES / f"{template}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(values).encode(errors="replace")


def _example_lane(name: str) -> Files:
    module = name.replace("-", "_")
    places = {
        f"lanes/{name}/lane.toml": "lane.toml",
        f"lanes/{name}/contract.md": "contract.md",
        f"lanes/{name}/guards.py": "guards.py",
        f"lanes/{name}/splits/dev.jsonl": "dev.jsonl",
        f"serving/{module}.py": "decider.py",
        f"oracles/{module}.py": "oracle.py",
    }
    return {place: _template(f"example/{part}", name=name, module=module) for place, part in places.items()}


def _reference_files() -> Files:
    packaged = _PACKAGE / "_reference"
    source = packaged if packaged.is_dir() else _PACKAGE.parents[1]  # An editable install is in the checkout.
    paths = [
        path.relative_to(source) for top in _REFERENCE_FOLDERS for path in sorted((source / top).rglob("*"))
    ]
    return {
        path.as_posix(): (source / path).read_bytes()
        for path in paths
        if (source / path).is_file()
        and path.parts[:2] != ("reports", "html")
        and not any(part == "__pycache__" or part.startswith(".") for part in path.parts)
    }
