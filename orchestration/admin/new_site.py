"""Writing a new site's settings."""

import uuid
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import tomlkit

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import SETTINGS_FILE, Site, parse_settings
from orchestration.ingest.database.connection import source_url
from orchestration.ingest.mapping.document import MAPPING_FILE
from orchestration.ingest.sources import source_of
from orchestration.warehouse import adapter_of

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("orchestration.core", "settings"),
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["toml"] = lambda value: tomlkit.item(value).as_string()


def create_site(folder: Path, document: dict[str, Any]) -> Site:
    site = Site(
        folder.resolve(), parse_settings({"id": uuid.uuid4().hex} | document, "the options")
    )
    source = source_of(site)
    # A password in either URL is refused before it is written to disk.
    adapter_of(site).check_address(site)
    if "://" in site.settings.input.path:
        source_url(site)
    path = folder / SETTINGS_FILE
    if path.exists():
        raise ConfigurationError(f"{folder} is already a site. Edit {path}, or name a new folder.")
    template = _TEMPLATES.get_template("wardcast.toml.jinja")
    text = template.render(dict(site.settings), example_terms=source.example_terms)
    # Under a folder with a default ACL, the umask is ignored.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    if source.has_mapping and not (folder / MAPPING_FILE).exists():
        starter = files("orchestration.ingest.mapping").joinpath("starter.toml")
        (folder / MAPPING_FILE).write_bytes(starter.read_bytes())
    return Site.open(folder)
