"""The files that each format makes of a workspace's lanes."""

from collections.abc import Sequence

from sealane.gate.status import LaneStatus
from sealane.render import frames, junit, markdown
from sealane.render.output import file_name
from sealane.render.summary import worst_first

ENDINGS = {"html": "html", "md": "md", "junit": "xml", "csv": "csv", "parquet": "parquet"}


def render_files(statuses: Sequence[LaneStatus], kind: str) -> dict[str, bytes]:
    """By file name. The index, where the format has one, comes first."""
    files = {}
    if kind == "html":
        from sealane.render import pages

        files["index.html"], render = pages.index_page(statuses), pages.lane_page
    elif kind == "md":
        files["index.md"], render = markdown.index(statuses).encode(), _markdown_file
    else:
        render = {"junit": junit.junit_file, "csv": frames.csv_file, "parquet": frames.parquet_file}[kind]
    return files | {file_name(status.name, ENDINGS[kind]): render(status) for status in statuses}


def _markdown_file(status: LaneStatus) -> bytes:
    return markdown.lane_section(status).encode()


def whole_markdown(statuses: Sequence[LaneStatus]) -> str:
    return "\n".join([markdown.index(statuses), *map(markdown.lane_section, worst_first(statuses))])
