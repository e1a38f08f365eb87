"""The files that each format makes of a workspace's lanes."""

from collections.abc import Sequence

from sealane.render import frames, junit, markdown
from sealane.render.figures import worst_first
from sealane.render.output import file_name
from sealane.render.review import Review

ENDINGS = {"html": "html", "md": "md", "junit": "xml", "csv": "csv", "parquet": "parquet"}


def render_files(reviews: Sequence[Review], kind: str) -> dict[str, bytes]:
    """By file name. The index, where the format has one, comes first."""
    files = {}
    if kind == "html":
        from sealane.render import pages

        files["index.html"], render = pages.index_page(reviews), pages.lane_page
    elif kind == "md":
        files["index.md"], render = markdown.summary(reviews).encode(), _markdown_file
    else:
        render = {"junit": junit.junit_file, "csv": frames.csv_file, "parquet": frames.parquet_file}[kind]
    return files | {file_name(review.name, ENDINGS[kind]): render(review) for review in reviews}


def _markdown_file(review: Review) -> bytes:
    return markdown.lane_section(review).encode()


def whole_markdown(reviews: Sequence[Review]) -> str:
    return "\n".join([markdown.summary(reviews), *map(markdown.lane_section, worst_first(reviews))])
