"""Jinja as every HTML page uses it: text is escaped, and a misspelt name is an error."""

import jinja2


def html_templates(package: str, folder: str = "") -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
