"""The template engine behind every page, set up so that users' text stays text."""

import jinja2

from sealane.base.text import printable


def template_environment(package: str, folder: str = "templates") -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
