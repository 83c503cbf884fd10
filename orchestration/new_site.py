"""Writing a new site's settings."""

from pathlib import Path
from typing import Any

import jinja2
import tomlkit

from orchestration.errors import ConfigurationError
from orchestration.site import SETTINGS_FILE, Site, parse_settings

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("orchestration", "settings"),
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["toml"] = lambda value: tomlkit.item(value).as_string()


def create_site(folder: Path, document: dict[str, Any]) -> Site:
    site = Site(folder.resolve(), parse_settings(document, "the options"))
    if not site.is_embedded:
        from orchestration.warehouse.server import server_address

        # Refuses a password before it is written to disk.
        server_address(site)
    path = folder / SETTINGS_FILE
    if path.exists():
        raise ConfigurationError(f"{folder} is already a site. Edit {path}, or name a new folder.")
    text = _TEMPLATES.get_template("wardcast.toml.jinja").render(dict(site.settings))
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return Site.open(folder)
