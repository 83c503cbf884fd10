"""Bringing a warehouse to the format that this version writes."""

import re
from pathlib import Path

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.ledger.format import MIGRATIONS, refuse_newer
from orchestration.ledger.home import adopt, refuse_copied_site
from orchestration.ledger.releases import add_bundled_releases
from orchestration.ledger.views import create_views, views_digest
from orchestration.warehouse.base import SCHEMAS, Row, Warehouse

_RETIRED_TABLES = Path(__file__).with_name("retired_tables.sql")
_INDEX = re.compile(r"^create index on (\S+) \((.+)\);$", re.MULTILINE)


def migrate(site: Site, warehouse: Warehouse, adopts: bool = False) -> None:
    """Apply the migrations not yet applied, and update the views if they have changed.

    A copy of the site is refused first, unless it `adopts` the warehouse.
    """
    stored = _stored_format(site, warehouse)
    has_home = warehouse.has_table("{ledger}", "home")
    if has_home and not adopts:
        refuse_copied_site(site, warehouse)
    _upgrade(site, warehouse, stored["version"], stored["views"])
    if (adopts or not has_home) and not site.is_embedded:
        adopt(site, warehouse)


def apply_migration(warehouse: Warehouse, migration: Path) -> None:
    """Run a migration. Its `create index on TABLE (COLUMNS);` lines go last, to the adapter."""
    sql = migration.read_text(encoding="utf-8")
    warehouse.execute(_INDEX.sub("", sql))
    for table, columns in _INDEX.findall(sql):
        warehouse.create_index(table, *columns.split(", "))


def _stored_format(site: Site, warehouse: Warehouse) -> Row:
    """Read the warehouse's format. Refuse a newer wardcast's warehouse, or another site's."""
    site_id = site.settings.id
    stored: Row = {"version": 0, "views": None, "site_id": site_id}
    if warehouse.has_table("{ledger}", "format"):
        (stored,) = warehouse.execute("select * from {ledger}.format")
    refuse_newer(stored["version"])
    if not site.is_embedded and stored["site_id"] not in (None, site_id):
        raise ConfigurationError(
            "This warehouse belongs to another site. Give this one its own database or "
            f'warehouse.schema_prefix or, if it is the same site, set id = "{stored["site_id"]}" '
            "in wardcast.toml, and use `wardcast adopt`."
        )
    return stored


def _upgrade(site: Site, warehouse: Warehouse, version: int, views: str | None) -> None:
    wanted_views = views_digest(site.engine)
    if (version, views) == (len(MIGRATIONS), wanted_views):
        return
    with warehouse.transaction():
        if version == 0:
            for schema in SCHEMAS:
                warehouse.execute(f"create schema if not exists {{{schema}}}")
            warehouse.execute(
                "create table {ledger}.format (version integer, views text, site_id text)"
            )
        for migration in MIGRATIONS[version:]:
            apply_migration(warehouse, migration)
        create_views(
            warehouse.execute,
            lambda view: warehouse.read(f"select * from {view} limit 0").column_names,
            lambda name: warehouse.has_table("{reporting}", name),
            site.engine,
        )
        if version == 0:
            add_bundled_releases(site, warehouse)
        warehouse.execute("delete from {ledger}.format")
        warehouse.insert("{ledger}.format", version=len(MIGRATIONS), site_id=site.settings.id)
    warehouse.execute(_RETIRED_TABLES.read_text(encoding="utf-8"))
    # The digest comes last, so that an upgrade that stopped short of here is finished next time.
    warehouse.execute("update {ledger}.format set views = :digest", digest=wanted_views)
