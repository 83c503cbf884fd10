"""Writing a new site's settings."""

from pathlib import Path
from typing import Any

import jinja2
import tomlkit

from orchestration.errors import ConfigurationError
from orchestration.site import SETTINGS_FILE, Site, parse_settings

_TEMPLATE = Path(__file__).with_name("wardcast.toml.jinja")


def create_site(folder: Path, document: dict[str, Any]) -> Site:
    site = Site(folder.resolve(), parse_settings(document, "the options"))
    if not site.is_embedded:
        from orchestration.warehouse.server import server_address

        # Refuses a password before it is written to disk.
        server_address(site)
    path = folder / SETTINGS_FILE
    if path.exists():
        raise ConfigurationError(f"{folder} is already a site. Edit {path}, or name a new folder.")
    template = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    template.filters["toml"] = lambda value: tomlkit.item(value).as_string()
    text = template.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(dict(site.settings))
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return Site.open(folder)
